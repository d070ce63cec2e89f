"""A Stockham FFT over sixteen signals at once, one in each vector lane.

A signal of n complex values is an array of shape (2n, 16), real and imaginary rows alternating. `turns[k]` holds the
real and imaginary part of exp(-2 pi i k / 2n).
"""

from typing import Any

from seidkit.arrays import Floats
from seidkit.features.lanes import load, spread, store
from seidkit.kernel import kernel


@kernel
def turned(real: Any, imaginary: Any, cosine: float, sine: float) -> tuple[Any, Any]:
    """Multiplies by a complex number that is the same in every lane."""
    c, s = spread(cosine), spread(sine)
    return real * c - imaginary * s, real * s + imaginary * c


@kernel
def _radix_four(source: Floats, target: Floats, turns: Floats, length: int, stride: int) -> None:
    apart = length // 4 * stride * 2
    for p in range(length // 4):
        k = 2 * p * stride
        c1, s1, c2, s2 = turns[k, 0], turns[k, 1], turns[2 * k, 0], turns[2 * k, 1]
        c3, s3 = turns[3 * k, 0], turns[3 * k, 1]
        for q in range(stride):
            i, o = k + 2 * q, 4 * k + 2 * q
            ar, ai, br, bi = load(source, i), load(source, i + 1), load(source, i + apart), load(source, i + apart + 1)
            cr, ci = load(source, i + 2 * apart), load(source, i + 2 * apart + 1)
            dr, di = load(source, i + 3 * apart), load(source, i + 3 * apart + 1)
            er, ei, fr, fi, gr, gi, hr, hi = ar + cr, ai + ci, ar - cr, ai - ci, br + dr, bi + di, br - dr, bi - di
            store(target, o, er + gr)
            store(target, o + 1, ei + gi)
            real, imaginary = turned(fr + hi, fi - hr, c1, s1)
            store(target, o + 2 * stride, real)
            store(target, o + 2 * stride + 1, imaginary)
            real, imaginary = turned(er - gr, ei - gi, c2, s2)
            store(target, o + 4 * stride, real)
            store(target, o + 4 * stride + 1, imaginary)
            real, imaginary = turned(fr - hi, fi + hr, c3, s3)
            store(target, o + 6 * stride, real)
            store(target, o + 6 * stride + 1, imaginary)


@kernel
def _any_radix(source: Floats, target: Floats, turns: Floats, length: int, stride: int, radix: int) -> None:
    count = length // radix
    for p in range(count):
        for out in range(radix):
            for q in range(stride):
                real, imaginary = spread(0.0), spread(0.0)
                for term in range(radix):
                    i, k = 2 * (q + stride * (p + count * term)), 2 * stride * (out * (p + count * term) % length)
                    x, y = turned(load(source, i), load(source, i + 1), turns[k, 0], turns[k, 1])
                    real, imaginary = real + x, imaginary + y
                store(target, 2 * (q + stride * (radix * p + out)), real)
                store(target, 2 * (q + stride * (radix * p + out)) + 1, imaginary)


@kernel
def transform(signal: Floats, spare: Floats, turns: Floats) -> Floats:
    """Returns the spectrum, in `signal` or in `spare`; both are overwritten."""
    length = len(signal) // 2
    while length > 1:
        stride, radix = len(signal) // 2 // length, 4
        if length % radix == 0:
            _radix_four(signal, spare, turns, length, stride)
        else:
            radix = 2
            while length % radix:
                radix += 1
            _any_radix(signal, spare, turns, length, stride, radix)
        signal, spare, length = spare, signal, length // radix
    return signal
