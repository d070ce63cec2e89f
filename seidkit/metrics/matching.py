"""One-to-one matching of references and estimates, given the pairs that are allowed.

Several matchings can be the largest, and the one chosen decides which events are left to count as substitutions.
Ties are therefore broken in sed_eval's order: events as they are listed, then Hopcroft and Karp's shortest paths.
"""

import numpy as np

from seidkit.arrays import Ints
from seidkit.kernel import kernel

_NONE = -1


class Matching:
    """`of_reference` and `of_estimate` give each event's partner, or -1."""

    def __init__(self, references: int, estimates: int) -> None:
        self.of_reference = np.full(references, _NONE, dtype=np.int64)
        self.of_estimate = np.full(estimates, _NONE, dtype=np.int64)

    def take_free(self, reference: Ints, estimate: Ints) -> int:
        """Goes through the pairs in order, takes each whose events are both free, and returns how many it took."""
        return _take_free(reference, estimate, self.of_reference, self.of_estimate)

    def take_most(self, reference: Ints, estimate: Ints) -> None:
        """Takes as many as possible of the pairs, which are sorted by reference and then by estimate."""
        first_pair = np.full(len(self.of_estimate), len(estimate))
        np.minimum.at(first_pair, estimate, np.arange(len(estimate)))
        order = np.argsort(first_pair[estimate], kind="stable")
        reference, estimate = reference[order], estimate[order]
        self.take_free(reference, estimate)
        heads = np.flatnonzero(np.diff(estimate, prepend=_NONE))
        first_pair[estimate[heads]] = heads
        while self._grow(reference, estimate, estimate[heads], first_pair):
            pass

    def _grow(self, reference: Ints, estimate: Ints, candidates: Ints, first_pair: Ints) -> bool:
        """One phase: finds the shortest paths from free estimates to free references, and flips disjoint ones."""
        free = candidates[self.of_estimate[candidates] == _NONE]
        queue = np.concatenate([free, np.empty_like(self.of_estimate)])
        first_way, last_way, depth, goals = np.full((4, len(self.of_reference)), _NONE)
        next_way = np.full(len(reference), _NONE)
        ways = first_way, last_way, next_way
        found = _search(reference, estimate, first_pair, self.of_reference, queue, len(free), depth, *ways, goals)
        unused, trail = np.ones_like(self.of_estimate), np.empty_like(self.of_estimate)
        _flip(
            reference, estimate, self.of_reference, self.of_estimate, goals[:found], first_way, next_way, unused, trail
        )
        return found > 0


@kernel
def _take_free(reference: Ints, estimate: Ints, of_reference: Ints, of_estimate: Ints) -> int:
    taken = 0
    for pair in range(len(reference)):
        if of_reference[reference[pair]] == _NONE and of_estimate[estimate[pair]] == _NONE:
            of_reference[reference[pair]], of_estimate[estimate[pair]] = estimate[pair], reference[pair]
            taken += 1
    return taken


@kernel
def _search(
    reference: Ints,
    estimate: Ints,
    first_pair: Ints,
    of_reference: Ints,
    queue: Ints,
    queued: int,
    depth: Ints,
    first_way: Ints,
    last_way: Ints,
    next_way: Ints,
    goals: Ints,
) -> int:
    """Spreads layer by layer from the queued estimates until it meets free references, the `goals`, and counts them.

    Each reference gets a linked list of its ways: the pairs that reach it from the layer before.
    """
    found = done = layer = 0
    while done < queued and not found:
        layer, begin, done = layer + 1, done, queued
        for source in queue[begin:done]:
            pair = first_pair[source]
            while pair < len(estimate) and estimate[pair] == source:
                target = reference[pair]
                if depth[target] == layer:
                    next_way[last_way[target]] = last_way[target] = pair
                elif depth[target] == _NONE:
                    depth[target], first_way[target], last_way[target] = layer, pair, pair
                    if of_reference[target] == _NONE:
                        goals[found], found = target, found + 1
                    else:
                        queue[queued], queued = of_reference[target], queued + 1
                pair += 1
    return found


@kernel
def _flip(
    reference: Ints,
    estimate: Ints,
    of_reference: Ints,
    of_estimate: Ints,
    goals: Ints,
    first_way: Ints,
    next_way: Ints,
    unused: Ints,
    trail: Ints,
) -> None:
    """Walks back from each goal, through each estimate once at most, and takes the pairs of a complete trail."""
    for goal in goals:
        top, trail[0] = 0, first_way[goal]
        while top >= 0:
            pair = trail[top]
            if pair == _NONE:
                top -= 1
            elif not unused[estimate[pair]]:
                trail[top] = next_way[pair]
            else:
                unused[estimate[pair]] = 0
                if of_estimate[estimate[pair]] == _NONE:
                    break
                top += 1
                trail[top] = first_way[of_estimate[estimate[pair]]]
        for pair in trail[: top + 1]:
            of_reference[reference[pair]], of_estimate[estimate[pair]] = estimate[pair], reference[pair]
