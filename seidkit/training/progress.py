"""Progress on standard error."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

import rich.progress
from rich.console import Console

Item = TypeVar("Item")
console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


def tracked(items: Sequence[Item], description: str) -> Iterable[Item]:
    """Shows a bar while the items are gone through, if there is a terminal to show it on."""
    return rich.progress.track(items, description, console=console, transient=True, disable=not console.is_terminal)
