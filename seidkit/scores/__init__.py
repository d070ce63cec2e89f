"""The scores behind the events, frame by frame."""

from seidkit.scores.explanation import Explanation, Moment, explain
from seidkit.scores.files import ScoreFiles, read_scores, write_scores
from seidkit.scores.frames import FrameScores
from seidkit.scores.scoring import frame_scores

__all__ = [
    "Explanation",
    "FrameScores",
    "Moment",
    "ScoreFiles",
    "explain",
    "frame_scores",
    "read_scores",
    "write_scores",
]
