"""Opens a path or a file object, and picks its decoder by content: a suffix may be missing or wrong."""

import io
import os
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from seidkit.audio import libsndfile
from seidkit.audio.decoded import Decoded
from seidkit.audio.finding import audio_under
from seidkit.audio.headers import is_wave, suits_libsndfile
from seidkit.errors import AudioError


def decode_path(path: str | os.PathLike[str], name: str, stack: ExitStack) -> Decoded:
    """Opens the file until `stack` closes. No decoder sees the path, so none can take it for a URL."""
    if Path(path).is_dir():
        if any(audio_under(Path(path))):
            os.listdir(path)  # noqa: PTH208 (raises the cause if the folder cannot be listed)
            raise AudioError(f"{name} is a folder; find_audio lists the files in it")
        raise AudioError(f"{name} is a folder that holds no audio files")
    return decode_file(stack.enter_context(io.FileIO(path)), name, stack)


def decode_file(file: IO[bytes], name: str, stack: ExitStack) -> Decoded:
    """Reads a file object from its start, and leaves it open."""
    if not isinstance(file.read(0), bytes):
        raise AudioError(f"{name} is open as text; open it with mode 'rb'")
    if not (hasattr(file, "seekable") and file.seekable()):
        file = _spooled(file, stack)
    suits = suits_libsndfile(file, name)
    decoded = libsndfile.decode(file, name, stack) if suits else None
    return decoded or _decode_with_ffmpeg(file, name, stack, past_declared_size=not suits and is_wave(file))


def _spooled(pipe: IO[bytes], stack: ExitStack) -> IO[bytes]:
    """Copies a pipe to disk, because many formats cannot be read, or checked, without seeking."""
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(pipe, copy)
    return copy


def _decode_with_ffmpeg(file: IO[bytes], name: str, stack: ExitStack, *, past_declared_size: bool) -> Decoded:
    try:
        from seidkit.audio import ffmpeg
    except ImportError as error:
        raise AudioError(
            f"{name} is not plain WAV, AIFF, FLAC or Ogg, and other files need the av package: pip install av"
        ) from error
    return ffmpeg.decode(file, name, stack, past_declared_size=past_declared_size)
