"""Audio in: files, file objects, arrays and live chunks become mono float32 samples with a full scale of 1."""

from seidkit.audio.finding import find_audio
from seidkit.audio.mono import to_mono
from seidkit.audio.resampling import Resampler
from seidkit.audio.source import Audio, Source, open_audio, read_audio

__all__ = ["Audio", "Resampler", "Source", "find_audio", "open_audio", "read_audio", "to_mono"]
