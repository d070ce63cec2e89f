"""A wake word that the detector did not take for speech. Without it, the request would pass for the wake word."""

from collections.abc import Sequence

import numpy as np

from seidkit.arrays import Q15
from seidkit.events import Event
from seidkit.latency.dialogue import Latency, Pattern, SameVoice, kind_of, measure_events
from seidkit.ontology import SPEECH

REACH_S, LEAST_S, PAUSE_S = 4.0, 0.2, 0.25
"""How long before the first event it is sought, how long it lasts at least, and the pause that sets it apart."""
NEAR, RANGE, PROMINENCE = 1500, 2500, 1500
"""In hundredths of a dB: it peaks this near to the first event, spans this much, and stands this far above noise."""


def unnamed_sound(levels: Q15, tick_s: float, first: Event) -> Event | None:
    """The last loud sound before the first event, from the envelope."""
    start, pause = round(first.start / tick_s), round(PAUSE_S / tick_s)
    offset = max(0, start - round(REACH_S / tick_s))
    before = levels[offset : max(offset, start - pause)].astype(np.int64)
    if not len(before) or before.max() < levels[start : round(first.end / tick_s) + 1].max() - NEAR:
        return None
    on = np.flatnonzero(before > max(before.max() - RANGE, np.quantile(before, 0.1) + PROMINENCE))
    spans = [
        (offset + run[[0, -1]]) * tick_s for run in np.split(on, np.flatnonzero(np.diff(on) > pause) + 1) if len(run)
    ]
    return next((Event(SPEECH, *span.tolist()) for span in reversed(spans) if span[1] - span[0] >= LEAST_S), None)


def measure_heard(
    events: Sequence[Event], levels: Q15, tick_s: float, pattern: Pattern, same_voice: SameVoice
) -> Latency:
    """Takes an unnamed sound for the wake word if the first event cannot be one. If both can, the voices decide."""
    turns, latency = list(filter(kind_of, events)), measure_events(events, pattern, same_voice=same_voice)
    sound = unnamed_sound(levels, tick_s, turns[0]) if pattern.wake_word and turns else None
    if sound is None or sound.duration > pattern.max_wake_word_s:
        return latency
    if kind_of(turns[0]) != SPEECH or turns[0].duration > pattern.max_wake_word_s:
        return measure_events([sound, *turns], pattern, same_voice=same_voice)
    phrases = [turn for turn in turns if kind_of(turn) == SPEECH]
    if latency.problem or (len(phrases) > 2 and same_voice(phrases[1], phrases[0], phrases[-1])):
        return latency
    return Latency(
        problem=f"the wake word may be the sound at {sound.start:.3f} s or the speech at {turns[0].start:.3f} s"
    )
