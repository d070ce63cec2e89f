"""Teaches a label from recordings, with no training."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import cast

import attrs
import numpy as np

from seidkit.arrays import Floats
from seidkit.audio import Audio, Resampler, Source, open_audio
from seidkit.backend import Backend
from seidkit.errors import EnrolmentError
from seidkit.events import UNKNOWN, Event
from seidkit.ontology import ROOT, SPEECH
from seidkit.personal.matching import PrototypeMatcher
from seidkit.personal.names import check_free, parent_in, placed
from seidkit.personal.spaces import Space, space_of
from seidkit.personal.vectors import distances_to_the_rest
from seidkit.personal.vocabulary import load_prototypes, load_vectors
from seidkit.store import Example, Label, PrototypeStore

LEAST_S = {SPEECH: 1.0, ROOT: 0.5}
"""The sound that a new label needs, over all its recordings."""
LEAST_EXAMPLE_S = 0.08
MAX_RECORDING_S = 600
AGREEMENT = 0.6
"""A proposed parent is the deepest label that covers this share of the time that the model hears."""
DISAGREEMENT = 2.0
"""An example that lies this many radii from the label's other examples draws a warning."""

_KINDS = {SPEECH: "speech", ROOT: "sound"}


class EnrolmentWarning(UserWarning):
    """The label was enrolled, but may not be told apart well."""


@attrs.frozen(kw_only=True)
class Enrolment:
    """What was learnt: the label's `path`, the ids of its new `examples` and the `seconds` of sound in them."""

    label: str
    path: tuple[str, ...]
    examples: tuple[str, ...]
    seconds: float
    warnings: tuple[str, ...] = ()

    @property
    def parent(self) -> str:
        return (ROOT, *self.path)[-2]


@attrs.frozen(eq=False)
class Recording:
    """Mono samples at the backend's rate."""

    name: str
    samples: Floats


def read_recordings(
    clips: Audio | Iterable[Audio], sample_rate: int | None, *, to_rate: int, channel: int | None
) -> Iterator[Recording]:
    one = isinstance(clips, str | bytes | np.ndarray) or hasattr(clips, "read") or not isinstance(clips, Iterable)
    for number, clip in enumerate(cast(Iterable[Audio], [clips] if one else clips), 1):
        with open_audio(clip, sample_rate, channel=channel) as source:
            name = f"clip {number}" if isinstance(clip, np.ndarray) else source.name
            yield Recording(name, np.concatenate(list(_resampled(source, name, to_rate))))


def _resampled(source: Source, name: str, to_rate: int) -> Iterator[Floats]:
    resampler, count = Resampler(source.sample_rate, to_rate), 0
    for block in source.blocks():
        if (count := count + len(block)) > MAX_RECORDING_S * source.sample_rate:
            raise EnrolmentError(f"{name} is over {MAX_RECORDING_S // 60} minutes long; cut out the sound")
        yield resampler.feed(block)
    yield resampler.flush()


def propose_parent(events: Sequence[Event]) -> str:
    """Returns `speech` for a voice, the deepest label that most of the events lie under, or `ROOT`."""
    seconds = Counter[str]()
    for event in events:
        for node in event.path:
            seconds[node] += round(1000 * event.duration)
    needed = AGREEMENT * 1000 * sum(event.duration for event in events)
    paths = [event.path[:depth] for event in events for depth in range(1, len(event.path) + 1)]
    path = max((path for path in paths if seconds[path[-1]] >= needed), key=len, default=(ROOT,))
    return SPEECH if SPEECH in path else ROOT if path == (UNKNOWN,) else path[-1]


