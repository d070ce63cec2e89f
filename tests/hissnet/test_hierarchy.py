import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seidkit.ontology import ROOT, Tree
from seidkit_hissnet.hierarchy import Hierarchy, meta_prototypes

TREES = st.lists(st.integers(0, 99), min_size=2, max_size=15).map(
    lambda picks: Tree({f"n{n}": f"n{pick % n}" if n and pick % 4 else ROOT for n, pick in enumerate(picks)})
)


def prototypes_of(tree):
    rng = np.random.default_rng(len(tree.labels))
    return {leaf: rng.normal(0, 0.4, 4).astype(np.float32) for leaf in tree.leaves()}


@given(tree=TREES)
def test_a_meta_prototype_is_the_mean_of_its_children(tree):
    found = meta_prototypes(tree, prototypes_of(tree), ROOT)
    assert set(found) == set(tree.labels)
    for label in set(tree.labels) - set(tree.leaves()):
        np.testing.assert_allclose(
            found[label], np.mean([found[child] for child in tree.children(label)], 0), atol=1e-6
        )


@given(tree=TREES, distance=st.sampled_from(["euclidean", "angular"]), alpha=st.sampled_from([-1, 0, 1]))
def test_the_probabilities_of_children_add_up_to_their_parents(tree, distance, alpha):
    found = Hierarchy(tree, prototypes_of(tree), ROOT, distance=distance, scale=3, alpha=alpha)(np.full(4, 0.5, "f"))
    for label in {ROOT, *tree.labels} - set(tree.leaves()):
        assert sum(found[child] for child in tree.children(label)) == pytest.approx(found.get(label, 1), abs=1e-5)


@pytest.mark.parametrize("distance", ["euclidean", "angular"])
def test_the_levels_softmaxes_are_those_of_equation_two(distance):
    tree, vector = Tree({"x": ROOT, "a": "x", "b": "x", "y": ROOT, "c": "y"}), np.full(4, 0.5, np.float32)
    nodes = meta_prototypes(tree, prototypes_of(tree), ROOT)

    def softmax(labels):
        centres = np.array([nodes[label] for label in labels])
        cosines = centres @ vector / np.linalg.norm(centres, axis=1)
        odds = np.exp(-3 * (np.square(vector - centres).sum(1) if distance == "euclidean" else 2 - 2 * cosines))
        return odds / odds.sum()

    expected = np.sqrt(softmax("abc") * softmax("xy")[[0, 0, 1]])
    found = Hierarchy(tree, prototypes_of(tree), ROOT, distance=distance, scale=3, alpha=0)(vector)
    assert [found[label] for label in "abc"] == pytest.approx(expected / expected.sum(), abs=1e-5)
