import json
import shutil

import numpy as np
import pytest

import seidkit
from seidkit.errors import ModelError, PluginError
from seidkit_hissnet import MODEL


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(MODEL, tmp_path / "my model")


def test_a_model_folder_loads_by_path(folder, sample_path):
    assert seidkit.detect(sample_path, backend=str(folder)) == seidkit.detect(sample_path)


def test_a_newer_format_asks_for_an_upgrade(folder):
    (folder / "model.json").write_text(json.dumps({"format": 2, "anything": "else"}))
    with pytest.raises(ModelError, match=r"format 2 .* upgrade seidkit"):
        seidkit.Detector(folder)


@pytest.mark.parametrize("name", sorted(path.name for path in MODEL.iterdir() if path.suffix not in (".toml", ".csv")))
@pytest.mark.parametrize("damage", ["missing", "cut"])
def test_a_damaged_folder_is_named(folder, name, damage):
    (folder / name).write_bytes((folder / name).read_bytes()[:700]) if damage == "cut" else (folder / name).unlink()
    with pytest.raises(ModelError, match="my model"):
        seidkit.Detector(folder)


def test_pickled_arrays_are_refused_rather_than_run(folder):
    np.save(folder / "views.npy", np.array([{}], object), allow_pickle=True)
    with pytest.raises(ModelError, match="allow_pickle"):
        seidkit.Detector(folder)


def test_a_misspelt_backend_gets_a_suggestion():
    with pytest.raises(PluginError, match="did you mean 'hissnet'"):
        seidkit.Detector("hisnet")