@attrs.frozen
class Teacher:
    """Enrols into one store. `built_in_events` says what the backend alone hears in samples at its rate."""

    backend: Backend
    store: PrototypeStore
    built_in_events: Callable[[Floats], list[Event]]

    def enroll(self, name: str, clips: Iterable[Recording], parent: str | None, own_voice: bool | None) -> Enrolment:
        check_free(name, self.backend.ontology)
        others = {label.name: label for label in self.store.labels()}
        if not (recordings := list(clips)):
            raise EnrolmentError(f"there is no recording to enrol {name!r} from; give one or more")
        label = self._placed(others.pop(name, Label(name)), recordings, parent, own_voice)
        space = space_of(self.backend, label.node)
        found = [(recording.name, _example(space, recording.samples)) for recording in recordings]
        kept = [(source, example) for source, example in found if example.seconds >= LEAST_EXAMPLE_S]
        examples = [example for _, example in kept]
        _check_enough(label, recordings, examples)
        empty = [source for source, example in found if example.seconds < LEAST_EXAMPLE_S]
        notes = [f"{source} has no {_KINDS[label.node]} and was left out" for source in empty]
        notes += self._doubts(space, label, kept, list(others.values()))
        self.store.add(label, examples)
        return Enrolment(
            label=name,
            path=(*self.backend.ontology.path(parent_in(label, self.backend.ontology)), name),
            examples=tuple(example.id for example in examples),
            seconds=sum(example.seconds for example in examples),
            warnings=tuple(notes),
        )

    def _placed(self, label: Label, recordings: Sequence[Recording], parent: str | None, own: bool | None) -> Label:
        """A label that exists keeps its place unless it is given another."""
        if parent is None and not label.examples:
            events = (event for recording in recordings for event in self.built_in_events(recording.samples))
            parent = SPEECH if own else propose_parent(list(events))
        label = placed(label, parent, self.backend.ontology)
        if own and label.node != SPEECH:
            raise EnrolmentError(f"the wearer's own voice must lie under {SPEECH!r}")
        return label if own is None else attrs.evolve(label, own_voice=own)

    def _doubts(
        self, space: Space, label: Label, new: Sequence[tuple[str, Example]], others: Sequence[Label]
    ) -> Iterator[str]:
        old = load_vectors(space, self.store, list(label.examples))
        rows = [(source, example.vectors[space.id], example.seconds) for source, example in new]
        rows += [(f"the example {id}", old[id], seconds) for id, seconds in label.examples.items() if id in old]
        sources, vectors, seconds = zip(*rows, strict=True)
        if len(rows) > 1:
            distances = distances_to_the_rest(space.split(np.array(vectors))[0], seconds)[: len(new)]
            worst = int(distances.argmax())
            if distances[worst] > DISAGREEMENT * space.head.radius(space.node, seconds[worst], sum(seconds)):
                yield f"the examples of {label.name!r} disagree, {sources[worst]} the most; check what it holds"
        rivals = PrototypeMatcher(space, load_prototypes(space, self.store, others))
        if rival := rivals.best(np.mean(vectors, axis=0), sum(seconds)):
            yield f"{label.name!r} resembles {rival!r}, so the two may be confused"


def _example(space: Space, samples: Floats) -> Example:
    """The vector is made from the audio as it is kept, so that embedding it again gives the same."""
    kept, rate = space.extract(samples).astype(np.float16), space.backend.sample_rate
    if (embedding := space.embed(kept.astype(np.float32), rate)) is None:
        return Example(seconds=0)
    return Example(seconds=embedding.seconds, samples=kept, sample_rate=rate, vectors={space.id: embedding.vector})


def _check_enough(label: Label, recordings: Sequence[Recording], examples: Sequence[Example]) -> None:
    seconds, needed = sum(x.seconds for x in examples), LEAST_EXAMPLE_S if label.examples else LEAST_S[label.node]
    if seconds < needed:
        subject = f"{recordings[0].name} has" if len(recordings) == 1 else f"the {len(recordings)} recordings have"
        amount = f"{int(seconds * 10) / 10} s of {_KINDS[label.node]}"
        raise EnrolmentError(f"{subject} {amount}; enrolling needs {needed:g} s or more")
