"""The network as it trains: what ships, the layers that only serve the losses, and the losses."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from seidkit.ontology import ROOT, SPEECH, Ontology
from seidkit.training.episodes import hierarchical_loss
from seidkit.training.loop import Batch
from seidkit.training.margins import MarginClassifier
from seidkit.training.streaming import link
from seidkit_hissnet.training.alterations import recoloured, warped
from seidkit_hissnet.training.batches import CHUNKS_PER_SCENE, ROWS_PER_STEP
from seidkit_hissnet.training.mobilenet import CausalMobileNet
from seidkit_hissnet.training.options import FEATURES, Options, Shape, classes_of, tracks_of, views_of
from seidkit_hissnet.training.own_encoder import FourMaps, Windows
from seidkit_hissnet.training.pyramid import TimingPyramid


class Learner(nn.Module):
    """Takes a batch from `Batches` and returns the weighted losses by name."""

    def __init__(
        self,
        tree: Ontology,
        shape: Shape,
        options: Options,
        speakers: int,
        taught: list[int] | None,
        encoder: FourMaps | Windows | None = None,
    ) -> None:
        super().__init__()
        self.options, self.sizes = options, views_of(tree, shape)
        self.encoder = encoder or CausalMobileNet(FEATURES.bands, shape.hidden, shape.top, shape.bottleneck)
        self.pyramid = TimingPyramid(self.encoder.channels, shape.pyramid, len(tracks_of(tree)))
        self.views = nn.Linear(self.encoder.channels[-1], sum(self.sizes.values()))
        self.log_scale = nn.Parameter(torch.tensor(2.0))
        classes = [classes_of(tree, view) for view in self.sizes]
        self.classifiers = nn.ModuleList(
            MarginClassifier(size, len(names), options.class_margin, scale=16 if view == ROOT else 8)
            for (view, size), names in zip(self.sizes.items(), classes, strict=True)
        )
        answers = [[_class_index(tree, names, label) for label in tree.labels] for names in classes]
        self.answers = nn.Buffer(torch.tensor(answers), persistent=False)
        self.speakers = MarginClassifier(shape.voice, speakers, options.speaker_margin, scale=24)
        self.imitations = nn.ModuleList(map(nn.Linear, (shape.embedding, self.views.in_features), taught or ()))
        if taught:
            nn.init.constant_(self.imitations[1].get_parameter("bias"), -7)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        frames, links, scenes = batch["frames"], batch["links"], len(batch["targets"])
        if self.training:
            frames = recoloured(warped(frames, links, self.options.warp) if self.options.warp else frames, links)
        maps = self.encode(frames, links)
        (logits,) = self.pyramid(*(x[: scenes * CHUNKS_PER_SCENE].reshape(scenes, -1, x.shape[-1]) for x in maps))
        targets, weights = batch["targets"][:, :-ROWS_PER_STEP], batch["weights"][:, :-ROWS_PER_STEP]
        errors = functional.binary_cross_entropy_with_logits(
            logits[:, ROWS_PER_STEP:], targets, weights, reduction="none"
        )
        losses = {"tracks": 2 * errors.sum(-1).mean()}
        if self.options.peak_weight:
            losses["peaks"] = self.options.peak_weight * peak_loss(logits[:, ROWS_PER_STEP:], targets, weights)
        if self.options.twins:
            losses["twins"] = self.options.twin_weight * twin_loss(logits[:, ROWS_PER_STEP:], batch["early_rows"])
        return losses | self.naming_losses(maps[-1], batch)

    def naming_losses(self, top: Tensor, batch: Batch) -> dict[str, Tensor]:
        """Those that need only the top map."""
        views = self.project(functional.dropout(batch["pooling"] @ top.flatten(0, 1), 0.1, self.training))
        losses = {"episode": 0.7 * self._episode(views, batch)} | self._margins(views, batch)
        return losses | (self._imitation(top.mean(1), batch) if self.imitations else {})

    def project(self, pooled: Tensor) -> dict[str, Tensor]:
        """Each view's unit vectors."""
        parts = self.views(pooled).split(list(self.sizes.values()), dim=-1)
        return {view: functional.normalize(part, dim=-1) for view, part in zip(self.sizes, parts, strict=True)}

    def encode(self, frames: Tensor, links: Tensor) -> list[Tensor]:
        if isinstance(self.encoder, Windows):
            return list(self.encoder(frames, links))
        with link(self.encoder, links):
            return list(self.encoder(frames))

    def _episode(self, views: dict[str, Tensor], batch: Batch) -> Tensor:
        options, nodes = self.options, batch["nodes"]
        count = nodes.shape[1] * (options.shots + 1)
        vectors = views[SPEECH if (batch["speakers"][:count] >= 0).all() else ROOT][:count].unflatten(
            0, (nodes.shape[1], -1)
        )
        return hierarchical_loss(
            vectors, nodes, alpha=options.alpha, scale=self.log_scale.exp(), distance=options.distance
        )

    def _margins(self, views: dict[str, Tensor], batch: Batch) -> dict[str, Tensor]:
        """A branch's view learns under overlap too; the view of everything only from sounds that are alone."""
        answers, alone = self.answers[:, batch["labels"]], batch["alone"]
        answers[0, ~alone] = -1
        sums = [c(vectors, a) for c, vectors, a in zip(self.classifiers, views.values(), answers, strict=True)]
        losses = {"class": 0.5 * sums[0] / len(alone), "leaf": 0.7 * sum(sums[1:], 0 * sums[0]) / len(alone)}
        if SPEECH in views:
            losses["speaker"] = 0.15 * self.speakers(views[SPEECH], batch["speakers"].where(alone, -1)) / len(alone)
        return losses

    def _imitation(self, pooled: Tensor, batch: Batch) -> dict[str, Tensor]:
        """The teacher's embedding is drawn from the view of everything, so that view keeps what no label asks for.

        Its square root tells new kinds of sound apart better. Centred, it leaves no likeness to be had for free.
        """
        embeddings = self.imitations[0](self.views(pooled)[:, : self.sizes[ROOT]])
        logits, taught = self.imitations[1](pooled) / 2, (batch["logits"] / 2).sigmoid()
        roots = batch["embeddings"].sqrt()
        likeness = functional.cosine_similarity(embeddings - embeddings.mean(0), roots - roots.mean(0))
        losses = {"embedding": 8 * (1 - likeness.mean()), "logits": 250 * divergence(logits, taught).mean()}
        return {name: self.options.teacher_weight * loss for name, loss in losses.items()}


