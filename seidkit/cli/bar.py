"""A progress bar that short work never shows, nor pays for."""

import sys
import time
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress

DELAY_S = 1.0
_REDRAW_S = 0.1


class Bar:
    """Call it with the share of the work that is done. It draws on standard error, if that is a terminal."""

    def __init__(self, description: str) -> None:
        self._description, self._due = description, time.monotonic() + DELAY_S
        self._progress: Progress | None = None

    def __call__(self, share: float) -> None:
        if time.monotonic() >= self._due and sys.stderr.isatty():
            self._due = time.monotonic() + _REDRAW_S
            self._progress = self._progress or self._make()
            self._progress.update(self._progress.task_ids[0], completed=share)
            self._progress.start()
            self._progress.refresh()

    def hide(self) -> None:
        """Clears the line for other text, until the next call."""
        if self._progress and self._progress.live.is_started:
            self._progress.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.hide()

    def _make(self) -> "Progress":
        from rich.console import Console
        from rich.progress import Progress

        progress = Progress(
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        progress.add_task(self._description, total=1)
        return progress
