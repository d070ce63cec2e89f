"""One state machine, which holds both stores to a model made of dictionaries."""

import pickle
import tempfile
from pathlib import Path

import attrs
import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from seidkit.errors import StoreError
from seidkit.store import Example, Impression, Label, MemoryStore, SqliteStore

NAMES = st.sampled_from(["alice", "Alice", "'; DROP TABLE labels; --", "门铃 %"])
IDS = st.sampled_from(["e1", "e2", "e3", "e4"])
SPACES = ["old", "new"]
NUMBERS = st.integers(1, 9)


class Contract(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.store = self.make_store()
        self.places, self.owners, self.examples, self.impressions = {}, {}, {}, {}
        self.last = [], self.store.revision()

    @rule(name=NAMES, ids=st.lists(IDS, max_size=2), number=NUMBERS, voice=st.booleans())
    def add(self, name, ids, number, voice):
        label, samples = Label(name, ("speech",) if voice else (), voice), np.arange(number, dtype=np.float16)
        vectors = {"old": np.float32([number, 1])}
        examples = [Example(id=id, seconds=number, samples=samples, sample_rate=8000, vectors=vectors) for id in ids]
        self.store.add(label, examples)
        self.places[name] = label
        for example in examples:
            self.owners.setdefault(example.id, name)
            self.examples.setdefault(example.id, example)

    @rule(id=IDS, space=st.sampled_from(SPACES), number=NUMBERS)
    def cache(self, id, space, number):
        self.store.cache(space, {id: (vector := np.float32([0, number]))})
        if example := self.examples.get(id):
            self.examples[id] = attrs.evolve(example, vectors={**example.vectors, space: vector})

    @rule(name=NAMES, new=NAMES)
    def rename(self, name, new):
        if name not in self.owners.values() or new in self.owners.values():
            with pytest.raises(StoreError):
                self.store.rename(name, new)
            return
        self.store.rename(name, new)
        self.places[new] = attrs.evolve(self.places[name], name=new)
        self.owners = {id: new if owner == name else owner for id, owner in self.owners.items()}
        self.impressions |= {k: attrs.evolve(x, label=new) for k, x in self.impressions.items() if x.label == name}

    @rule(name=NAMES | IDS | st.just("i1"))
    def forget(self, name):
        if name not in {*self.owners, *self.owners.values(), *self.impressions}:
            with pytest.raises(StoreError):
                self.store.forget(name)
            return
        self.store.forget(name)
        self.owners = {id: owner for id, owner in self.owners.items() if name not in (id, owner)}
        self.examples = {id: self.examples[id] for id in self.owners}
        self.impressions.pop(name, None)
        self.drop_orphans()

    @rule(id=st.sampled_from(["i1", "i2"]), label=st.none() | NAMES, number=NUMBERS)
    def impress(self, id, label, number):
        vector = np.float32([number])
        new = Impression(id=id, space="old", vector=vector, seconds=1.5, path=("speech",), regard=-number, label=label)
        self.store.revise_impressions(lambda old: [*(one for one in old if one.id != id), new])
        self.impressions[id] = new
        self.drop_orphans()

    @rule(name=NAMES)
    def fail_half_way(self, name):
        with pytest.raises(StoreError):
            self.store.add(Label(name), [Example(id="good", seconds=1), Example(seconds=float("nan"))])

    @rule()
    def reopen(self):
        self.store = pickle.loads(pickle.dumps(self.store))
        self.last = self.store.labels(), self.store.revision()

    def drop_orphans(self):
        self.impressions = {k: x for k, x in self.impressions.items() if x.label in (None, *self.owners.values())}

    @invariant()
    def holds_what_the_model_does(self):
        def examples(name):
            return [(id, self.examples[id].seconds) for id, owner in self.owners.items() if owner == name]

        found = [(attrs.evolve(label, examples={}), list(label.examples.items())) for label in self.store.labels()]
        assert found == [(self.places[name], examples(name)) for name in sorted(set(self.owners.values()))]
        assert all(self.store.example(id) == self.examples.get(id) for id in ("e1", "e2", "good"))
        assert {one.id: one for one in self.store.impressions()} == self.impressions
        for space in SPACES:
            expected = {id: list(x.vectors[space]) for id, x in self.examples.items() if space in x.vectors}
            assert {id: list(vector) for id, vector in self.store.vectors(space).items()} == expected

    @invariant()
    def shows_its_own_changes_in_the_revision_at_once(self):
        (labels, revision), self.last = self.last, (self.store.labels(), self.store.revision(3600))
        assert labels == self.last[0] or revision != self.last[1]


class InMemory(Contract):
    make_store = MemoryStore


class InFile(Contract):
    def make_store(self):
        self.folder = tempfile.TemporaryDirectory()
        return SqliteStore(Path(self.folder.name) / "store.db")

    def teardown(self):
        self.folder.cleanup()


TestMemoryStore, TestSqliteStore = InMemory.TestCase, InFile.TestCase
TestMemoryStore.settings = settings(max_examples=25, stateful_step_count=25)
TestSqliteStore.settings = settings(max_examples=10, stateful_step_count=25)
