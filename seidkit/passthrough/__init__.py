"""Decides when a pair of headphones lets the world in."""

from seidkit.passthrough.gate import Decision, PassThrough
from seidkit.passthrough.policy import Policy

__all__ = ["Decision", "PassThrough", "Policy"]
