"""A user's own sounds and voices: enrolling them, matching them, and learning from reactions."""

from seidkit.personal.enrolment import Enrolment, EnrolmentWarning

__all__ = ["Enrolment", "EnrolmentWarning"]
