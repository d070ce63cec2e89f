"""`seidkit listen`: events as they happen, from a microphone or from PCM on standard input."""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from seidkit.cli.detector_options import detector_options, make_detector
from seidkit.cli.store import store_option

if TYPE_CHECKING:
    from seidkit.live.inbox import Input
    from seidkit.live.session import Message

PCM_RATE = 16_000
_FILE = click.Path(exists=True, dir_okay=False)
_SECONDS = click.FloatRange(0, 86_400)


@click.command("listen")
@click.argument("source", required=False, type=click.Choice(["-"]), metavar="[-]")
@click.option(
    "--rate", type=click.IntRange(4000, 768_000), metavar="HZ", help=f"[default: {PCM_RATE} for -, else the device's]"
)
@click.option("--channels", type=click.IntRange(1, 64), default=1, show_default=True, metavar="N")
@click.option("--device", metavar="NAME", help="A microphone's number, or a part of its name.")
@click.option("--list-devices", is_flag=True, help="Show the microphones and stop.")
@click.option(
    "--format", "-f", "form", type=click.Choice(["live", "jsonl"]), help="[default: live in a terminal, else jsonl]"
)
@click.option("--control", metavar="FROM", help="Take JSON commands from -, a named pipe or a descriptor's number.")
@click.option("--policy", type=_FILE, help="A TOML file that says what passes through.")
@click.option("--heartbeat", type=_SECONDS, default=5.0, show_default=True, metavar="S", help="Time between levels.")
@click.option(
    "--stall", type=_SECONDS, default=10.0, show_default=True, metavar="S", help="Fail after this long without input."
)
@store_option
@detector_options("only", "level", "threshold", "channel", "settings", "backend")
def command(
    source: str | None,
    rate: int | None,
    channels: int,
    device: str | None,
    list_devices: bool,
    form: str | None,
    control: str | None,
    policy: str | None,
    heartbeat: float,
    stall: float,
    **options: Any,
) -> None:
    """Report events live, from a microphone, or with - from raw 16-bit PCM on standard input."""
    if list_devices:
        return _print_devices()
    if source and (device or control in ("-", "0")):
        raise click.UsageError("with -, standard input carries the audio; leave out --device and --control -")
    from seidkit.live import view
    from seidkit.live.session import Session
    from seidkit.passthrough import Policy

    live = form == "live" or (form is None and sys.stdout.isatty())
    session = Session(
        make_detector(**options),
        _input(source, device, rate, channels),
        policy=Policy.load(policy) if policy else None,
        requests=_requests(control) if control else None,
        heartbeat_s=view.REFRESH_S if live else heartbeat,
        stall_s=stall,
    )
    with session.stopping_on_signals():
        return (view.show if live else _print_lines)(session.messages())


def _input(source: str | None, device: str | None, rate: int | None, channels: int) -> "Input":
    from seidkit.live.microphone import Microphone
    from seidkit.live.pipes import PcmInput

    if source:
        return PcmInput(sys.stdin.buffer, rate or PCM_RATE, channels)
    return Microphone(int(device) if device and device.isdecimal() else device, rate, channels)


def _requests(control: str) -> IO[bytes]:
    """A named pipe is opened for writing too, so that it does not end when one writer leaves."""
    try:
        if control.isdecimal():
            return os.fdopen(int(control), "rb", 0)
        return sys.stdin.buffer if control == "-" else Path(control).open("r+b" if Path(control).is_fifo() else "rb", 0)
    except OSError as error:
        raise click.BadParameter(f"{control}: {error.strerror}", param_hint="--control") from error


def _print_lines(messages: Iterable["Message"]) -> None:
    from seidkit.output import open_output

    with open_output(None) as stream:
        for message in messages:
            print(json.dumps(message), file=stream, flush=True)


def _print_devices() -> None:
    from seidkit.live.microphone import input_devices

    if not (devices := input_devices()):
        click.echo("There is no microphone.", err=True)
    for device in devices:
        default = ", the default" if device.default else ""
        click.echo(f"{device.index:3}  {device.name} ({device.channels} channels, {device.sample_rate} Hz{default})")
