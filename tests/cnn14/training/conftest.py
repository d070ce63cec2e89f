import importlib.util

import pytest

collect_ignore_glob = [] if importlib.util.find_spec("torch") else ["test_*.py"]  # they need the `train` extra


@pytest.fixture(autouse=True)
def _cache_apart(monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")


@pytest.fixture
def lab(tmp_path, sample):
    """Two recordings of 12 s, the second 30 dB quieter, with Audacity labels beside them."""
    import soundfile

    (folder := tmp_path / "lab").mkdir()
    for name, gain in (("loud", 1), ("quiet", 0.03)):
        soundfile.write(folder / f"{name}.wav", gain * sample[:192_000], 16_000)
        (folder / f"{name}.txt").write_text("0.7\t2.3\tspeech\n4.0\t5.96\tchime\n7.8\t11.28\tmusic\n")
    return folder
