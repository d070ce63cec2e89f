import os
from pathlib import Path

import pytest

import seidkit
from seidkit.testing import BackendContract

MODELS = sorted(path.stem for path in Path(os.environ["SEIDKIT_ONNX_MODELS"]).glob("*.toml"))


class TestContract(BackendContract):
    examples = 3

    @pytest.fixture(params=MODELS)
    def backend(self, request):
        return seidkit.Detector(request.param).backend
