"""Compares what a file's headers declare with what it holds.

Decoders forgive a wrong length without a word: they stop at the header's end or the file's, whichever comes first.
"""

import os
import re
import struct
import zlib
from collections.abc import Iterator
from typing import IO

from seidkit.audio.decoded import joined
from seidkit.errors import AudioError

TAGS = (b"ID3", b"TAG", b"APET", b"LYRI")
"""How the metadata begins that taggers append to a file of any format."""

_PLAYLISTS = (b"#EXTM3U", b"ffconcat", b"[playlist]")
_READ_AHEAD_BYTES = 1 << 17
_MAX_CHUNKS = 1_000
_MAX_PADDING_BYTES = 1_024
_OGG_FIRST_PAGE, _OGG_LAST_PAGE = 2, 4
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))

# A writer that cannot seek back leaves a size near 2 or 4 GB. The lowest is SoX's for AIFF, about 0x7F000000.
_PLACEHOLDERS = (range(0x7E00_0000, 0x8000_1000), range(0xFFFF_0000, 1 << 32))


def suits_libsndfile(file: IO[bytes], name: str) -> bool:
    """Whether the content is of a kind that libsndfile reads to its end. Raises if it is plainly not whole."""
    head = _read_at(file, 0, 16)
    if not head:
        raise AudioError(f"{name} is empty")
    if head.startswith(_PLAYLISTS):
        raise AudioError(f"{name} is a playlist, and those are not followed; name the audio files themselves")
    if head[8:12] in (b"WAVE", b"AIFF", b"AIFC"):
        return _size_covers_samples(file, name)
    if head.startswith(b"OggS"):
        return _count_ogg_streams(file, name) == 1
    return head.startswith(b"fLaC")


def is_wave(file: IO[bytes]) -> bool:
    return _read_at(file, 8, 4) == b"WAVE"


def mp3_frames(file: IO[bytes]) -> int:
    """The number of frames in an MP3's Xing or Info header, or 0 without one."""
    head, start = _read_at(file, 0, 10), 0
    if head.startswith(b"ID3"):
        start = 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:])))
    header = re.search(rb"(?:Xing|Info)\0\0\0[\1\3\5\7\11\13\15\17](.{4})", _read_at(file, start, 64), re.DOTALL)
    return int.from_bytes(header[1]) if header else 0


def another_flac_follows(file: IO[bytes]) -> bool:
    """Whether a second FLAC file begins about where a decoder, which reads ahead, has stopped."""
    nearby = _read_at(file, max(1, file.tell() - _READ_AHEAD_BYTES), 2 * _READ_AHEAD_BYTES)
    return b"fLaC\0\0\0\x22" in nearby


def _size_covers_samples(file: IO[bytes], name: str) -> bool:
    start, declared = _find_samples(file, name)
    held = file.seek(0, os.SEEK_END) - start
    if any(declared in sizes for sizes in _PLACEHOLDERS) and declared != held:
        return held < declared or _only_metadata_from(file, start + declared, name)
    if held < declared - 1:  # some writers count a padding byte that they never write
        raise AudioError(f"{name} is cut short: it holds {held} of the {declared} bytes of samples it declares")
    if declared and held - declared <= _MAX_PADDING_BYTES:
        return True
    return held == declared or _only_metadata_from(file, start + declared, name)


def _find_samples(file: IO[bytes], name: str) -> tuple[int, int]:
    """Returns the offset and declared size of the chunk of samples in a WAV or AIFF file."""
    long_size = None
    for tag, start, size in _chunks(file, 12):
        if tag == b"ds64":  # RF64 keeps its sizes here
            long_size = int.from_bytes(_read_at(file, start + 8, 8), "little")
        elif tag in (b"data", b"SSND"):
            return start, size if long_size is None else long_size
    raise AudioError(f"{name} is damaged or cut short: its header leads to no samples")


def _chunks(file: IO[bytes], offset: int) -> Iterator[tuple[bytes, int, int]]:
    """Yields the tag, offset and size of each chunk of a WAV or AIFF file."""
    layout = ">4sI" if _read_at(file, 0, 4) in (b"RIFX", b"FORM") else "<4sI"
    for _ in range(_MAX_CHUNKS):
        if len(header := _read_at(file, offset, 8)) < 8:
            return
        tag, size = struct.unpack(layout, header)
        yield tag, offset + 8, size
        offset += 8 + size + size % 2


def _only_metadata_from(file: IO[bytes], offset: int, name: str) -> bool:
    """Tells further chunks or a tag from the samples of a recorder that died before it updated the header."""
    end = file.seek(0, os.SEEK_END)
    offset += offset % 2 and _read_at(file, offset, 1) == b"\0"
    for tag, start, size in _chunks(file, offset):
        if tag in (b"RIFF", b"FORM"):
            raise joined(name)
        if tag.startswith(TAGS):
            return True
        if not re.fullmatch(rb"[\w ]{4}", tag) or start + size > end:
            return False
        if end - (start + size) <= _MAX_PADDING_BYTES:
            return True
    return False


def _count_ogg_streams(file: IO[bytes], name: str) -> int:
    """Walks the pages. libsndfile reads only the first stream of a chain, and skips a page that is broken."""
    end = file.seek(0, os.SEEK_END)
    offset = streams = flags = 0
    while page := _intact_ogg_page(file, offset):
        flags = page[5]
        streams += bool(flags & _OGG_FIRST_PAGE)
        offset += len(page)
    rest = _read_at(file, offset, 4)
    trailer = rest.startswith(TAGS) or (rest != b"OggS" and end - offset <= _MAX_PADDING_BYTES)
    if rest and not (flags & _OGG_LAST_PAGE and trailer):
        raise AudioError(f"{name} is damaged or cut short near byte {offset}")
    return streams


def _intact_ogg_page(file: IO[bytes], offset: int) -> bytes | None:
    """The page at `offset` (RFC 3533), if its checksum is right. That is zlib's CRC with the bits in reverse."""
    head = _read_at(file, offset, 27)
    if len(head) < 27 or not head.startswith(b"OggS"):
        return None
    lengths = file.read(head[26])
    page = head[:22] + bytes(4) + head[26:] + lengths + file.read(sum(lengths))
    checksum = zlib.crc32(page.translate(_REVERSED_BITS), 0xFFFF_FFFF) ^ 0xFFFF_FFFF
    return page if checksum == int.from_bytes(head[22:26].translate(_REVERSED_BITS), "big") else None


def _read_at(file: IO[bytes], offset: int, count: int) -> bytes:
    file.seek(offset)
    return file.read(count)
