"""Slides the model over a stream."""

import hashlib
import math

import numpy as np

from seidkit.encoder import MapSpec
from seidkit.errors import ModelError
from seidkit.features import FeatureSpec
from seidkit.windowed import WindowedEncoder


class Blocks:
    """The front end of a model that takes the waveform: each frame is the next few samples, as they are."""

    def __init__(self, size):
        self.size, self.waiting = size, np.empty(0, np.float32)

    def feed(self, samples):
        joined = np.concatenate((self.waiting, samples))
        whole, self.waiting = np.split(joined, [len(joined) - len(joined) % self.size])
        return whole.reshape(-1, self.size)


class SlidingModel(WindowedEncoder):
    """Its two maps have a row for each hop: the scores and the embedding of the window around that hop."""

    def __init__(self, model):
        self.model, about = model, model.about
        features = about.features or block_features(about.sample_rate)
        window_frames = about.window / (1 if about.features else features.hop)
        margin = about.hop_frames * math.ceil((window_frames / about.hop_frames - 1) / 2)
        try:
            trial = self.run(np.zeros((about.hop_frames + 2 * margin, features.bands), np.float32))
        except Exception as error:  # onnxruntime's errors share no other base
            raise ModelError(f"{about.file} does not fit its description: {error}") from error
        super().__init__(
            self.run,
            id=hashlib.sha256(about.file.read_bytes() + repr((features, about.window)).encode()).hexdigest(),
            features=features,
            maps={name: MapSpec(about.hop_frames, rows.shape[1]) for name, rows in trial.items()},
            kept_frames=about.hop_frames,
            margin_frames=margin,
        )

    def front_end(self):
        return super().front_end() if self.model.about.features else Blocks(self.features.hop)

    def run(self, frames):
        """Margins are whole hops, so the model's window is the middle of the frames. Only the middle row is kept."""
        about = self.model.about
        x = frames if about.features else frames.ravel()
        outputs = self.model(x[(len(x) - about.window) // 2 :][: about.window])
        return {name: np.tile(row, (len(frames) // about.hop_frames, 1)) for name, row in outputs.items()}


def block_features(sample_rate):
    """Frames of 10 ms. Silence is the logarithm of the floor, so a floor of 1 makes it 0."""
    size = sample_rate // 100
    return FeatureSpec(sample_rate=sample_rate, window=size, hop=size, bands=size, floor=1)
