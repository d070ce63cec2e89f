"""What was measured."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import attrs

from seidkit.events import Event
from seidkit.latency.dialogue import Latency
from seidkit.latency.statistics import Difference, Summary, compare, summarise

Figure = Literal["response", "media"]
FIGURES: tuple[Figure, ...] = ("response", "media")


@attrs.frozen
class Measurement:
    """One recording. `source` says where its events came from, and is `None` if it could not be read."""

    file: str
    latency: Latency
    source: Literal["detector", "labels"] | None
    events: Sequence[Event] = ()

    def as_dict(self) -> dict[str, Any]:
        figures = {"response_s": self.latency.response_s, "media_s": self.latency.media_s}
        return {"file": self.file, **figures, **attrs.asdict(self.latency), "source": self.source}


@attrs.frozen
class Results:
    """`devices` has each folder's own results, if two were compared. `unused_labels` name no recording."""

    files: Sequence[Measurement]
    devices: Mapping[str, "Results"] = attrs.Factory(dict)
    unused_labels: Sequence[str] = ()

    @property
    def failed(self) -> list[Measurement]:
        """The recordings that could not be read."""
        return [measurement for measurement in self.files if measurement.source is None]

    def seconds(self, figure: Figure) -> list[float | None]:
        return [m.latency.response_s if figure == "response" else m.latency.media_s for m in self.files]

    def summary(self, figure: Figure = "response") -> Summary:
        return summarise(self.seconds(figure))

    def difference(self, figure: Figure = "response") -> Difference:
        """The second device less the first."""
        if len(self.devices) != 2:
            return Difference(None, None)
        return compare(*(device.seconds(figure) for device in self.devices.values()))

    def as_dict(self) -> dict[str, Any]:
        """Plain values, for JSON."""
        summary = self._summaries()
        if self.devices:
            summary["devices"] = {name: device._summaries() for name, device in self.devices.items()}
            summary["difference"] = {figure: attrs.asdict(self.difference(figure)) for figure in FIGURES}
        return {"files": [measurement.as_dict() for measurement in self.files], "summary": summary}

    def _summaries(self) -> dict[str, Any]:
        return {"recordings": len(self.files), **{figure: attrs.asdict(self.summary(figure)) for figure in FIGURES}}
