"""How long a voice assistant takes to answer, from recordings of dialogues. Times are seconds.

Response latency runs from the end of the request to the start of the next event, and media latency to the start of
the music.
"""

from seidkit.latency.dialogue import Latency, Pattern, measure_events
from seidkit.latency.recordings import DEFAULT_BACKEND, measure
from seidkit.latency.results import Measurement, Results
from seidkit.latency.statistics import Difference, Estimate, Summary, compare, summarise

__all__ = [
    "DEFAULT_BACKEND",
    "Difference",
    "Estimate",
    "Latency",
    "Measurement",
    "Pattern",
    "Results",
    "Summary",
    "compare",
    "measure",
    "measure_events",
    "summarise",
]
