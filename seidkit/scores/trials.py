"""The events that other settings would give, from the scores of one run of the network."""

import math
from collections.abc import Mapping

import attrs

from seidkit.arrays import Ints
from seidkit.engine.analysis import Analysis, Scored
from seidkit.engine.assembly import Assembly
from seidkit.engine.rules import Rules
from seidkit.events import Event


def with_thresholds(rules: Rules, thresholds: Mapping[str, float]) -> Rules:
    settings = attrs.evolve(rules.settings, thresholds={**rules.settings.thresholds, **thresholds})
    return Rules(rules.backend, settings, rules.vocabulary)


class Trial:
    """An observer of one `detect` call."""

    def __init__(self, rules: Rules) -> None:
        backend, self._rules = rules.backend, rules
        row_rate = backend.sample_rate / backend.row_samples
        self._tracker = backend.postprocessor.start(
            rules.tracks, row_rate=row_rate, ticks_per_row=backend.ticks_per_row
        )
        self._assembly: Assembly | None = None
        self._events: list[Event] = []

    def __call__(self, analysis: Analysis, scored: Scored) -> None:
        self._assembly = self._assembly or Assembly(self._rules, analysis)
        self._take(self._tracker.feed(scored.scores, scored.levels))

    def finish(self, length_s: float) -> list[Event]:
        self._take(self._tracker.flush())
        return [attrs.evolve(event, end=min(event.end, length_s)) for event in self._events if event.start < length_s]

    def _take(self, marks: Ints) -> None:
        if self._assembly:
            self._events += [update.event for update in self._assembly.take(marks, math.inf) if update.kind == "ended"]
