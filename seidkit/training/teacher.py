"""A larger model whose answers the student learns to give."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from seidkit.arrays import Floats
from seidkit.errors import TrainingError
from seidkit.features import Filterbank
from seidkit.ontology import Ontology
from seidkit.ontology.files import is_yaml
from seidkit.runtime import open_session
from seidkit.tables import read_table
from seidkit.training.recipe import TeacherFiles

PATCH_S = 0.96
_PATCH_FRAMES, _HOP, _RATE = 96, 160, 16_000


class Teacher:
    """Runs a model in the form of YAMNet's ONNX export on 16 kHz audio."""

    def __init__(self, files: TeacherFiles) -> None:
        self._files, self._session = files, open_session(files.model)
        try:
            with np.load(files.front_end) as arrays:
                window, filters, floor = arrays["window"], arrays["mel"].T, float(arrays["offset"].flat[0])
        except (OSError, ValueError, KeyError) as error:
            raise TrainingError(f"{files.front_end} needs the arrays window, mel and offset: {error}") from error
        self._filterbank, self._margin = Filterbank(window, _HOP, filters, power=1, floor=floor), len(window) - _HOP
        self.sizes = [output.shape[-1] for output in self(np.zeros((1, round(PATCH_S * _RATE)), np.float32))]

    def __reduce__(self) -> tuple[type, tuple[TeacherFiles]]:
        return Teacher, (self._files,)

    def __call__(self, recordings: Floats) -> tuple[Floats, Floats]:
        """Returns an embedding and logits for each 0.96 s of (recordings, samples), in order.

        The teacher hears each recording at a comfortable level, whatever the student hears.
        """
        levelled = recordings * (0.5 / (np.abs(recordings).max(1, keepdims=True) + 1e-6))
        frames = np.concatenate([self._filterbank(np.pad(samples, (0, self._margin))) for samples in levelled])
        patches = frames.reshape(-1, _PATCH_FRAMES, frames.shape[1])
        batches = np.array_split(patches, -(-len(patches) // 8))  # small batches stay in the processor's cache
        embeddings, logits = zip(
            *(self._session.run(["embedding", "logits"], {"patches": x}) for x in batches), strict=True
        )
        return np.concatenate(embeddings), np.concatenate(logits)

    def classes_under(self, nodes: Sequence[str], tree: Ontology, tree_file: Path | None) -> Floats:
        """Marks which of the teacher's classes fall under each node, as (nodes, classes).

        A column of the tree's CSV file gives each label's classes, with `|` between them.
        """
        marks = np.zeros((len(nodes), self.sizes[1]), np.float32)
        if self._files.classes and tree_file and not is_yaml(tree_file):
            names = self._files.classes.read_text(encoding="utf-8").splitlines()
            for row in (row for _, row in read_table(tree_file, ("label",)) if row["label"] in tree):
                listed = row.get(self._files.column.lower(), "").split("|")
                columns = [names.index(name) for name in listed if name in names]
                marks[np.ix_([tree.covers(node, row["label"]) for node in nodes], columns)] = 1
        return marks
