"""Spreads recordings over processes. They are spawned, since a fork would copy the caller's threads and locks."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing.synchronize import Event

from seidkit.batch.plan import Task
from seidkit.batch.work import Result, Worker
from seidkit.errors import SeidkitError

_AHEAD = 256
"""Recordings handed out for each process: enough that one long recording does not leave the others idle."""

_worker: Worker
_stop: Event


def in_processes(worker: Worker, tasks: Sequence[Task], jobs: int) -> Generator[Result, None, None]:
    """Yields the results in order. However it ends, the processes drop their unfinished files and leave."""
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(jobs, context, _start, (worker, stop := context.Event()))
    try:
        with _interrupts_held():
            running = deque(pool.submit(_run, task) for task in tasks[: jobs * _AHEAD])
        for task in tasks[len(running) :]:
            running.append(pool.submit(_run, task))
            yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except BrokenProcessPool as error:
        raise SeidkitError("a worker process died, perhaps for lack of memory; try fewer jobs") from error
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process inherits the block, so Ctrl-C during its imports prints no traceback. Windows has no such block."""
    mask = getattr(signal, "pthread_sigmask", lambda how, signals: ())
    before = mask(getattr(signal, "SIG_BLOCK", 0), {signal.SIGINT})
    try:
        yield
    finally:
        mask(getattr(signal, "SIG_SETMASK", 0), before)


def _start(worker: Worker, stop: Event) -> None:
    global _worker, _stop
    _worker, _stop = worker, stop
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides, and then sets `stop`
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(task: Task) -> Result:
    return _worker.run(task, _check_stop)


def _check_stop(_heard_s: float, _all_s: float | None) -> None:
    if _stop.is_set():
        raise CancelledError
