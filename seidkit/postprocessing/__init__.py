"""From a frame head's scores to stretches of time. All of it works on integers, so it is exact."""

from seidkit.postprocessing.interface import ONE, Mark, PostProcessor, Tracker, TrackRule, to_q15
from seidkit.postprocessing.polyphonic import Polyphonic

__all__ = ["ONE", "Mark", "Polyphonic", "PostProcessor", "TrackRule", "Tracker", "to_q15"]
