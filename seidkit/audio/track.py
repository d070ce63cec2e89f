"""Follows one sound track through an FFmpeg container, keeping its time and noticing what is missing.

FFmpeg is built to play on: it skips what it cannot parse, and takes the end of a cut file for the end of the sound.
"""

import functools
from collections.abc import Iterator
from typing import TypeAlias, cast

import av
from av.container import InputContainer

from seidkit.audio.decoded import damaged, incomplete
from seidkit.audio.headers import TAGS

_Packet: TypeAlias = "av.Packet[av.AudioStream]"

_JITTER_S = 0.05  # timestamps wander by this much with nothing missing
_MAX_GAP_S = 3600.0
_LENGTH_SLACK_S = 0.25  # a declared length may count the encoder's delay and padding
_MAX_FRAMING_BYTES = 256  # what a container puts between two packets
_MAX_TRAILER_BYTES = 4096


class Track:
    """One pass over a sound track. `mp3_frames` is the count in an MP3's header, or 0."""

    def __init__(self, container: InputContainer, stream: av.AudioStream, name: str, mp3_frames: int) -> None:
        self._container, self._stream, self._name, self._mp3_frames = container, stream, name, mp3_frames
        self._format = container.format.name.partition(",")[0]
        self._done_s = 0.0
        self._delay_s = 0.0
        self._reached_s = 0.0
        self._skipped_bytes = False

    def frames(self) -> Iterator[av.AudioFrame]:
        """Yields the decoded frames, with silence wherever the file's clock runs without sound."""
        try:
            yield from self._on_time(self._unpadded(self._decoded()) if self._format == "mov" else self._decoded())
        except av.FFmpegError as error:
            raise damaged(self._name, self._done_s) from error
        self._check_length()

    def _on_time(self, frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
        origin_s = self._picture_origin_s()
        for frame in frames:
            if (time_s := frame.time) is not None:
                origin_s = time_s - self._done_s if origin_s is None else origin_s
                gap_s = time_s - origin_s - self._done_s
                if gap_s > (_JITTER_S if self._done_s else 0):
                    yield from self._silence(gap_s, frame)
            self._skipped_bytes = False
            self._done_s += frame.samples / frame.sample_rate
            yield frame

    def _picture_origin_s(self) -> float | None:
        """Where a player's clock starts in a video. None for plain sound, which starts with its first sample."""
        if all(video.disposition & av.stream.Disposition.attached_pic for video in self._container.streams.video):
            return None
        return (self._container.start_time or 0) / av.time_base

    def _silence(self, gap_s: float, like: av.AudioFrame) -> Iterator[av.AudioFrame]:
        if gap_s > _MAX_GAP_S or (self._skipped_bytes and self._done_s):
            raise damaged(self._name, self._done_s)
        if not self._done_s:
            self._delay_s = gap_s
        samples = round(gap_s * like.sample_rate)
        for start in range(0, samples, like.sample_rate):
            frame = av.AudioFrame("flt", like.layout, min(like.sample_rate, samples - start))
            frame.sample_rate = like.sample_rate
            frame.planes[0].update(bytes(frame.planes[0].buffer_size))
            yield frame
        self._done_s += samples / like.sample_rate

    def _unpadded(self, frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
        """Cuts an MP4's last frame where its track ends. The encoder filled it up, and FFmpeg trims only the start."""
        stream = self._stream
        end_s = float(((stream.start_time or 0) + (stream.duration or 0)) * (stream.time_base or 0))
        for frame in frames:
            left = round((end_s - (frame.time or 0)) * frame.sample_rate)
            yield _shortened(frame, left) if 0 < left < frame.samples else frame

    def _decoded(self) -> Iterator[av.AudioFrame]:
        decode = self._stream.codec_context.decode
        for packet in self._packets():
            try:
                yield from decode(packet)
            except av.InvalidDataError:
                if self._done_s or self._format not in ("mp3", "mpeg", "mpegts"):  # a capture may start mid-frame
                    raise

    def _packets(self) -> Iterator[_Packet]:
        if self._format == "mp3":
            return self._mp3_packets()
        if self._format == "aac":
            return self._adts_packets()
        return self._container_packets()

    def _container_packets(self) -> Iterator[_Packet]:
        """Watches the packets of every stream: a pause leaves no bytes unread between them, and damage does."""
        end = None
        tick_s = functools.cache(lambda stream_index: float(self._container.streams[stream_index].time_base or 0))
        for packet in self._container.demux():
            if self._format == "matroska" and packet.pos is not None:
                self._skipped_bytes |= end is not None and packet.pos - end > _MAX_FRAMING_BYTES
                end = packet.pos + packet.size
            if (pts := packet.pts) is not None:
                self._reached_s = max(self._reached_s, (pts + (packet.duration or 0)) * tick_s(packet.stream_index))
            if packet.stream is self._stream:
                if packet.is_corrupt and self._format != "wav":  # a WAV of unknown size ends in a short packet
                    raise damaged(self._name, self._done_s)
                yield cast(_Packet, packet)

    def _adts_packets(self) -> Iterator[_Packet]:
        """Bare AAC has no clock, so only the bytes between its frames show a loss."""
        end = None
        for packet in self._container.demux(self._stream):
            position = packet.pos if packet.size else self._container.size
            if end is not None and position is not None and position - end > _MAX_TRAILER_BYTES:
                raise damaged(self._name, self._done_s)
            end = None if position is None else position + packet.size
            yield packet

    def _mp3_packets(self) -> Iterator[_Packet]:
        """Drops tags and a short trailer. Other bytes between frames stand for lost sound of unknown length."""
        stray_bytes = 0
        for packet in self._container.demux(self._stream):
            head = bytes(memoryview(packet)[:8]) if packet.size else None
            if head is None:
                yield packet  # the empty last packet drains the decoder
            elif stray_bytes:
                raise damaged(self._name, self._done_s)
            elif head[0] == 0xFF:
                yield packet
            elif not head.startswith(TAGS):
                stray_bytes = packet.size
        if stray_bytes > _MAX_TRAILER_BYTES:
            raise damaged(self._name, self._done_s)

    def _check_length(self) -> None:
        found_s, declared_s = self._lengths_s()
        if found_s < declared_s - _LENGTH_SLACK_S:
            raise incomplete(self._name, found_s, declared_s)

    def _lengths_s(self) -> tuple[float, float]:
        """The length found, and the one declared. That is 0 where FFmpeg only guesses it from the bit rate."""
        stream = self._stream
        if self._format == "mp3":
            rate = stream.codec_context.sample_rate
            return self._done_s, self._mp3_frames * (1152 if rate >= 32_000 else 576) / rate
        if self._format in ("mov", "au", "caf", "w64", "flac", "wv", "ape"):
            return self._done_s - self._delay_s, float((stream.duration or 0) * (stream.time_base or 0))
        if self._format == "avi" and stream.frames < 1 << 30:  # FFmpeg's placeholder when it writes to a pipe
            return self._done_s, float(stream.frames * (stream.time_base or 0))
        if self._format in ("matroska", "asf", "flv"):
            return self._reached_s, (self._container.duration or 0) / av.time_base
        return self._done_s, 0.0


def _shortened(frame: av.AudioFrame, samples: int) -> av.AudioFrame:
    frame.pts = None
    queue = av.AudioFifo()
    queue.write(frame)
    return queue.read(samples) or frame
