"""Compares what a file's headers declare with what it holds.

Decoders forgive a wrong length without a word: they stop at the header's end or the file's, whichever comes first.
"""

import os
import re
import struct
from collections.abc import Iterator
from typing import IO, Literal

from seidkit.errors import AudioError

TAGS = (b"ID3", b"TAG", b"APETAGEX", b"LYRICS")
"""How the metadata begins that taggers append to a file of any format."""

_PLAYLISTS = (b"#EXTM3U", b"ffconcat", b"[playlist]")
_MAX_CHUNKS = 1_000
_MAX_PADDING_BYTES = 1_024

# A writer that cannot seek back leaves a size near 2 or 4 GB. These are the lowest seen: SoX's, for AIFF and WAV.
_PLACEHOLDERS = (range(0x7E00_0000, 0x8000_1000), range(0xFFFF_0000, 1 << 32))


def suits_libsndfile(file: IO[bytes], name: str) -> bool:
    """Whether the content is of a kind that libsndfile reads to its end. Raises if it is plainly not whole."""
    head = _read_at(file, 0, 16)
    if not head:
        raise AudioError(f"{name} is empty")
    if head.startswith(_PLAYLISTS):
        raise AudioError(f"{name} is a playlist, and those are not followed; name the audio files themselves")
    if head[8:12] in (b"WAVE", b"AIFF", b"AIFC"):
        return _size_covers_samples(file, head, name)
    if head.startswith(b"OggS"):
        return _count_ogg_streams(file, name) == 1
    return head.startswith(b"fLaC")


def mp3_frames(file: IO[bytes]) -> int:
    """The number of frames in an MP3's Xing or Info header, or 0 without one."""
    head, start = _read_at(file, 0, 10), 0
    if head.startswith(b"ID3"):
        start = 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:])))
    header = re.search(rb"(?:Xing|Info)\0\0\0[\1\3\5\7\11\13\15\17](.{4})", _read_at(file, start, 64), re.DOTALL)
    return int.from_bytes(header[1]) if header else 0


def _size_covers_samples(file: IO[bytes], head: bytes, name: str) -> bool:
    start, declared = _find_samples(file, head, name)
    held = file.seek(0, os.SEEK_END) - start
    if any(declared in sizes for sizes in _PLACEHOLDERS) and declared != held:
        return held < declared or _only_metadata_from(file, start + declared, name)
    if held < declared - 1:  # some writers count a padding byte that they never write
        raise AudioError(f"{name} is cut short: it holds {held} of the {declared} bytes of samples it declares")
    if declared and held - declared <= _MAX_PADDING_BYTES:
        return True
    return held == declared or _only_metadata_from(file, start + declared, name)


def _find_samples(file: IO[bytes], head: bytes, name: str) -> tuple[int, int]:
    """Returns the offset and declared size of the chunk of samples in a WAV or AIFF file."""
    long_size = None
    for tag, start, size in _chunks(file, "big" if head.startswith((b"RIFX", b"FORM")) else "little"):
        if tag == b"ds64":  # RF64 keeps its sizes here
            long_size = int.from_bytes(_read_at(file, start + 8, 8), "little")
        elif tag in (b"data", b"SSND"):
            return start, size if long_size is None else long_size
    raise AudioError(f"{name} is damaged or cut short: its header leads to no samples")


def _chunks(file: IO[bytes], order: Literal["big", "little"]) -> Iterator[tuple[bytes, int, int]]:
    offset = 12
    for _ in range(_MAX_CHUNKS):
        if len(header := _read_at(file, offset, 8)) < 8:
            return
        size = int.from_bytes(header[4:], order)
        yield header[:4], offset + 8, size
        offset += 8 + size + size % 2


def _only_metadata_from(file: IO[bytes], offset: int, name: str) -> bool:
    """Tells another chunk or a tag from the samples of a recorder that died before it updated the header."""
    room = file.seek(0, os.SEEK_END) - offset
    after = _read_at(file, offset, 9).removeprefix(b"\0")
    if after.startswith((b"RIFF", b"FORM")):
        raise AudioError(f"{name} is several files joined end to end; join their samples with an audio editor")
    size = min(int.from_bytes(after[4:8], "little"), int.from_bytes(after[4:8], "big"))
    return after.startswith(TAGS) or (re.match(rb"[\w ]{4}", after) is not None and size <= room)


def _count_ogg_streams(file: IO[bytes], name: str) -> int:
    """Walks the pages. libsndfile reads only the first stream of a chain, and skips what is broken."""
    end = file.seek(0, os.SEEK_END)
    offset = streams = flags = 0
    while len(page := _read_at(file, offset, 27 + 255)) > 27 and page.startswith(b"OggS"):
        flags, segments = struct.unpack_from("<5xB20xB", page)
        streams += bool(flags & 2)  # the first page of a stream
        offset += 27 + segments + sum(page[27 : 27 + segments])
    if offset > end or (offset < end and not flags & 4):  # 4 marks the last page of a stream
        raise AudioError(f"{name} is damaged or cut short near byte {min(offset, end)}")
    return streams


def _read_at(file: IO[bytes], offset: int, count: int) -> bytes:
    file.seek(offset)
    return file.read(count)