def divergence(logits: Tensor, wanted: Tensor) -> Tensor:
    """Each logit's cross-entropy, less the least that its wanted probability allows."""
    errors = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
    return errors - functional.binary_cross_entropy(wanted, wanted, reduction="none")


def peak_loss(logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """Judges a track by its highest score where it sounds, and well away from there. All are (scenes, rows, tracks).

    One wrong moment makes a false event, and one right moment finds a short sound, but a mean over rows hardly counts
    either.
    """
    smoothed = functional.avg_pool1d(logits.mT, 3, 1, 1, count_include_pad=False).mT
    near = functional.max_pool1d(((targets > 0) | (weights == 0)).float().mT, 41, 1, 20).mT > 0
    false = functional.softplus(smoothed.masked_fill(near, -30).amax(1))
    missed = functional.softplus(-smoothed.masked_fill(targets < 1, -30).amax(1)) * ((targets == 1).sum(1) > 2)
    return ((false + missed) * weights.median(1).values).sum(1).mean()


def twin_loss(logits: Tensor, early_rows: Tensor) -> Tensor:
    """The divergence of the last scenes' scores from those of the first scenes, whose twins they are.

    Strided layers make the scores depend on where a sound falls within a step. Labels correct that only where they
    are sure, and never in ambience. Scores are averaged over 0.1 s, since a twin's rows lie between its scene's.
    """
    scores = functional.avg_pool1d(logits.sigmoid().mT, 5, 1).mT.clamp(1e-5, 1 - 1e-5)
    count = scores.shape[1] - 2 * ROWS_PER_STEP  # a twin ends in silence
    wanted = torch.stack([scores[n, early : early + count] for n, early in enumerate(early_rows.tolist())]).detach()
    return divergence(scores[-len(wanted) :, :count].logit(), wanted).sum(-1).mean()


def _class_index(tree: Ontology, classes: list[str], label: str) -> int:
    return next((classes.index(node) for node in tree.path(label) if node in classes), -1)
