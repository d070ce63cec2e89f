from pathlib import Path

import pytest
import soundfile
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def shared():
    """The folder of test recordings and peers beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs ../shared")
    return folder


@pytest.fixture(scope="session")
def sample_path():
    """Speech at 0.7 s, a doorbell at 4.0 s, music at 7.8 s and a smoke alarm at 12.8 s."""
    return ROOT / "examples" / "sample.flac"


@pytest.fixture(scope="session")
def sample(sample_path):
    """The sample's 16 kHz samples, which no test can change."""
    samples = soundfile.read(sample_path, dtype="float32")[0]
    samples.flags.writeable = False
    return samples


@pytest.fixture(autouse=True)
def _private_store(tmp_path, monkeypatch):
    """No test reads or changes the store of the user who runs it."""
    monkeypatch.setenv("SEIDKIT_STORE", str(tmp_path / "default-store.db"))
