"""A model that scores one window of audio, and the TOML file that describes it."""

import re
import tomllib
from pathlib import Path
from typing import Literal

import attrs
import numpy as np

from seidkit.errors import ModelError
from seidkit.features import FeatureSpec
from seidkit.records import build
from seidkit.runtime import open_session


@attrs.frozen(kw_only=True)
class Description:
    file: Path
    classes: Path  # a text file with a name on each line
    scores: str  # the names of two outputs
    embedding: str
    window: int  # in frames, or in samples for a model without features
    activation: Literal["sigmoid", "softmax", "none"] = "sigmoid"
    features: FeatureSpec | None = None
    bands_first: bool = False
    sample_rate: int = 16_000  # of a model without features
    hop_frames: int = attrs.field(default=16, validator=attrs.validators.ge(1))
    radius: float = 0.5
    parents: dict[str, str] = attrs.Factory(dict)


class Model:
    def __init__(self, path):
        try:
            self.about = build(Description, tomllib.loads(path.read_text("utf-8")), folder=path.parent)
            names = self.about.classes.read_text("utf-8").strip().splitlines()
        except (OSError, ValueError) as error:
            raise ModelError(f"{path}: {error}") from error
        self.labels = [re.sub(r"\W+", "_", name.lower()).strip("_") for name in names]
        self.session = open_session(self.about.file)
        self.input = self.session.get_inputs()[0]

    def __call__(self, window):
        """Returns the window's scores from 0 to 1, and its embedding."""
        x = window.T if self.about.bands_first else window
        x = np.array(x, ndmin=len(self.input.shape))
        scores, embedding = self.session.run([self.about.scores, self.about.embedding], {self.input.name: x})
        scores = scores.reshape(len(self.labels))
        if self.about.activation != "none":
            rivals = np.logaddexp(0, scores) if self.about.activation == "sigmoid" else np.logaddexp.reduce(scores)
            scores = np.exp(scores - rivals)
        return {"scores": scores, "embedding": embedding.ravel()}
