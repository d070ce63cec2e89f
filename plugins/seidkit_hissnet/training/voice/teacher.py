"""Resemblyzer's voice encoder as a teacher. It has heard each speaker on many microphones, which the corpus lacks."""

import importlib.util
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import nnls
from torch import nn

from seidkit.arrays import Floats
from seidkit.errors import TrainingError
from seidkit.features import FeatureSpec
from seidkit.training.muon import fastest_type
from seidkit_hissnet.training.options import FEATURES
from seidkit_hissnet.training.voice.network import TAUGHT_SIZE

_BANDS = 40
_LEVEL = 0.6
"""The energy of a frame in all its bands, at about the level at which it was trained."""


class VoiceTeacher(nn.Module):
    """Reads the weights from the installed `resemblyzer` package, without importing it."""

    def __init__(self) -> None:
        super().__init__()
        package = importlib.util.find_spec("resemblyzer")
        if package is None or package.origin is None:
            raise TrainingError("the recipe distils from Resemblyzer; run `pip install --no-deps resemblyzer`")
        self.lstm, self.linear = nn.LSTM(_BANDS, 256, 3, batch_first=True), nn.Linear(256, TAUGHT_SIZE)
        saved = torch.load(Path(package.origin).with_name("pretrained.pt"), map_location="cpu", weights_only=True)
        self.load_state_dict({name: saved["model_state"][name] for name in self.state_dict()})
        theirs = FeatureSpec(fft=FEATURES.fft, bands=_BANDS).filters()
        self._regrouping = np.array([nnls(FEATURES.filters().T, band)[0] for band in theirs], np.float32).T

    @torch.no_grad()
    def forward(self, frames: Floats) -> Floats:
        """Returns a unit vector for each of (pieces, frames, bands). Its own wider bands are made up of ours."""
        energies = np.exp(frames) @ self._regrouping
        heard = torch.from_numpy(energies * (_LEVEL / energies.sum(2, keepdims=True).mean(1, keepdims=True)))
        kind = fastest_type(heard)
        _, (hidden, _) = self.lstm.to(kind)(heard.to(kind))
        return nn.functional.normalize(self.linear(hidden[-1].float()).relu()).numpy()
