"""The SDK's front door."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager

from seidkit.arrays import Floats
from seidkit.audio import Audio, Source, open_audio
from seidkit.backend import Backend
from seidkit.engine.classification import class_scores, nodes_to_hear
from seidkit.engine.clips import hear
from seidkit.engine.rules import Rules
from seidkit.engine.vocabulary import Vocabulary
from seidkit.errors import ModelError
from seidkit.events import Event
from seidkit.loading import DEFAULT_BACKEND, load_backend
from seidkit.ontology import ROOT, Ontology
from seidkit.settings import Settings
from seidkit.stream import Stream


class Detector:
    """A backend and settings. Threads may share one.

    `backend` is a name, the path of a model folder, or a `Backend`. Wherever a method takes `audio`, that is a path,
    a binary file object, or an array together with its `sample_rate`.
    """

    def __init__(
        self,
        backend: str | os.PathLike[str] | Backend = DEFAULT_BACKEND,
        store: None = None,
        settings: Settings | None = None,
    ) -> None:
        self.backend = load_backend(backend)
        self._rules = Rules(self.backend, settings or Settings(), Vocabulary(self.backend.ontology)).check()

    @property
    def settings(self) -> Settings:
        return self._rules.settings

    @property
    def ontology(self) -> Ontology:
        """The backend's tree, with the enrolled labels in it."""
        return self._current_rules().vocabulary.ontology

    def detect(
        self,
        audio: Audio,
        sample_rate: int | None = None,
        *,
        progress: Callable[[float, float | None], None] | None = None,
    ) -> list[Event]:
        """Returns the events, in order of their starts.

        `progress` is called now and then with the seconds done, and the seconds in all if those are known.
        """
        with self._open(audio, sample_rate) as source:
            stream, updates = Stream(self._current_rules, source.sample_rate, eager=False), []
            for block in source.blocks():
                updates += [update for update in stream._feed_mono(block) if update.kind == "ended"]
                if progress:
                    progress(stream.time, source.duration_s)
        events = [update.event for update in updates + stream.flush() if update.kind == "ended"]
        return sorted(events, key=lambda event: (event.start, event.end, event.label))

    def classify(self, audio: Audio, sample_rate: int | None = None) -> dict[str, float]:
        """Scores the clip as a whole for every label, from 0 to 1. No label scores more than its parent."""
        vocabulary = self._current_rules().vocabulary
        with self._open(audio, sample_rate) as source:
            return class_scores(self.backend, vocabulary, hear(self.backend, source, nodes_to_hear(self.backend)))

    def embed(self, audio: Audio, sample_rate: int | None = None, under: str | None = None) -> Floats:
        """Returns one unit vector, to compare by Euclidean distance among sounds under the node (`speech` for voices)."""
        node = under or ROOT
        if (head := self.backend.head_for(node)) is None:
            raise ModelError(f"{self.backend.name} has no head that embeds; use the default backend")
        with self._open(audio, sample_rate) as source:
            return head.embed(hear(self.backend, source, [node]).evidence[node].mean, node)

    def stream(self, sample_rate: int) -> Stream:
        """Starts a live stream. Its ended events are those that `detect` gives for the same audio."""
        return Stream(self._current_rules, sample_rate)

    def _current_rules(self) -> Rules:
        return self._rules

    def _open(self, audio: Audio, sample_rate: int | None) -> AbstractContextManager[Source]:
        return open_audio(audio, sample_rate, channel=self.settings.channel)


def detect(
    audio: Audio,
    sample_rate: int | None = None,
    *,
    backend: str | os.PathLike[str] | Backend = DEFAULT_BACKEND,
    settings: Settings | None = None,
) -> list[Event]:
    """Returns the events of a path, a binary file object, or an array with its `sample_rate`."""
    return Detector(backend, settings=settings).detect(audio, sample_rate)
