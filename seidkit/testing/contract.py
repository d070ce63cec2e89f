"""What all the contracts share."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from seidkit.arrays import Floats

Value = TypeVar("Value")


class Contract:
    examples = 8
    """How many examples each test draws."""
    tolerance = 1e-3
    """How far two results that should be the same may differ, absolutely and as a share of their size."""

    def settings(self) -> settings:
        """Models are slow to run, and their inputs are large."""
        phases = [phase for phase in settings().phases if phase is not Phase.explain]
        return settings(
            max_examples=self.examples, phases=phases, deadline=None, suppress_health_check=list(HealthCheck)
        )

    def for_all(self, strategy: st.SearchStrategy[Value]) -> Callable[[Callable[[Value], None]], None]:
        """A decorator that runs its function at once. Unlike `given`, it suits inherited tests with fixtures."""

        def run(check: Callable[[Value], None]) -> None:
            with np.printoptions(threshold=12, edgeitems=2):  # a failure prints its example
                self.settings()(given(strategy)(check))()

        return run

    def assert_close(self, actual: Floats, expected: Floats, rule: str) -> None:
        np.testing.assert_allclose(actual, expected, self.tolerance, self.tolerance, err_msg=rule)


def assert_floats(values: Floats, shape: tuple[int, ...], name: str) -> None:
    if values.dtype != np.float32 or values.shape != shape:
        raise AssertionError(f"{name} must be float32 of shape {shape}, not {values.dtype} of shape {values.shape}")
    if not np.isfinite(values).all():
        raise AssertionError(f"{name} must be finite")
