"""Resemblyzer's voice encoder as a teacher. It has heard each speaker on many microphones, which the corpus lacks."""

import importlib.util
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from seidkit.arrays import Floats
from seidkit.errors import TrainingError
from seidkit.features import FeatureSpec, log_mel

_FEATURES = FeatureSpec(window=400, bands=40, floor=1e-12)
_WINDOW_FRAMES = 160
_LEVEL = 10 ** (-28 / 20)


class VoiceTeacher(nn.Module):
    """Reads the weights from the installed `resemblyzer` package, without importing it."""

    def __init__(self) -> None:
        super().__init__()
        package = importlib.util.find_spec("resemblyzer")
        if package is None or package.origin is None:
            raise TrainingError("the recipe distils from Resemblyzer; run `pip install --no-deps resemblyzer`")
        self.lstm, self.linear = nn.LSTM(40, 256, 3, batch_first=True), nn.Linear(256, 256)
        saved = torch.load(Path(package.origin).with_name("pretrained.pt"), map_location="cpu", weights_only=True)
        self.load_state_dict({name: saved["model_state"][name] for name in self.state_dict()})

    @torch.no_grad()
    def forward(self, recordings: Sequence[Floats]) -> Floats:
        """Returns a vector for each 16 kHz recording: the mean over its windows of 1.6 s."""
        windows = [_windows(samples) for samples in recordings]
        _, (hidden, _) = self.lstm(torch.from_numpy(np.concatenate(windows)))
        vectors = nn.functional.normalize(self.linear(hidden[-1]).relu())
        return np.array([part.mean(0).numpy() for part in vectors.split(list(map(len, windows)))])


def _windows(samples: Floats) -> Floats:
    """A short recording is repeated to fill its window."""
    energies = np.exp(log_mel(samples * np.float32(_LEVEL / (samples.std() + 1e-9)), _FEATURES))
    return np.resize(energies, (max(1, round(len(energies) / _WINDOW_FRAMES)), _WINDOW_FRAMES, _FEATURES.bands))
