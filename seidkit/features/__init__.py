"""From samples to what an encoder hears."""

from seidkit.features.envelope import ENVELOPE_RATE, LOWEST, envelope
from seidkit.features.logmel import Filterbank, LogMelStream, log_mel
from seidkit.features.spec import FeatureSpec

__all__ = ["ENVELOPE_RATE", "LOWEST", "FeatureSpec", "Filterbank", "LogMelStream", "envelope", "log_mel"]
