"""Runs a plan."""

import os
from collections.abc import Callable, Iterable, Iterator

from seidkit.batch.plan import AnyPath, Outputs, plan
from seidkit.batch.work import Result, Worker
from seidkit.detector import Detector


class Batch:
    def __init__(self, detector: Detector, paths: AnyPath | Iterable[AnyPath], outputs: Outputs | None = None) -> None:
        self._worker = Worker(detector, outputs or Outputs())
        self.tasks = plan([paths] if isinstance(paths, str | os.PathLike) else list(paths), self._worker.outputs)

    def run(self, *, progress: Callable[[float], None] | None = None) -> Iterator[Result]:
        for done, task in enumerate(self.tasks):
            yield self._worker.run(task, progress and (lambda s, t, done=done: progress(done + (s / t if t else 0))))
