"""The SDK's front door."""

import importlib
import os
import warnings
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from types import ModuleType
from typing import Any

from seidkit.arrays import Floats
from seidkit.audio import Audio, Source, open_audio
from seidkit.backend import Backend
from seidkit.engine.classification import class_scores
from seidkit.engine.clips import hear
from seidkit.engine.rules import Rules
from seidkit.engine.vocabulary import Vocabulary
from seidkit.errors import ModelError, StoreError
from seidkit.events import Event, EventList
from seidkit.loading import DEFAULT_BACKEND, load_backend
from seidkit.ontology import ROOT, Ontology
from seidkit.personal.enrolment import Enrolment, EnrolmentWarning, Teacher, read_recordings
from seidkit.personal.impressions import name_impression
from seidkit.personal.names import check_free
from seidkit.personal.vocabulary import load_vocabulary
from seidkit.registry import Registry, installed
from seidkit.settings import Settings
from seidkit.store import PrototypeStore, merge, open_store
from seidkit.stream import Observer, Run, Stream

POLL_S = 0.5
"""How often a running stream looks for what other processes have enrolled."""


class Detector:
    """A backend, a store and settings. Threads may share one, and it pickles as the arguments that made it.

    `backend` is a name, the path of a model folder, or a `Backend`. `store` is a path, a `PrototypeStore`, or None to
    keep enrolled labels in memory. `plugins` are modules or objects with hooks, to use beside the installed ones.
    Wherever a method takes `audio`, that is a path, a binary file object, or an array together with its `sample_rate`.
    """

    def __init__(
        self,
        backend: str | os.PathLike[str] | Backend = DEFAULT_BACKEND,
        store: str | os.PathLike[str] | PrototypeStore | None = None,
        settings: Settings | None = None,
        *,
        plugins: Iterable[object] = (),
    ) -> None:
        self._plugins = tuple(plugins)
        registry = Registry(self._plugins) if self._plugins else installed()
        self.backend, self.store = load_backend(backend, registry), open_store(store)
        named = isinstance(backend, str) and backend in registry.offers("backend")
        self._origin = backend if named or isinstance(backend, Backend) else Path(backend).absolute()
        self._loaded: tuple[Hashable, Rules] = (None, self._built_in_rules(settings or Settings()))
        self._unreadable: Hashable = object()
        self._fresh_rules().check()

    def __reduce__(self) -> tuple[object, ...]:
        plugins = [plugin.__name__ if isinstance(plugin, ModuleType) else plugin for plugin in self._plugins]
        return _unpickled, (type(self), self._origin, self.store, self.settings, plugins)

    @property
    def settings(self) -> Settings:
        return self._loaded[1].settings

    @property
    def rules(self) -> Rules:
        """The settings laid over the backend's, with the labels that are enrolled now."""
        return self._fresh_rules()

    @property
    def ontology(self) -> Ontology:
        """The backend's tree, with the enrolled labels in it."""
        return self._fresh_rules().vocabulary.ontology

    def detect(
        self,
        audio: Audio,
        sample_rate: int | None = None,
        *,
        progress: Callable[[float, float | None], None] | None = None,
        observers: Sequence[Observer] = (),
    ) -> list[Event]:
        """Returns the events, in order of their starts.

        `progress` is called now and then with the seconds done, and the seconds in all if those are known.
        `observers` see the scores on the way, as those of `seidkit.scores` do.
        """
        with self._open(audio, sample_rate) as source:
            return _events(self._fresh_rules(), source, progress, observers)

    def classify(self, audio: Audio, sample_rate: int | None = None) -> dict[str, float]:
        """Scores the clip as a whole for every label, from 0 to 1. No label scores more than its parent."""
        vocabulary = self._fresh_rules().vocabulary
        with self._open(audio, sample_rate) as source:
            return class_scores(self.backend, vocabulary, source)

    def embed(self, audio: Audio, sample_rate: int | None = None, under: str | None = None) -> Floats:
        """Returns a unit vector, to compare by Euclidean distance among sounds under the node (`speech`: voices)."""
        node = under or ROOT
        if (head := self.backend.head_for(node)) is None:
            raise ModelError(f"{self.backend.name} has no head that embeds; use the default backend")
        with self._open(audio, sample_rate) as source:
            return head.embed(hear(self.backend, source, [node]).evidence[node].mean, node)

    def stream(self, sample_rate: int) -> Stream:
        """Starts a live stream. Its ended events are those that `detect` gives for the same audio."""
        self._fresh_rules()
        return Stream(self._current_rules, sample_rate)

    def enroll(
        self,
        label: str,
        clips: Audio | Iterable[Audio],
        sample_rate: int | None = None,
        parent: str | None = None,
        *,
        own_voice: bool | None = None,
    ) -> Enrolment:
        """Teaches a sound or a voice from one or more recordings. Enrolling a label again adds to it.

        `parent` is a built-in label (`speech` for a voice), or `""` for the top of the tree. Without it, the label
        goes under what the model hears. `own_voice` marks the wearer's voice. Doubts are `EnrolmentWarning`s.
        """
        recordings = read_recordings(
            clips, sample_rate, to_rate=self.backend.sample_rate, channel=self.settings.channel
        )
        enrolment = Teacher(self.backend, self.store, self._built_in_events).enroll(
            label, recordings, parent, own_voice
        )
        for doubt in enrolment.warnings:
            warnings.warn(doubt, EnrolmentWarning, stacklevel=2)
        return enrolment

    def rename(self, label: str, new_name: str) -> None:
        """Renames an enrolled label."""
        check_free(new_name, self.backend.ontology)
        self.store.rename(label, new_name)

    def import_store(self, path: str | os.PathLike[str]) -> int:
        """Adds the labels and impressions of another store file to this store. Returns how many examples were new."""
        if not Path(path).is_file():
            raise StoreError(f"{path} is not a file")
        return merge(open_store(path), self.store, lambda name: check_free(name, self.backend.ontology))

    def name_impression(self, id: str, label: str, parent: str | None = None) -> None:
        """Gives a name to a voice or sound that the wearer has reacted to; `store.impressions()` lists those."""
        name_impression(self.backend, self.store, id, label, parent)

    def _current_rules(self) -> Rules:
        """What a running stream asks at every step. A store that fails must not end it."""
        if (revision := self.store.revision(POLL_S)) != self._unreadable:
            try:
                return self._rules_at(revision)
            except StoreError as error:
                self._unreadable = revision
                warnings.warn(f"{error}; going on with the labels that were loaded", stacklevel=2)
        return self._loaded[1]

    def _fresh_rules(self) -> Rules:
        return self._rules_at(self.store.revision())

    def _rules_at(self, revision: Hashable) -> Rules:
        """Threads that race here load the same labels twice, which is harmless."""
        loaded, rules = self._loaded
        if revision != loaded:
            rules = Rules(self.backend, rules.settings, load_vocabulary(self.backend, self.store))
            self._loaded = (revision, rules)
        return rules

    def _built_in_rules(self, settings: Settings) -> Rules:
        return Rules(self.backend, settings, Vocabulary(self.backend.ontology))

    def _built_in_events(self, samples: Floats) -> list[Event]:
        with open_audio(samples, self.backend.sample_rate) as source:
            return _events(self._built_in_rules(Settings()), source, None)

    def _open(self, audio: Audio, sample_rate: int | None) -> AbstractContextManager[Source]:
        return open_audio(audio, sample_rate, channel=self.settings.channel)


def _events(
    rules: Rules,
    source: Source,
    progress: Callable[[float, float | None], None] | None,
    observers: Sequence[Observer] = (),
) -> list[Event]:
    run, updates = Run(lambda: rules, source.sample_rate, eager=False, observers=observers), []
    for block in source.blocks():
        updates += [update for update in run.feed(block) if update.kind == "ended"]
        if progress:
            progress(run.time, source.duration_s)
    events = [update.event for update in updates + run.flush() if update.kind == "ended"]
    return EventList(sorted(events, key=lambda event: (event.start, event.end, event.label)))


def _unpickled(kind: type[Detector], backend: Any, store: Any, settings: Settings, plugins: list[object]) -> Detector:
    plugins = [importlib.import_module(plugin) if isinstance(plugin, str) else plugin for plugin in plugins]
    return kind(backend, store, settings, plugins=plugins)


def detect(
    audio: Audio,
    sample_rate: int | None = None,
    *,
    backend: str | os.PathLike[str] | Backend = DEFAULT_BACKEND,
    settings: Settings | None = None,
) -> list[Event]:
    """Returns the events of a path, a binary file object, or an array with its `sample_rate`."""
    return Detector(backend, settings=settings).detect(audio, sample_rate)
