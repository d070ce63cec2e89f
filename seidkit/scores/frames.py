"""A table of scores by frame and label."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import attrs
import numpy as np
from numpy.typing import NDArray

from seidkit.arrays import Floats
from seidkit.errors import OntologyError, suggestion
from seidkit.extras import needing

if TYPE_CHECKING:
    import pandas


@attrs.frozen(eq=False, repr=False)
class FrameScores:
    """`values` is (frames, labels), from 0 to 1. Frame i lasts from `edges_s[i]` to `edges_s[i + 1]`."""

    labels: tuple[str, ...]
    edges_s: NDArray[np.float64]
    values: Floats

    @classmethod
    def joined(cls, labels: tuple[str, ...], blocks: Sequence["FrameScores"]) -> "FrameScores":
        """Blocks that follow each other from the start of a recording, as one."""
        edges_s = np.concatenate([[0.0], *(block.edges_s[1:] for block in blocks)])
        values = np.concatenate([np.empty((0, len(labels)), np.float32), *(block.values for block in blocks)])
        return cls(labels, edges_s, values)

    @property
    def times_s(self) -> NDArray[np.float64]:
        """Each frame's start."""
        return self.edges_s[:-1]

    def __getitem__(self, label: str) -> Floats:
        """One label's score in each frame."""
        if label not in self.labels:
            raise OntologyError(f"there are no scores for {label!r}{suggestion(label, self.labels)}")
        return self.values[:, self.labels.index(label)]

    def to_dataframe(self) -> "pandas.DataFrame":
        """A column for each label, indexed by each frame's start."""
        with needing("a DataFrame", "pandas"):
            import pandas

        return pandas.DataFrame(self.values, index=pandas.Index(self.times_s, name="start"), columns=list(self.labels))

    def __repr__(self) -> str:
        return f"<FrameScores of {len(self.labels)} labels in {len(self.values)} frames, to {self.edges_s[-1]:g} s>"
