"""What lies between a sound and its recording: a room, ambience, a microphone, a codec and a gain."""

import functools

import attrs
import av
import numpy as np
import soxr
from numpy.random import Generator
from scipy import fft
from scipy.ndimage import uniform_filter1d
from scipy.signal import butter, lfilter

from seidkit.arrays import Floats
from seidkit.training.corpus import BACKGROUND, ROOM
from seidkit.training.sources import Sound, Sources
from seidkit.training.synthesis.chance import spread

_ROOM_S, _ECHO_S = 0.5, 0.7


def record(rng: Generator, sources: Sources, dry: Floats, *, snr_db: float, room_share: float) -> Floats:
    """Plays sounds that peak at about 1 through a random channel, `snr_db` above its ambience."""
    rate, count = sources.sample_rate, len(dry)
    size = fft.next_fast_len(count + int(_ROOM_S * rate), real=True)
    noisy = ambience(rng, sources, count) * np.float32(10 ** (-snr_db / 20))
    if rng.random() < room_share:
        room = _room(rng, sources)
        spectrum = fft.rfft(dry, size) * fft.rfft(room, size) + fft.rfft(noisy, size)
    else:
        spectrum = fft.rfft(dry + noisy, size)
    if rng.random() < 0.7:
        spectrum *= _microphone(rng, rate, len(spectrum))
    return np.asarray(fft.irfft(spectrum, size)[:count], np.float32)


