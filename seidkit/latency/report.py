"""Latencies as tables for people, and as JSON and CSV for programs."""

import csv
import json
from collections.abc import Callable, Iterator, Mapping
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Column, Table

from seidkit.formats.cells import guard
from seidkit.latency.results import FIGURES, Measurement, Results
from seidkit.latency.statistics import CONFIDENCE, Difference, Estimate, Summary


def write_json(results: Results, stream: TextIO) -> None:
    print(json.dumps(results.as_dict(), ensure_ascii=False, indent=2), file=stream)


def write_csv(results: Results, stream: TextIO) -> None:
    """A row for each recording."""
    rows = [measurement.as_dict() for measurement in results.files]
    cells = ([guard(cell) if isinstance(cell, str) else cell for cell in row.values()] for row in rows)
    csv.writer(stream, lineterminator="\n").writerows([*map(list, rows[:1]), *cells])


def write_tables(results: Results, stream: TextIO) -> None:
    """The recordings with their edges, then the percentiles."""
    files = _table("file", "request ends", "response starts", "with", "music starts", "response s", "media s", "from")
    for measurement in results.files:
        files.add_row(*_file_row(measurement))
    interval = f"{CONFIDENCE:.0%} interval"
    summary = _table("latency", "recordings", "P50 s", interval, "P90 s", interval)
    for row in _summary_rows(results):
        summary.add_row(*row)
    Console(file=stream, markup=False, emoji=False, highlight=False, width=1000).print(files, "", summary)


WRITERS: Mapping[str, Callable[[Results, TextIO], None]] = {"table": write_tables, "json": write_json, "csv": write_csv}


def notes(results: Results) -> Iterator[str]:
    """Why a recording has no number, and which labels were not used."""
    for measurement in results.files:
        if problem := measurement.latency.problem:
            yield f"{measurement.file} is not measured: {problem}" if measurement.source else f"Error: {problem}"
    for name in results.unused_labels:
        yield f"The labels of {name} fit no recording"


def _table(first: str, *others: str) -> Table:
    return Table(first, *(Column(heading, justify="right") for heading in others), box=box.SIMPLE, show_edge=False)


def _file_row(measurement: Measurement) -> list[str]:
    latency = measurement.latency
    edges = map(_seconds, (latency.request_end_s, latency.response_start_s))
    figures = map(_seconds, (latency.media_start_s, latency.response_s, latency.media_s))
    return [measurement.file, *edges, latency.response_label or "-", *figures, measurement.source or "-"]


def _summary_rows(results: Results) -> Iterator[list[str]]:
    for figure in FIGURES:
        for name, device in (results.devices or {"": results}).items():
            summary = device.summary(figure)
            title = f"{figure}: {name}" if name else figure
            yield [title, f"{summary.count} of {len(device.files)}", *_percentiles(summary)]
        if results.devices:
            yield [f"{figure}: second less first", "", *_percentiles(results.difference(figure))]


def _percentiles(figures: Summary | Difference) -> list[str]:
    return [*_estimate(figures.p50), *_estimate(figures.p90)]


def _estimate(estimate: Estimate | None) -> tuple[str, str]:
    if estimate is None:
        return "-", "-"
    interval = f"{_seconds(estimate.low_s)} to {_seconds(estimate.high_s)}" if estimate.bounded else "too few"
    return _seconds(estimate.value_s), interval


def _seconds(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"
