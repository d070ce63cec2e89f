"""Times seidkit beside its peers, in one run and on one thread.

    python benchmarks/speed.py [--yamnet FOLDER] [--minutes 10]

The audio is the sample recording at changing speeds and levels over noise, so that events keep coming. Rivals take
turns, and each figure is the median CPU time of its turns, in ms per second of audio.
"""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import librosa
import numpy as np
import soundfile
import soxr
from ai_edge_litert.interpreter import Interpreter

import seidkit
from seidkit.features import FeatureSpec, Filterbank, log_mel
from seidkit.runtime import open_session

ROOT = Path(__file__).parent.parent
RATE, PATCH, HOP = 16_000, 15_600, 7_680


def busy_audio(seconds):
    rng, sample = np.random.default_rng(0), soundfile.read(ROOT / "examples" / "sample.flac", dtype="float32")[0]
    plays = [soxr.resample(sample, rng.uniform(0.9, 1.1), 1) * rng.uniform(0.2, 1) for _ in range(seconds // 14 + 1)]
    return (np.concatenate(plays)[: seconds * RATE] + rng.normal(0, 1e-3, seconds * RATE)).astype(np.float32)


def read(path):
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    mono = samples[:, 0] if samples.shape[1] == 1 else samples @ np.full(2, 0.5, np.float32)
    return mono if rate == RATE else soxr.resample(mono, rate, RATE, "MQ")


class Yamnet:
    """Both released forms. The ONNX one gets seidkit's own front end, which is faster than YAMNet's."""

    def __init__(self, folder):
        self.interpreter = Interpreter(str(folder / "yamnet.tflite"), num_threads=1)
        self.interpreter.allocate_tensors()
        self.session, front = open_session(folder / "yamnet.onnx"), np.load(folder / "front_end.npz")
        self.filterbank = Filterbank(front["window"], 160, front["mel"].T, power=1, floor=front["offset"][0])

    def tflite(self, samples, hop=HOP):
        index = self.interpreter.get_input_details()[0]["index"]
        for start in range(0, len(samples) - PATCH + 1, hop):
            self.interpreter.set_tensor(index, samples[start : start + PATCH])
            self.interpreter.invoke()

    def onnx(self, samples):
        frames = self.filterbank(samples)
        patches = np.lib.stride_tricks.sliding_window_view(frames, (96, 64))[::48, 0]
        for first in range(0, len(patches), 8):
            self.session.run(["logits"], {"patches": patches[first : first + 8].copy()})


def networks(backend, frames):
    encoder, head = backend.encoder, backend.frame_head
    encoder_state, head_state = encoder.start(), head.start()
    for first in range(0, len(frames) - 16, 1600):
        maps, encoder_state = encoder.encode(frames[:-1][first : first + 1600], encoder_state)
        _, head_state = head.score(maps, head_state)


def live(detector, samples, rate):
    stream = detector.stream(sample_rate=rate)
    for chunk in samples.reshape(-1, rate // 50):
        stream.feed(chunk)


def race(title, seconds, turns=5, **rivals):
    """The first rival is ours."""
    times = {name: [] for name in rivals}
    for _ in range(turns + 1):
        for name, run in rivals.items():
            start = time.process_time()
            run()
            times[name].append((time.process_time() - start) / seconds * 1000)
    ours, *others = ((name, statistics.median(values[1:])) for name, values in times.items())
    peers = "; ".join(f"{name} {cost:.3f} ({cost / ours[1]:.1f}x)" for name, cost in others)
    print(f"{title:34}{ours[1]:7.3f}   {peers}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--yamnet", type=Path, default=ROOT.parent / "shared" / "yamnet")
    parser.add_argument("--minutes", type=int, default=10)
    options = parser.parse_args()
    seconds, yamnet, detector = options.minutes * 60, Yamnet(options.yamnet), seidkit.Detector()
    samples = busy_audio(seconds)
    minute, frames = samples[: 60 * RATE], log_mel(samples, detector.backend.encoder.features)
    wide = soxr.resample(minute, RATE, 48_000)
    with tempfile.TemporaryDirectory() as folder:
        long, stereo = Path(folder) / "long.wav", Path(folder) / "stereo.wav"
        soundfile.write(long, samples, RATE)
        soundfile.write(stereo, np.stack([wide, wide], axis=1), 48_000)
        for title, path, length in [
            (f"detect, {options.minutes} min WAV", long, seconds),
            ("detect, 48 kHz stereo WAV", stereo, 60),
        ]:
            race(
                title,
                length,
                ours=lambda path=path: detector.detect(path),
                yamnet_tflite=lambda path=path: yamnet.tflite(read(path)),
                yamnet_onnx=lambda path=path: yamnet.onnx(read(path)),
            )
    clips = minute.reshape(-1, RATE)
    race(
        "encoder and timing head",
        seconds,
        ours=lambda: networks(detector.backend, frames),
        yamnet_onnx=lambda: yamnet.onnx(samples),
    )
    race(
        "detect, one-second arrays",
        60,
        ours=lambda: [detector.detect(clip, RATE) for clip in clips],
        yamnet_tflite=lambda: [yamnet.tflite(np.pad(clip, (0, HOP))) for clip in clips],
    )
    race(
        "stream, 20 ms chunks at 48 kHz",
        60,
        ours=lambda: live(detector, wide, 48_000),
        yamnet_tflite_160ms=lambda: yamnet.tflite(soxr.resample(wide, 48_000, RATE, "MQ"), hop=2560),
    )
    race(
        "log-mel",
        seconds,
        ours=lambda: log_mel(samples, FeatureSpec()),
        librosa=lambda: np.log(
            librosa.feature.melspectrogram(y=samples, sr=RATE, n_fft=512, hop_length=160, n_mels=64) + 1e-9
        ),
    )


if __name__ == "__main__":
    main()
