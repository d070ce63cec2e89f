import math

import torch

from seidkit.training.streaming import link
from seidkit_hissnet.training.alterations import recoloured, warped
from seidkit_hissnet.training.learner import peak_loss, twin_loss
from seidkit_hissnet.training.mobilenet import InvertedResidual
from seidkit_hissnet.training.options import FEATURES


def loss(*high_rows):
    logits, targets = torch.full((1, 200, 1), -12.0), torch.zeros(1, 200, 1)
    targets[0, 50:100] = 1
    for row in high_rows:
        logits[0, row : row + 3] = 12
    return peak_loss(logits, targets, torch.ones_like(targets)).item()


def test_one_moment_finds_a_sound_and_one_far_from_it_is_a_false_event():
    assert loss(60) < 0.01
    assert loss(60, 105) < 0.01
    assert loss() > 10
    assert loss(60, 150) > 10


def test_a_twin_is_judged_at_its_own_time_and_only_the_twin_learns():
    logits = torch.full((3, 100, 1), -6.0)
    logits[0, 40:60] = logits[2, 35:55] = 6
    assert twin_loss(logits, torch.tensor([5])).item() < 1e-5
    (wrong := twin_loss(logits.requires_grad_(), torch.tensor([0]))).backward()
    assert wrong.item() > 0.1
    assert logits.grad.abs().sum((1, 2)).bool().tolist() == [False, False, True]


def test_linked_chunks_are_recoloured_alike_and_silence_stays_silent():
    frames = torch.zeros(3, 2, FEATURES.bands)
    frames[:, 1] = math.log(FEATURES.floor)
    first, linked, other = recoloured(frames, torch.tensor([0.0, 1, 0]))
    assert torch.equal(first, linked)
    assert not torch.equal(first[0], other[0])
    assert torch.equal(other[1], frames[2, 1])


def test_linked_chunks_are_warped_alike_and_an_even_spectrum_stays_even():
    torch.manual_seed(0)
    frames = torch.stack([torch.arange(FEATURES.bands), torch.ones(FEATURES.bands)]).expand(40, 2, -1)
    moved = warped(frames, torch.tensor([0.0, 1] * 20), 1)
    assert torch.equal(moved[::2], moved[1::2])
    assert 0.2 < (moved - frames)[:, 0].abs().amax(1).gt(0.1).float().mean() < 0.9
    torch.testing.assert_close(moved[:, 1], frames[:, 1])


def test_linked_chunks_skip_a_block_together_and_only_while_it_learns():
    torch.manual_seed(0)
    block, x = InvertedResidual(4, 8, 4, (1, 1)), torch.randn(40, 4, 6, 4)
    block.skipping = 0.5
    with link(block, torch.tensor([0.0, 1] * 20)):
        learning, settled = ((block.train(mode)(x) == x).flatten(1).all(1) for mode in (True, False))
    assert torch.equal(learning[::2], learning[1::2])
    assert 8 < learning.sum() < 32
    assert not settled.any()
