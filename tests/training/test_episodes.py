import numpy as np
import pytest
import torch

from seidkit.training.episodes import Episode, draw_episode, hierarchical_loss
from seidkit.training.material import gather
from seidkit.training.recipe import Data

PATHS = [("a", "b", "c"), ("a", "b", "d"), ("a", "e", "f"), ("g",)]


def plain_loss(vectors, alpha, distance):
    """Equations 1 to 3, a query at a time."""
    total, weights = 0, np.exp(alpha * np.arange(3))
    for column in range(vectors.shape[1]):
        centres = dict(zip(PATHS, np.delete(vectors, column, 1).mean(1), strict=True))
        for level in (2, 1, 0):
            nodes = sorted({path[: level + 1] for path in centres})
            centres = {node: np.mean([c for p, c in centres.items() if p[: level + 1] == node], 0) for node in nodes}
            table = np.array([c / (np.linalg.norm(c) if distance == "angular" else 1) for c in centres.values()])
            for path, query in zip(PATHS, vectors[:, column], strict=True):
                odds = np.exp(-2 * np.square(query - table).sum(1))
                total -= weights[level] / weights.sum() * np.log(odds[nodes.index(path[: level + 1])] / odds.sum())
    return total / vectors[..., 0].size


@pytest.mark.parametrize("distance", ["euclidean", "angular"])
@pytest.mark.parametrize("alpha", [-1, 0, 1])
def test_the_loss_is_the_papers(alpha, distance):
    vectors = torch.nn.functional.normalize(torch.randn(4, 3, 5, generator=torch.manual_seed(0)), dim=-1)
    nodes = torch.from_numpy(Episode(None, PATHS, [], []).nodes(3))
    loss = hierarchical_loss(vectors, nodes, alpha=alpha, scale=torch.tensor(2.0), distance=distance)
    assert loss.item() == pytest.approx(plain_loss(vectors.numpy(), alpha, distance), rel=1e-5)


@pytest.mark.parametrize(("kind", "ways", "speakers"), [("sounds", 3, 0), ("mixed", 4, 2), ("speakers", 4, 4)])
def test_an_episode_has_the_kind_of_ways_that_was_drawn(corpus, kind, ways, speakers):
    sources = gather(Data(corpora=(corpus / "sounds", corpus / "voices.csv")), 16_000).training
    episode = draw_episode(np.random.default_rng(0), sources, {kind: 1}, ways=4, shots=2, seconds=0.5)
    assert episode.windows.shape == (ways, 3, 8000)
    assert len(set(episode.paths)) == ways
    assert sum(map(bool, episode.speakers)) == speakers
