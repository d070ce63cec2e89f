"""`seidkit tune`: thresholds from labelled recordings."""

import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from seidkit.cli.bar import Bar
from seidkit.cli.detector_options import detector_options, files_read, make_detector
from seidkit.cli.evaluate import map_option
from seidkit.cli.lifetime import starting

if TYPE_CHECKING:
    from seidkit.tuning import Tuning

_FEW_EVENTS = 10


@click.command("tune", context_settings={"show_default": True})
@click.argument("reference", type=click.Path(exists=True))
@click.argument("paths", metavar="AUDIO...", nargs=-1, required=True)
@click.option("--output", "-o", type=click.Path(dir_okay=False), required=True, help="The TOML file for --settings.")
@click.option("--metric", type=click.Choice(["segment", "event", "intersection"]), default="segment", help="Its F1.")
@click.option("--segment", "segment_s", type=click.FloatRange(min=1e-4), default=1.0, help="Seconds per segment.")
@click.option(
    "--collar", "collar_s", type=click.FloatRange(min=0), default=0.2, help="Seconds that an edge may be off."
)
@map_option
@click.option("--reference-format", metavar="NAME", help="The reference's format, if its suffix does not tell.")
@click.option("--reference-encoding", metavar="NAME", default="utf-8", help="Such as cp1252 or utf-16.")
@detector_options("channel", "settings", "backend", "store")
def command(
    reference: str,
    paths: tuple[str, ...],
    output: str,
    metric: str,
    segment_s: float,
    collar_s: float,
    renames: dict[str, str],
    reference_format: str | None,
    reference_encoding: str,
    **options: Any,
) -> None:
    """Pick each label's threshold. REFERENCE is a label file, or a folder of them, that describes AUDIO."""
    with starting():
        from seidkit import formats, metrics
        from seidkit.audio import find_audio
        from seidkit.batch.plan import refuse_clashes
        from seidkit.events import printable
        from seidkit.output import open_output
        from seidkit.tuning import Metric, tune

        detector = make_detector(**options)
    inputs = [*formats.label_files(reference, format=reference_format), *find_audio(paths)]
    refuse_clashes([output], [*inputs, *files_read(**options)])
    labels = formats.read(reference, format=reference_format, encoding=reference_encoding)
    measures: dict[str, Metric] = {
        "segment": functools.partial(metrics.segment_scores, segment_s=segment_s),
        "event": functools.partial(metrics.event_scores, collar_s=collar_s),
        "intersection": metrics.intersection_scores,
    }
    with Bar("Tuning") as bar:
        tuning = tune(detector, labels, paths, metric=measures[metric], renames=renames, progress=bar)
    for remark in [*(f"Error: {error}" for error in tuning.errors), *tuning.notes]:
        click.echo(printable(remark), err=True)
    tuning.settings.save(output)
    with open_output(None) as stream:
        print(*map(printable, _lines(tuning)), sep="\n", file=stream)
    raise click.exceptions.Exit(1 if tuning.errors else 0)


def _lines(tuning: "Tuning") -> Iterator[str]:
    width = max(map(len, ["label", *tuning.choices]))
    yield f"{'label':{width}}  events     threshold            F1 %"
    for label, choice in tuning.choices.items():
        thresholds = f"{choice.old_threshold:.2f} -> {choice.threshold:.2f}"
        f1 = f"{100 * choice.old_f1:5.1f} -> {100 * choice.f1:5.1f}"
        caution = "  (few events)" if choice.events < _FEW_EVENTS else ""
        yield f"{label:{width}}  {choice.events:6}  {thresholds}  {f1}{caution}"
