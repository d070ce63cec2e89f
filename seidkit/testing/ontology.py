"""The contract of an `Ontology`."""

import pytest
from hypothesis import strategies as st

from seidkit.errors import OntologyError
from seidkit.ontology import ROOT, Ontology
from seidkit.testing.contract import Contract


class OntologyContract(Contract):
    """Needs the fixture `ontology`."""

    def test_each_label_is_listed_once_and_after_its_parent(self, ontology: Ontology) -> None:
        seen = {ROOT}
        for label in ontology.labels:
            assert label not in seen
            assert ontology.parent(label) in seen, f"{label!r} must come after its parent"
            seen.add(label)

    def test_children_paths_and_levels_agree_with_the_parents(self, ontology: Ontology) -> None:
        assert sorted(ontology.descendants()) == sorted(ontology.labels)
        assert set(ontology.leaves()) == set(ontology.labels) - set(map(ontology.parent, ontology.labels))
        for label in ontology.labels:
            parent = ontology.parent(label)
            assert label in ontology
            assert label in ontology.children(parent)
            assert ontology.path(label) == (*ontology.path(parent), label)
            assert ontology.level(label) == ontology.level(parent) + 1

    def test_the_lowest_common_ancestor_is_the_deepest_node_that_covers_both(self, ontology: Ontology) -> None:
        @self.for_all(st.lists(st.sampled_from(list(ontology.labels)), min_size=2, max_size=2))
        def _(pair: list[str]) -> None:
            covering = [node for node in (ROOT, *ontology.labels) if all(ontology.covers(node, x) for x in pair)]
            assert ontology.lowest_common_ancestor(*pair) == max(covering, key=ontology.level)

    def test_a_label_outside_the_tree_is_refused(self, ontology: Ontology) -> None:
        stranger = f"not {max(ontology.labels, key=len)}"
        assert stranger not in ontology
        assert ROOT not in ontology
        for ask in (ontology.parent, ontology.path):
            with pytest.raises(OntologyError):
                ask(stranger)
