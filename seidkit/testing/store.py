"""The contract of a `PrototypeStore`: a state machine that holds it to a model made of dictionaries."""

import pickle
from collections.abc import Callable

import attrs
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from seidkit.arrays import Floats
from seidkit.errors import StoreError
from seidkit.store import Example, Impression, Label, PrototypeStore
from seidkit.testing import strategies
from seidkit.testing.contract import Contract

# There are few of each, so that the steps meet.
_NAMES = st.sampled_from(strategies.AWKWARD_NAMES)
_IDS = ("e1", "e2", "e3", "e4")
_SPACES = ("old", "new")
_EXAMPLES = strategies.examples(st.sampled_from(_IDS), st.sampled_from(_SPACES))


class StoreContract(Contract):
    """Needs the fixture `make_store`: a function that returns a new, empty store each time."""

    examples = 25

    def test_the_store_holds_what_it_was_told_after_any_steps(self, make_store: Callable[[], PrototypeStore]) -> None:
        class Machine(_Machine):
            def __init__(self) -> None:
                super().__init__(make_store())

        run_state_machine_as_test(Machine, settings=settings(self.settings(), stateful_step_count=25))


class _Machine(RuleBasedStateMachine):
    def __init__(self, store: PrototypeStore) -> None:
        super().__init__()
        self.store, self.last = store, (list[Label](), store.revision())
        self.places, self.owners = dict[str, Label](), dict[str, str]()
        self.examples, self.impressions = dict[str, Example](), dict[str, Impression]()

    @rule(label=strategies.labels(_NAMES), examples=st.lists(_EXAMPLES, max_size=2))
    def add(self, label: Label, examples: list[Example]) -> None:
        self.store.add(label, examples)
        self.places[label.name] = label
        for example in examples:
            self.owners.setdefault(example.id, label.name)
            self.examples.setdefault(example.id, example)

    @rule(id=st.sampled_from(_IDS), space=st.sampled_from(_SPACES), vector=strategies.vectors())
    def cache(self, id: str, space: str, vector: Floats) -> None:
        self.store.cache(space, {id: vector})
        if example := self.examples.get(id):
            self.examples[id] = attrs.evolve(example, vectors={**example.vectors, space: vector})

    @rule(name=_NAMES, new=_NAMES)
    def rename(self, name: str, new: str) -> None:
        if name not in self.owners.values() or new in self.owners.values():
            with pytest.raises(StoreError):
                self.store.rename(name, new)
            return
        self.store.rename(name, new)
        self.places[new] = attrs.evolve(self.places[name], name=new)
        self.owners = {id: new if owner == name else owner for id, owner in self.owners.items()}
        self.impressions |= {k: attrs.evolve(x, label=new) for k, x in self.impressions.items() if x.label == name}

    @rule(name=_NAMES | st.sampled_from([*_IDS, "i1"]))
    def forget(self, name: str) -> None:
        if name not in {*self.owners, *self.owners.values(), *self.impressions}:
            with pytest.raises(StoreError):
                self.store.forget(name)
            return
        self.store.forget(name)
        self.owners = {id: owner for id, owner in self.owners.items() if name not in (id, owner)}
        self.examples = {id: self.examples[id] for id in self.owners}
        self.impressions.pop(name, None)
        self._drop_orphans()

    @rule(new=strategies.impressions(st.sampled_from(["i1", "i2"]), _NAMES))
    def impress(self, new: Impression) -> None:
        self.store.revise_impressions(lambda old: [*(one for one in old if one.id != new.id), new])
        self.impressions[new.id] = new
        self._drop_orphans()

    @rule(name=_NAMES)
    def fail_half_way(self, name: str) -> None:
        with pytest.raises(StoreError):
            self.store.add(Label(name), [Example(id="good", seconds=1), Example(seconds=float("nan"))])

    @rule()
    def reopen(self) -> None:
        """A detector takes its store along to other processes."""
        self.store = pickle.loads(pickle.dumps(self.store))
        self.last = self.store.labels(), self.store.revision()

    def _drop_orphans(self) -> None:
        self.impressions = {k: x for k, x in self.impressions.items() if x.label in (None, *self.owners.values())}

    @invariant()
    def holds_what_the_model_does(self) -> None:
        def examples(name: str) -> list[tuple[str, float]]:
            return [(id, self.examples[id].seconds) for id, owner in self.owners.items() if owner == name]

        found = [(attrs.evolve(label, examples={}), list(label.examples.items())) for label in self.store.labels()]
        assert found == [(self.places[name], examples(name)) for name in sorted(set(self.owners.values()))]
        assert all(self.store.example(id) == self.examples.get(id) for id in ("e1", "e2", "good"))
        assert {one.id: one for one in self.store.impressions()} == self.impressions
        for space in _SPACES:
            expected = {id: list(x.vectors[space]) for id, x in self.examples.items() if space in x.vectors}
            assert {id: list(vector) for id, vector in self.store.vectors(space).items()} == expected

    @invariant()
    def shows_its_own_changes_in_the_revision_at_once(self) -> None:
        (labels, revision), self.last = self.last, (self.store.labels(), self.store.revision(3600))
        assert labels == self.last[0] or revision != self.last[1]