def carried(rng: Generator, sound: Sound, rate: int) -> Sound:
    """The sound from some streets away: walls echo it, the air dulls it, and gusts make it swell and fade."""
    samples, delays_s = sound.samples.copy(), rng.uniform(0.02, _ECHO_S, rng.integers(2, 12))
    for delay, gain in zip(delays_s * rate, rng.uniform(0.2, 1) * np.exp(-3 * delays_s), strict=True):
        samples[int(delay) :] += sound.samples[: -int(delay)] * np.float32(gain * rng.uniform(-1, 1))
    samples = lfilter(*butter(rng.integers(1, 3), spread(rng, 0.04, 0.3) * rate, fs=rate), samples).astype(np.float32)
    samples *= _swell(rng, len(samples), rate * spread(rng, 0.1, 1), rng.uniform(0.1, 0.6))
    loudest = np.sqrt(uniform_filter1d(np.square(samples), rate // 20).max())
    return attrs.evolve(sound, samples=samples / (loudest + np.float32(1e-9)), possible=np.ones_like(sound.possible))


def compress(rng: Generator, samples: Floats, sample_rate: int) -> Floats:
    """Sends the samples through Opus at 10 to 40 kbit/s, so that a codec's marks say nothing of what sounded."""
    encoder, decoder = av.AudioCodecContext.create("libopus", "w"), av.AudioCodecContext.create("libopus", "r")
    encoder.sample_rate, encoder.layout, encoder.format = 16_000, "mono", "flt"
    encoder.bit_rate = round(10_000 * 4 ** rng.random())
    use = "voip" if rng.random() < 0.4 else "audio"
    encoder.options = {"application": use, "compression_level": "1", "frame_duration": "60"}
    level = 2 * np.abs(samples).max() + np.float32(1e-9)
    frame = av.AudioFrame.from_ndarray(samples[None] / level, "flt", "mono")
    frame.sample_rate = sample_rate
    # The header tells the decoder the delay to drop. The packets' side data would overrule it, at the wrong rate.
    packets = [av.Packet(bytes(packet)) for packet in encoder.encode(frame) + encoder.encode(None)]
    decoder.extradata = encoder.extradata
    decoded = np.concatenate([part.to_ndarray()[0] for packet in packets for part in decoder.decode(packet)])
    restored = decoded.astype(np.float32) * (level / 32768)  # The decoder gives 16-bit integers.
    return np.resize(soxr.resample(restored, decoder.sample_rate, sample_rate, "MQ"), len(samples))


def levelled(rng: Generator, samples: Floats, sample_rate: int) -> Floats:
    """A recorder's automatic gain: it turns down at once for what is loud, and slowly up again."""
    tick = sample_rate // 200
    db = 20 * np.log10(np.maximum.reduceat(np.abs(samples), np.arange(0, len(samples), tick)) + 1e-9)
    fall = spread(rng, 4, 120) / 200 * np.arange(len(db))
    held = np.maximum.accumulate(db + fall) - fall
    cut = (held - db.max() + rng.uniform(10, 35)).clip(0) * rng.uniform(0.4, 0.9)
    gains = np.interp(np.arange(len(samples)) / tick, np.arange(len(db)), 10 ** (-cut / 20))
    return np.asarray(samples * gains, np.float32)


def digitise(rng: Generator, samples: Floats) -> Floats:
    """Sets the peak anywhere from 60 dB below full scale to clipping, and sometimes rounds to 16 bits."""
    peak_db = rng.uniform(-60, -25) if rng.random() < 0.4 else rng.uniform(-25, 2)
    scaled = (samples * np.float32(10 ** (peak_db / 20) / (np.abs(samples).max() + 1e-9))).clip(-1, 1)
    return np.round(scaled * 32768) / np.float32(32768) if rng.random() < 0.5 else scaled


def ambience(rng: Generator, sources: Sources, count: int) -> Floats:
    """Recorded ambience or coloured noise, at an amplitude of 1."""
    if BACKGROUND in sources.pools and rng.random() < 0.7:
        clip = sources.pools[BACKGROUND].draw(rng)
        samples = sources.waves.read(clip, int(rng.integers(max(1, sources.waves.length(clip) - count))), count)
    else:
        noise = _noise(int(rng.integers(24)), sources.sample_rate)
        samples = noise[rng.integers(len(noise) // 2) :]
    samples = np.resize(samples, count)
    return samples / np.float32(samples.std() + 1e-6)


def handling(rng: Generator, count: int, rate: int) -> Floats:
    """What clothes, breath and draughts do to a microphone: a rumble that comes and goes, at an amplitude of 1."""
    swell = _swell(rng, count, rate * spread(rng, 0.02, 1.2), rng.uniform(0.4, 1.4))
    noise = rng.standard_normal(count, np.float32)
    if rng.random() < 0.4:
        noise *= noise * noise * (rng.random(count, np.float32) < spread(rng, 0.002, 0.1))  # It crackles.
    rumble = lfilter(*butter(rng.integers(1, 3), spread(rng, 25, 350), fs=rate), noise * swell).astype(np.float32)
    return np.asarray(rumble / (rumble.std() + 1e-9), np.float32)


def _swell(rng: Generator, count: int, spacing: float, depth: float) -> Floats:
    """Gains that wander around 1, with a new aim every `spacing` samples."""
    knots = np.arange(0, count + spacing, spacing)
    logs = np.interp(np.arange(0, count, 16), knots, rng.normal(0, depth, len(knots)))
    return np.asarray(np.exp(logs, dtype=np.float32).repeat(16)[:count])


@functools.cache
def _noise(seed: int, rate: int) -> Floats:
    """Twenty seconds of noise between white and brown; a third of them carry mains hum."""
    rng, hz = np.random.default_rng(seed), fft.rfftfreq(20 * rate, 1 / rate)
    spectrum = fft.rfft(rng.standard_normal(20 * rate)) * (hz + rng.uniform(20, 200)) ** -rng.uniform(0, 1.1)
    if seed % 3 == 0:
        spectrum[20 * rng.choice([50, 60]) * np.arange(1, 9)] *= rng.uniform(0, 100, 8)
    return np.asarray(fft.irfft(spectrum), np.float32)


def _room(rng: Generator, sources: Sources) -> Floats:
    """A measured or drawn impulse response of unit energy, with the direct sound first and at a random strength."""
    rate = sources.sample_rate
    count = int(_ROOM_S * rate)
    if ROOM in sources.pools and rng.random() < 0.7:
        response = sources.waves.read(sources.pools[ROOM].draw(rng))
        response = response[max(0, np.argmax(np.abs(response) >= np.abs(response).max() / 2) - 4) :][:count]
    else:
        decay = np.exp(np.arange(count, dtype=np.float32) * np.float32(-6.9 / rate / rng.uniform(0.15, 0.9)))
        response = rng.standard_normal(count, np.float32) * decay
        response[0] = np.linalg.norm(response) * rng.uniform(0.3, 1.5)
    response[rate // 400 :] *= rng.uniform(0.1, 1.5)
    return response / np.float32(np.linalg.norm(response) + 1e-9)


def _microphone(rng: Generator, rate: int, bins: int) -> Floats:
    """Gains by frequency: a few dB of ripple, and sometimes no bass, or only the telephone band."""
    hz = np.linspace(0, rate / 2, 513)
    octaves = np.log2(hz + 40)
    db = np.interp(octaves, np.linspace(octaves[0], octaves[-1], 10), rng.normal(0, rng.uniform(1, 4.5), 10))
    if rng.random() < 0.3:
        db -= rng.uniform(6, 24) * (np.log2(rng.uniform(80, 450) + 40) - octaves).clip(0)
    if rng.random() < 0.22:
        edge = rng.uniform(3400, 3900) if rng.random() < 0.55 else rng.uniform(4000, 7600)
        db -= ((hz - edge) * rng.uniform(0.05, 0.4)).clip(0, 120)
    return np.asarray(np.interp(np.linspace(0, rate / 2, bins), hz, 10 ** (db / 20)), np.float32)
