import pytest
from hypothesis import given
from hypothesis import strategies as st

from seidkit.errors import OntologyError
from seidkit.ontology import ROOT, Ontology, Tree

PARENTS = {"siren": "emergency", "emergency": "alarm", "alarm": None, "alert": "alarm", "chime": "alert", "music": ""}


def test_a_tree_answers_questions_about_kinship():
    tree = Tree(PARENTS)
    assert tree.labels == ("alarm", "emergency", "siren", "alert", "chime", "music")
    assert tree.path("siren") == ("alarm", "emergency", "siren")
    assert [tree.level(label) for label in ("music", "alert", "chime")] == [1, 2, 3]
    assert (tree.parent("chime"), tree.parent("alarm")) == ("alert", ROOT)
    assert tree.children("alarm") == ("emergency", "alert")
    assert tree.leaves() == ("siren", "chime", "music")
    assert tree.lowest_common_ancestor("siren", "chime") == "alarm"
    assert tree.lowest_common_ancestor("siren", "emergency") == "emergency"
    assert tree.lowest_common_ancestor("siren", "music") == ROOT


@given(picks=st.lists(st.integers(0, 99), min_size=1, max_size=20))
def test_labels_and_parents_are_all_that_a_subclass_needs(picks):
    parents = {f"n{n}": f"n{pick % n}" if n and pick % 4 else ROOT for n, pick in enumerate(picks)}
    minimal = type("Minimal", (Ontology,), {"labels": tuple(parents), "parent": staticmethod(parents.__getitem__)})()
    tree = Tree(parents)
    assert [(minimal.path(k), minimal.children(k)) for k in parents] == [
        (tree.path(k), tree.children(k)) for k in parents
    ]


@pytest.mark.parametrize(
    ("parents", "message"),
    [
        ({"a": "b", "b": "a"}, "circle"),
        ({"a": "a"}, "circle"),
        ({"siren": "alram", "alarm": None}, "did you mean 'alarm'"),
        ({str(n): str(n - 1) if n else None for n in range(5000)}, "levels deep"),
    ],
)
def test_what_is_no_tree_is_refused(parents, message):
    with pytest.raises(OntologyError, match=message):
        Tree(parents)


def test_a_misspelt_label_gets_a_suggestion():
    with pytest.raises(OntologyError, match="did you mean 'siren'"):
        Tree(PARENTS).path("sirens")
