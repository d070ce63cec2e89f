import importlib.util

import numpy as np
import pytest
import soundfile
import soxr

RATE = 16_000
collect_ignore_glob = [] if importlib.util.find_spec("torch") else ["test_*.py"]  # they need the `train` extra


@pytest.fixture(autouse=True)
def _own_cache(monkeypatch, tmp_path_factory):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path_factory.getbasetemp() / "cache")


@pytest.fixture(scope="session")
def corpus(tmp_path_factory, sample):
    """A folder for each of two invented machines, and a manifest of four voices made from the sample's."""
    folder, rng, time = tmp_path_factory.mktemp("corpus"), np.random.default_rng(0), np.arange(RATE) / RATE
    sounds = {
        "whirr": lambda: np.sin(2 * np.pi * rng.uniform(280, 320) * time + 20 * np.sin(2 * np.pi * 9 * time)),
        "rattle": lambda: rng.normal(0, 0.3, RATE) * (np.sin(2 * np.pi * rng.uniform(14, 18) * time) > 0),
    }
    for label, make in sounds.items():
        (folder / "sounds" / label).mkdir(parents=True)
        for number in range(10):
            soundfile.write(folder / "sounds" / label / f"{number}.wav", np.pad(0.3 * make(), RATE // 2), RATE)
    rows = ["path,label,speaker,start,end"]
    for number, speed in enumerate((0.7, 0.85, 1, 1.2)):
        soundfile.write(folder / f"{number}.flac", soxr.resample(np.tile(sample[9600:38_400], 3), speed, 1), RATE)
        rows += [f"{number}.flac,speech,voice{number},0,2", f"{number}.flac,speech,voice{number},2,"]
    (folder / "voices.csv").write_text("\n".join(rows))
    return folder
