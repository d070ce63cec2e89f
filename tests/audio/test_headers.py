import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seidkit.errors import AudioError

CONTAINERS = ["WAV", "RF64", "AIFF", "FLAC", "OGG"]


def with_data_size(data, size):
    at = data.index(b"data") + 4
    return data[:at] + size.to_bytes(4, "little") + data[at + 4 :]


@pytest.mark.parametrize("size", [0, 8000, 0x7FFFF000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF])
@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "FLOAT", "ULAW"])
def test_a_wav_whose_size_was_never_filled_in_is_read_whole(studio, sweep, size, subtype):
    data = studio.written(np.stack([sweep, sweep], axis=1), subtype=subtype)
    np.testing.assert_allclose(studio.heard(with_data_size(data, size)), studio.heard(data), atol=1e-6)


@pytest.mark.parametrize("trailer", [b"LIST" + (5000).to_bytes(4, "little") + b"x" * 5000, b"ID3" + b"x" * 5000, b"xy"])
@pytest.mark.parametrize("samples", [1000, 1001])
def test_metadata_after_the_samples_is_not_heard(studio, sweep, trailer, samples):
    data = studio.written(sweep[:samples], subtype="PCM_24")
    assert studio.error(studio.heard(data + trailer), sweep[:samples]) < 1e-6


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("share", [0.6, 0.99])
def test_a_truncated_file_is_an_error(studio, sweep, container, share):
    data = studio.written(sweep, container)
    with pytest.raises(AudioError, match="cut short"):
        studio.heard(data[: int(len(data) * share)])


@pytest.mark.parametrize("container", ["WAV", "AIFF", "FLAC"])
def test_joined_files_are_an_error_and_not_the_first_of_them(studio, sweep, container):
    with pytest.raises(AudioError, match="joined end to end"):
        studio.heard(studio.written(sweep, container) * 2)


@pytest.mark.parametrize("offset", [3900, -100], ids=["first page", "last page"])
def test_one_wrong_byte_at_either_end_of_an_ogg_is_an_error(studio, offset):
    data = bytearray(studio.written(studio.sweep(6), "OGG"))
    data[offset] ^= 1
    with pytest.raises(AudioError, match="damaged"):
        studio.heard(bytes(data))


def test_a_chain_of_ogg_streams_is_read_whole(studio, sweep):
    heard = studio.heard(studio.written(sweep, "OGG") + studio.written(sweep, "OGG"))
    assert len(heard) / 48_000 == pytest.approx(4, abs=0.03)


@pytest.mark.parametrize("container", [*CONTAINERS, "MP3"])
@given(changes=st.dictionaries(st.integers(0, 99), st.integers(0, 255), max_size=4), length=st.integers(0, 6000))
def test_a_mangled_header_gives_samples_or_an_audio_error(studio, sweep, container, changes, length):
    data = bytearray(studio.written(sweep[:1000], container))
    for offset, value in changes.items():
        data[offset] = value
    with contextlib.suppress(AudioError):
        assert np.isfinite(studio.heard(bytes(data[:length]))).all()
