"""Finds the moments of the corpus that a model gets wrong, so that the next run hears them more often."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import attrs

from seidkit.detector import Detector
from seidkit.ontology import MUSIC, SPEECH
from seidkit.settings import Settings
from seidkit.training.corpus import Clip
from seidkit.training.progress import console, tracked
from seidkit.training.sources import Pool, Sources

_BEFORE_S, _AFTER_S = 2.0, 3.0


def mistaken(model: Path, sources: Sources, thresholds: Mapping[str, float]) -> Pool | None:
    """Excerpts in which the model, at these thresholds, reports one of their labels in a clip of another branch.

    Speech is not searched, since there is much of it and it is seldom mistaken.
    """
    detector = Detector(model, settings=Settings(thresholds=thresholds))
    clips = [clip for clip in sources.clips if clip.label in sources.tree and sources.kind(clip.label) != SPEECH]
    found = [part for clip in tracked(clips, "Mining") for part in _excerpts(detector, sources, clip, thresholds)]
    console.print(f"{len(found)} excerpts are mistaken")
    return Pool(found, None) if found else None


def _excerpts(detector: Detector, sources: Sources, clip: Clip, labels: Mapping[str, float]) -> Iterator[Clip]:
    """Speech counts as wrong only in music: people really talk in many recordings of other sounds."""
    branch, samples = sources.tree.path(clip.label)[0], sources.waves.read(clip)
    allowed = {branch} if branch == MUSIC else {branch, SPEECH}
    for event in detector.detect(samples, sources.sample_rate):
        if labels.keys() & {*event.path} and event.path[0] not in allowed:
            end = min(len(samples) / sources.sample_rate, event.start + _AFTER_S)
            yield attrs.evolve(clip, start_s=clip.start_s + max(0, event.start - _BEFORE_S), end_s=clip.start_s + end)
