"""`seidkit enroll`: teach a sound or a voice."""

import warnings
from typing import Any

import click

from seidkit.cli.detector_options import detector_options, make_detector
from seidkit.cli.store import store_option


@click.command("enroll")
@click.argument("label")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--parent", metavar="LABEL", help="speech for a voice, '' for the top. [default: what the model hears]")
@click.option("--own-voice/--not-own-voice", default=None, help="It is the wearer's own voice.")
@store_option
@detector_options("channel", "backend")
def command(label: str, files: tuple[str, ...], parent: str | None, own_voice: bool | None, **options: Any) -> None:
    """Teach a sound or a voice from recordings or folders of them. Enrolling a label again adds to it."""
    from seidkit.audio import find_audio
    from seidkit.personal import EnrolmentWarning

    with warnings.catch_warnings(action="ignore", category=EnrolmentWarning):
        enrolment = make_detector(**options).enroll(label, find_audio(files), parent=parent, own_voice=own_voice)
    for doubt in enrolment.warnings:
        click.echo(f"Warning: {doubt}", err=True)
    count = len(enrolment.examples)
    click.echo(f"{' > '.join(enrolment.path)}: {count} new example{'s' * (count > 1)}, {enrolment.seconds:.1f} s")
