"""An evaluation as tables and sentences for people."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Column, Table

from seidkit.metrics.evaluation import Evaluation
from seidkit.metrics.groups import Groups
from seidkit.metrics.labels import listing
from seidkit.metrics.scores import Counts, Scores


def write_tables(evaluation: Evaluation, stream: TextIO) -> None:
    """A table for each metric, with a row for each label and one for all."""
    criteria = evaluation.criteria
    ends = "" if criteria.end_share is None else f", ends within that or {criteria.end_share:.0%} of the length"
    console = Console(file=stream, markup=False, emoji=False, highlight=False, width=200)
    for part in (
        *_scores(f"Segments of {criteria.segment_s:g} s", evaluation.segment),
        *_scores(f"Events: starts within {criteria.collar_s:g} s{ends}", evaluation.event),
        *_scores(f"Intersections: DTC {criteria.dtc:g}, GTC {criteria.gtc:g}", evaluation.intersection),
        *_groups(evaluation),
        *_psds(evaluation),
    ):
        console.print(part)


def notes(evaluation: Evaluation) -> Iterator[str]:
    """What was paired, left out or counted as something else."""
    pairing, alignment = evaluation.pairing, evaluation.alignment
    lone = [f" ({other} against {name})" for name, other in pairing.pairs.items() if len(alignment.reference) == 1]
    yield f"Recordings scored: {len(alignment.reference)}{''.join(lone)}"
    remarks = {
        "Recordings without a reference, left out": pairing.without_reference,
        "Recordings without an estimate, counted as missed": pairing.without_estimate,
        "Estimated labels counted as the reference's": [f"{old} as {new}" for old, new in alignment.counted_as.items()],
        "Estimated labels that the reference lacks": alignment.others,
    }
    yield from (f"{remark}: {len(names)} ({listing(names)})" for remark, names in remarks.items() if names)


def _scores(title: str, scores: Scores) -> Iterator[str | Table]:
    yield title
    rows = {label: _counts_row(counts) for label, counts in scores.by_label.items()}
    yield _table(("F1 %", "precision %", "recall %", "found", "false", "missed"), rows, _counts_row(scores.overall))
    accuracy = "" if scores.overall.accuracy is None else f", accuracy {scores.overall.accuracy:.1%}"
    yield f"Macro F1 {scores.macro_f1:.1%}, error rate {_figure(scores.error_rate)}{accuracy}\n"


def _counts_row(counts: Counts) -> list[str]:
    ratios = [f"{100 * ratio:.1f}" for ratio in (counts.f1, counts.precision, counts.recall)]
    return [*ratios, str(counts.true_positives), str(counts.false_positives), str(counts.false_negatives)]


def _groups(evaluation: Evaluation) -> Iterator[str | Table]:
    yield "Groups of overlapping events"
    rows = {label: _groups_row(groups) for label, groups in evaluation.group.by_label.items()}
    yield _table(("IoU", "front miss s", "matched", "false", "missed"), rows, _groups_row(evaluation.group.overall))


def _groups_row(groups: Groups) -> list[str]:
    counts = groups.matched, groups.false_positives, groups.false_negatives
    return [_figure(groups.mean_iou), _figure(groups.mean_front_miss_s), *map(str, counts)]


def _psds(evaluation: Evaluation) -> Iterator[str]:
    if psds := evaluation.psds:
        limit = f"up to {evaluation.criteria.max_false_per_hour:g} false positives an hour"
        yield f"\nPSDS {psds.score:.4f} ({limit}; operating points: {psds.operating_points})"


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _table(headings: Iterable[str], rows: Mapping[str, list[str]], overall: list[str]) -> Table:
    columns = [Column(heading, total, justify="right") for heading, total in zip(headings, overall, strict=True)]
    table = Table(Column("label", "all", overflow="fold"), *columns, box=box.SIMPLE, show_edge=False, show_footer=True)
    for label, cells in rows.items():
        table.add_row(label, *cells)
    return table
