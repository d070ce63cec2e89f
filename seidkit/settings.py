"""What to report, and how sure to be first."""

import math
import os
from collections.abc import Container, Iterable, Mapping
from pathlib import Path
from typing import Any

import attrs

from seidkit.errors import SettingsError
from seidkit.records import load_toml

MAX_SECONDS = 600
MAX_SMOOTHING_S = 2


def _labels(labels: str | Iterable[str]) -> tuple[str, ...]:
    return (labels,) if isinstance(labels, str) else tuple(labels)


def _copied(values: Mapping[str, float]) -> Mapping[str, float]:
    return dict(values)


@attrs.frozen(kw_only=True)
class Settings:
    """Whatever is left out keeps the backend's default. A value given for a label also holds for those under it.

    labels: report only these, and what lies under them.
    level: report no deeper than this; 1 is the top of the tree.
    channel: hear only this channel, counting from 1.
    threshold, thresholds: the score that an event needs; for every label, and by label.
    releases: an event lasts while its score stays above this.
    gaps_s: a pause shorter than this does not end an event.
    min_durations_s: shorter events are dropped.
    smoothing_s: the score is averaged over this long before it meets the threshold.
    """

    labels: tuple[str, ...] = attrs.field(default=(), converter=_labels)
    level: int | None = None
    channel: int | None = None
    threshold: float | None = None
    thresholds: Mapping[str, float] = attrs.field(factory=dict, converter=_copied)
    releases: Mapping[str, float] = attrs.field(factory=dict, converter=_copied)
    gaps_s: Mapping[str, float] = attrs.field(factory=dict, converter=_copied)
    min_durations_s: Mapping[str, float] = attrs.field(factory=dict, converter=_copied)
    smoothing_s: Mapping[str, float] = attrs.field(factory=dict, converter=_copied)

    def __attrs_post_init__(self) -> None:
        for name, value in {"level": self.level, "channel": self.channel}.items():
            if value is not None and not (isinstance(value, int) and value >= 1):
                raise SettingsError(f"{name} is {value!r}; it must be a whole number, counting from 1")
        if self.threshold is not None:
            _check("threshold", self.threshold, math.ulp(0), 1)
        for name, (low, high) in _RANGES.items():
            for label, number in getattr(self, name).items():
                _check(f"{name}.{label}", number, low, high)

    def named_labels(self) -> set[str]:
        """Every label that these settings mention."""
        return {*self.labels, *(label for name in _RANGES for label in getattr(self, name))}

    def restricted(self, labels: Container[str]) -> "Settings":
        """These settings without what they say of any other label."""
        tables: dict[str, Any] = {n: {k: x for k, x in getattr(self, n).items() if k in labels} for n in _RANGES}
        return attrs.evolve(self, labels=[label for label in self.labels if label in labels], **tables)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Settings":
        """Reads a TOML file whose keys are the fields above."""
        return load_toml(cls, path, SettingsError)

    def save(self, path: str | os.PathLike[str]) -> None:
        import tomli_w

        from seidkit.output import open_output

        with open_output(Path(path)) as file:
            file.write(tomli_w.dumps({key: value for key, value in attrs.asdict(self).items() if value}))


_RANGES = {
    "thresholds": (math.ulp(0), 1),
    "releases": (math.ulp(0), 1),
    "gaps_s": (0, MAX_SECONDS),
    "min_durations_s": (0, MAX_SECONDS),
    "smoothing_s": (0, MAX_SMOOTHING_S),
}


def _check(name: str, value: object, low: float, high: float) -> None:
    if not (isinstance(value, int | float) and low <= value <= high):
        raise SettingsError(f"{name} is {value!r}; it must be a number {'above 0, up' if low else 'from 0'} to {high}")
