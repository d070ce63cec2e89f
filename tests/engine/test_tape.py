import weakref

import numpy as np
import pytest
from hums import BACKEND, HOP, RATE, chunks, hum, tune

from seidkit.engine.tape import Tape, spectrum_bins

HZ = np.linspace(0, RATE / 2, spectrum_bins(BACKEND))


def taped(blocks):
    tape = Tape(BACKEND)
    for block in blocks:
        tape.extend(block)
    return tape


@pytest.mark.parametrize(("weights", "hz"), [([1] * 25 + [0] * 25, 650), ([0] * 25 + [1] * 25, 675), ([1], 650)])
def test_a_spectrum_is_that_of_the_weighted_rows(weights, hz):
    spectrum = taped([tune((650, 1), (675, 1))]).spectrum(25, np.array(weights, np.float32))
    assert HZ[spectrum[0].argmax()] == hz


@pytest.mark.parametrize(("first", "rows"), [(0, 1), (3, 20), (40, 48)])
def test_a_spectrum_depends_neither_on_the_blocks_nor_on_what_follows_or_is_forgotten(first, rows):
    samples, weights = np.random.default_rng(0).normal(size=2 * RATE).astype(np.float32), np.ones(rows, np.float32)
    live = taped(chunks(samples[: (first + rows) * HOP], 37))
    live.forget_rows(first)
    assert np.array_equal(live.spectrum(first, weights), taped([samples]).spectrum(first, weights))


def test_forgotten_blocks_are_let_go():
    blocks = [hum(650, 1) for _ in range(4)]
    tape, references = taped(blocks), list(map(weakref.ref, blocks))
    blocks.clear()
    tape.forget_rows(3 * RATE // HOP)
    assert [reference() is None for reference in references] == [True, True, False, False]
