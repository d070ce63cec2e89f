"""Packages that only some features need."""

from collections.abc import Iterator
from contextlib import contextmanager

from seidkit.errors import OutputError


@contextmanager
def needing(feature: str, requirement: str) -> Iterator[None]:
    """Turns a failed import into a message that says what to install."""
    try:
        yield
    except ImportError as error:
        raise OutputError(f"{feature} needs the package {error.name}: pip install '{requirement}'") from error
