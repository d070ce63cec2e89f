"""Measures the dialogues in files and folders."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from seidkit.arrays import Q15
from seidkit.audio import find_audio
from seidkit.detector import Detector
from seidkit.errors import AnnotationError, AudioError, SettingsError
from seidkit.events import Event
from seidkit.formats import Annotations
from seidkit.latency.dialogue import KINDS, Latency, Pattern, kind_of, measure_events
from seidkit.latency.results import Measurement, Results
from seidkit.latency.voices import Voices
from seidkit.latency.wake import measure_heard
from seidkit.metrics.pairing import are_lone_files, pair_recordings
from seidkit.ontology import SPEECH

DEFAULT_BACKEND = "cnn14-fpn"
AnyPath = str | os.PathLike[str]


def measure(
    paths: AnyPath | Iterable[AnyPath],
    *,
    detector: Detector | None = None,
    pattern: Pattern | None = None,
    labels: Annotations | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Results:
    """Measures each recording in the paths. Exactly two folders are two devices, which are compared.

    A recording that has `labels` is measured by those, and not listened to. One that cannot be read is reported among
    the results. `progress` is told the share of the recordings that is done.
    """
    named = [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    found = {path: find_audio(path) for path in named}
    files = list(dict.fromkeys(file for under in found.values() for file in under))
    corrected, unused = _paired(labels or {}, [str(file) for file in files])
    detector, pattern = _checked(detector or Detector(DEFAULT_BACKEND)), pattern or Pattern()
    measured: dict[Path, Measurement] = {}
    for file in files:
        events = corrected.get(str(file))
        measured[file] = _heard(file, detector, pattern) if events is None else _by_labels(file, events, pattern)
        progress(len(measured) / len(files))
    compared = found if len(found) == 2 and all(path.is_dir() for path in found) else {}
    devices = {str(folder): Results([measured[file] for file in under]) for folder, under in compared.items()}
    return Results(list(measured.values()), devices, unused)


def _checked(detector: Detector) -> Detector:
    if SPEECH not in detector.backend.reportable:
        raise SettingsError(f"{detector.backend.name} never reports speech, so it cannot find a request")
    return detector


def _paired(labels: Annotations, files: Sequence[str]) -> tuple[Mapping[str, Sequence[Event]], Sequence[str]]:
    """The labels by recording, and the names in them that fit no recording."""
    if are_lone_files(labels, files):
        return dict(zip(files, labels.values(), strict=True)), ()
    pairing = pair_recordings(labels, files)
    if labels and not pairing.pairs:
        raise AnnotationError("the labels describe none of the recordings; name each label file after its recording")
    return {file: labels[name] for name, file in pairing.pairs.items()}, pairing.without_estimate


def _by_labels(file: Path, events: Sequence[Event], pattern: Pattern) -> Measurement:
    """A misspelt label would drop a turn without a trace, so it is a problem."""
    if other := next((event for event in events if not kind_of(event)), None):
        problem = f"the label {other.label!r} at {other.start:.3f} s is none of {', '.join(KINDS)}"
        return Measurement(str(file), Latency(problem=problem), "labels", events)
    return Measurement(str(file), measure_events(events, pattern), "labels", events)


def _heard(file: Path, detector: Detector, pattern: Pattern) -> Measurement:
    backend, levels = detector.backend, list[Q15]()
    tick_s, voices = (
        backend.row_samples / backend.ticks_per_row / backend.sample_rate,
        Voices(file, detector.settings.channel),
    )
    try:
        events = detector.detect(file, observers=[lambda _, scored: levels.append(scored.levels.ravel())])
        latency = measure_heard(events, np.concatenate(levels), tick_s, pattern, voices)
    except AudioError as error:
        return Measurement(str(file), Latency(problem=str(error)), None)
    return Measurement(str(file), latency, "detector", events)
