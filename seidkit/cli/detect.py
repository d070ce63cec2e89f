"""`seidkit detect`: the events of files and folders."""

from typing import Any

import click

from seidkit.cli.detector_options import detector_options, make_detector


@click.command("detect")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--format", "-f", "style", metavar="NAME")
@click.option("--output", "-o", metavar="PATH", help="A file, or a folder (ending in /) for a file per recording.")
@detector_options()
def command(paths: tuple[str, ...], style: str | None, output: str | None, **options: Any) -> None:
    """Find and name the sounds in audio or video files, and in folders of them."""
    from seidkit import formats
    from seidkit.batch import Batch, Outputs
    from seidkit.batch.plan import is_folder, output_format
    from seidkit.output import open_output

    folder = output if output and is_folder(output) else None
    format = output_format(style or ("csv" if folder else formats.format_of(output or "") or "table"))
    batch, failed = Batch(make_detector(**options), paths, Outputs(events=folder, format=format)), []

    def recordings() -> formats.Recordings:
        for result in batch.run():
            if result.error:
                failed.append(result)
                click.echo(f"Error: {result.error}", err=True)
            else:
                yield result.name, result.events

    if folder:
        list(recordings())
    else:
        with open_output(output, inputs=[task.audio for task in batch.tasks]) as stream:
            formats.write(recordings(), stream, format)
    raise SystemExit(bool(failed) + 0)
