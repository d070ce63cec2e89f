import io
from fractions import Fraction

import av
import numpy as np
import pytest
import soundfile

from seidkit.audio import open_audio


class Studio:
    """Makes the bytes of small recordings, and measures what comes back from them."""

    @staticmethod
    def sweep(seconds=2.0, rate=48_000):
        """A rising tone, so that no two stretches are alike."""
        time = np.arange(round(seconds * rate)) / rate
        return (0.5 * np.sin(2 * np.pi * (200 + 1200 * time / seconds) * time)).astype(np.float32)

    @staticmethod
    def written(samples, container="WAV", subtype=None, rate=48_000, **options):
        file = io.BytesIO()
        soundfile.write(file, samples, rate, subtype, format=container, **options)
        return file.getvalue()

    @staticmethod
    def encoded(tracks, container, codec, *, rate=48_000, picture=None, delay_s=0, pause_s=0, default=None, **options):
        """Mono `tracks`, with a `picture` that is "video" or "cover", and a pause after the first second."""
        file = io.BytesIO()
        with av.open(file, "w", container, container_options=options) as output:
            video = _add_picture(output, picture) if picture else None
            streams = [output.add_stream(codec, rate, layout="mono") for _ in tracks]
            if default is not None:
                streams[default].disposition = av.stream.Disposition.default
            if video:
                _draw(output, video, 1 if picture == "cover" else 30)
            for stream, samples in zip(streams, tracks, strict=True):
                _play(output, stream, samples, rate, delay_s, pause_s)
        return file.getvalue()

    @staticmethod
    def heard(data, **options):
        """The samples of a file's bytes, or of a path, at their own rate."""
        with open_audio(io.BytesIO(data) if isinstance(data, bytes) else data, **options) as source:
            return np.concatenate(list(source.blocks()))

    @staticmethod
    def error(found, expected):
        """The size of the difference, relative to the sound. One sample of shift in a sweep gives 0.2."""
        return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def _add_picture(output, picture):
    video = output.add_stream("png" if picture == "cover" else "mpeg4", 10, width=16, height=16)
    if picture == "cover":
        video.codec_context.pix_fmt = "rgb24"
        video.disposition = av.stream.Disposition.attached_pic
    return video


def _draw(output, video, count):
    for index in range(count):
        frame = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))
        frame.pts = index
        output.mux(video.encode(frame))
    output.mux(video.encode(None))


def _play(output, stream, samples, rate, delay_s, pause_s):
    for start in range(0, len(samples), rate // 10):
        frame = av.AudioFrame.from_ndarray(samples[None, start : start + rate // 10], "flt", "mono")
        frame.sample_rate, frame.time_base = rate, Fraction(1, rate)
        frame.pts = start + round((delay_s + pause_s * (start >= rate)) * rate)
        output.mux(stream.encode(frame))
    output.mux(stream.encode(None))


@pytest.fixture(scope="session")
def studio():
    return Studio


@pytest.fixture(scope="session")
def sweep():
    return Studio.sweep()
