"""Writes the CLI and API reference from the code: `python docs/reference.py`. A test fails when they are stale."""

import inspect
import re
from pathlib import Path

import click

import seidkit
from seidkit.cli import main

FOLDER = Path(__file__).parent
NOTE = "<!-- Written by reference.py. -->"


def command_sections(command, parent=None, name="seidkit"):
    context = click.Context(
        command, parent, name, terminal_width=110, max_content_width=110, **command.context_settings
    )
    yield f"## {context.command_path}\n\n```\n{command.get_help(context)}\n```"
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from command_sections(command.get_command(context, child), context, child)


def cli_page():
    lead = (
        "Results go to standard output, and all else to standard error. The exit status is 0, 1 if an input or output "
        "failed,\nor 2 for a wrong call. `SEIDKIT_STORE` names the [store](enrolment.md#the-store)."
    )
    return "\n\n".join(["# Commands", NOTE, lead, *command_sections(main)]) + "\n"


def call(name, thing):
    """The signature without annotations, which an editor shows better."""
    if isinstance(thing, property) or inspect.isabstract(thing) or not callable(thing):
        return name
    try:
        parameters = [p.replace(annotation=p.empty) for p in inspect.signature(thing).parameters.values()]
    except ValueError:
        return name
    text = str(inspect.Signature([p for p in parameters if p.name != "self"]))
    return name + re.sub(r"=NOTHING|=<.*?>", "=…", text)


def api_section(name):
    thing = getattr(seidkit, name)
    parts = [f"## {name}", f"`{call(f'seidkit.{name}', thing)}`", inspect.getdoc(thing)]
    members = [key for key, value in vars(thing).items() if not key.startswith("_") and inspect.getdoc(value)]
    described = [
        f"- `{call(key, getattr(thing, key))}`: {' '.join(inspect.getdoc(getattr(thing, key)).split())}"
        for key in members
        if inspect.isroutine(vars(thing)[key]) or isinstance(vars(thing)[key], property)
    ]
    return "\n\n".join([*parts, "\n".join(described)]).rstrip()


def api_page():
    lead = (
        "These are the names of the `seidkit` package itself. `seidkit.audio`, `.formats`, `.metrics`, `.latency`, "
        "`.store`,\n`.testing` and `.training` are described with their subjects; "
        "`hookimpl` marks a [plugin's](plugins.md) hook."
    )
    names = sorted(set(seidkit.__all__) - {"hookimpl"}, key=str.lower)
    return "\n\n".join(["# Python API", NOTE, lead, *map(api_section, names)]) + "\n"


PAGES = {FOLDER / "cli.md": cli_page, FOLDER / "api.md": api_page}

if __name__ == "__main__":
    for path, write in PAGES.items():
        path.write_text(write(), encoding="utf-8")
