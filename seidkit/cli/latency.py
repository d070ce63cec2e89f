"""`seidkit latency`: how long a voice assistant takes to answer."""

from collections.abc import Callable
from typing import Any

import click

from seidkit.cli.bar import Bar
from seidkit.cli.detector_options import Command, detector_options


def _seconds(flag: str, help: str) -> Callable[[Command], Command]:
    name = f"{flag.removeprefix('--').replace('-', '_')}_s"
    return click.option(flag, name, type=click.FloatRange(min=0), metavar="SECONDS", help=help)


@click.command("latency")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--format", "-f", "style", type=click.Choice(["table", "json", "csv"]), default="table")
@click.option("--output", "-o", type=click.Path(dir_okay=False), help="Write the results to this file.")
@click.option("--labels", type=click.Path(exists=True), help="Corrected labels, used for the recordings they describe.")
@click.option("--wake-word/--no-wake-word", default=True, help="Whether a wake word and a pause precede the request.")
@_seconds("--max-wake-word", "Longer speech is not a wake word. [default: 1.5]")
@_seconds("--request-pause", "A shorter pause does not end the request. [default: 0.5]")
@_seconds("--same-voice-pause", "Nor does one shorter than this, if the same voice goes on. [default: 1.5]")
@_seconds("--max-response", "A later sound is not the answer. [default: 15]")
@click.option("--backend", metavar="NAME", help="A backend or a model folder. [default: cnn14-fpn]")
@detector_options("channel", "settings")
def command(
    paths: tuple[str, ...],
    style: str,
    output: str | None,
    labels: str | None,
    backend: str | None,
    channel: int | None,
    settings: str | None,
    **pattern: Any,
) -> None:
    """Measure response and media latency in recordings of dialogues. Two folders are compared as two devices."""
    import attrs

    from seidkit import Detector, Settings, formats, latency
    from seidkit.audio import find_audio
    from seidkit.latency import report
    from seidkit.output import open_output

    saved = Settings.load(settings) if settings else Settings()
    detector = Detector(
        backend or latency.DEFAULT_BACKEND, settings=attrs.evolve(saved, channel=channel or saved.channel)
    )
    expected = latency.Pattern(**{name: value for name, value in pattern.items() if value is not None})
    inputs = [*find_audio(paths), *(formats.label_files(labels) if labels else ()), *([settings] if settings else ())]
    with open_output(output, inputs=inputs) as stream:
        with Bar("Measuring") as bar:
            corrected = formats.read(labels) if labels else None
            results = latency.measure(paths, detector=detector, pattern=expected, labels=corrected, progress=bar)
        report.WRITERS[style](results, stream)
    for note in report.notes(results):
        click.echo(note, err=True)
    raise SystemExit(1 if results.failed else 0)
