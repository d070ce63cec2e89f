"""Detects the events of an archive on a Dask cluster, and writes them to one CSV file.

    pip install 'dask[distributed]'
    python archive_on_dask.py ARCHIVE events.csv [SCHEDULER]

Without a scheduler's address it starts a cluster on this machine. Every worker needs seidkit, and the archive under the
same path. A detector travels as its arguments, so each worker loads the model itself, once.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from distributed import Client, as_completed

import seidkit
from seidkit import formats
from seidkit.audio import find_audio
from seidkit.batch import Result
from seidkit.output import open_output


def detect(path: Path, detector: seidkit.Detector) -> Result:
    """A batch of one, which turns a bad file into a result with an `error`."""
    return next(iter(seidkit.Batch(detector, path)))


def detect_all(client: Client, paths: list[Path], failed: list[str]) -> Iterator[tuple[str, list[seidkit.Event]]]:
    """Yields each recording's events as soon as a worker has them."""
    futures = as_completed(client.map(detect, paths, detector=seidkit.Detector(), pure=False), with_results=True)
    for _, result in futures:
        if result.error:
            failed.append(result.name)
            print(result.error, file=sys.stderr)
        else:
            yield result.name, result.events


def main(archive: str, output: str, scheduler: str | None = None) -> int:
    paths, failed = find_audio(Path(archive).absolute()), list[str]()
    client = Client(scheduler) if scheduler else Client(threads_per_worker=1, dashboard_address=None)
    with client, open_output(output, inputs=paths) as stream:
        formats.write(detect_all(client, paths, failed), stream, "csv")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (3, 4) else __doc__)
