"""`seidkit store`: look after the enrolled labels."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from seidkit.cli.detector_options import detector_options, make_detector

if TYPE_CHECKING:
    from seidkit.store import PrototypeStore


def _path(_context: click.Context, _option: click.Parameter, given: str | None) -> str:
    from seidkit.store import default_path

    return given or str(default_path())


store_option = click.option(
    "--store",
    type=click.Path(dir_okay=False),
    callback=_path,
    help="The file of enrolled labels. [default: SEIDKIT_STORE, else in your data folder]",
)
"""For commands that may create the store."""


@click.group("store")
def command() -> None:
    """List, rename, forget, export and import what you have enrolled."""


@command.command("list")
@click.option("--format", "-f", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
@store_option
def list_(form: str, store: str) -> None:
    """Show the labels with their examples, and the unnamed voices and sounds that you have reacted to."""
    from seidkit.output import open_output
    from seidkit.store import open_store

    contents = _contents(open_store(store))
    if not any(contents.values()):
        click.echo(f"{store} is empty; `seidkit enroll` adds to it.", err=True)
    with open_output(None) as stream:
        for line in [json.dumps(contents)] if form == "json" else _lines(contents):
            print(line, file=stream)


@command.command("rename")
@click.argument("label")
@click.argument("new_name")
@store_option
@detector_options("backend")
def rename(label: str, new_name: str, **options: Any) -> None:
    """Rename a label, or name an impression by its id."""
    detector = make_detector(**options)
    if any(one.id == label and not one.label for one in detector.store.impressions()):
        detector.name_impression(label, new_name)
    else:
        detector.rename(label, new_name)


@command.command("forget")
@click.argument("name")
@store_option
def forget(name: str, store: str) -> None:
    """Erase a label, or one example or impression by its id."""
    from seidkit.store import open_store

    open_store(store).forget(name)


@command.command("export")
@click.argument("file", type=click.Path())
@store_option
def export(file: str, store: str) -> None:
    """Copy the store, audio and all, to a new file."""
    from seidkit.store import export, open_store

    click.echo(f"Examples exported: {export(open_store(store), file)}", err=True)


@command.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@store_option
@detector_options("backend")
def import_(file: str, **options: Any) -> None:
    """Add what an exported file holds."""
    click.echo(f"Examples imported: {make_detector(**options).import_store(file)}", err=True)


def _contents(store: "PrototypeStore") -> dict[str, list[dict[str, Any]]]:
    impressions = store.impressions()
    regards = {one.label: one.regard for one in impressions}
    labels = [
        {
            "label": label.name,
            "path": [*label.ancestors, label.name],
            "own_voice": label.own_voice,
            "regard": regards.get(label.name, 0),
            "examples": [{"id": id, "seconds": round(seconds, 2)} for id, seconds in label.examples.items()],
        }
        for label in store.labels()
    ]
    unnamed = [
        {"id": x.id, "path": x.path, "regard": x.regard, "reactions": x.reactions} for x in impressions if not x.label
    ]
    return {"labels": labels, "impressions": unnamed}


def _lines(contents: dict[str, list[dict[str, Any]]]) -> Iterator[str]:
    for label in contents["labels"]:
        regard = f", regard {label['regard']:+}" if label["regard"] else ""
        yield f"{' > '.join(label['path'])}{', own voice' * label['own_voice']}{regard}"
        yield from (f"  {example['id']}  {example['seconds']:.1f} s" for example in label["examples"])
    for one in contents["impressions"]:
        yield f"{one['id']}  unnamed {one['path'][-1]}, regard {one['regard']:+}, reactions {one['reactions']}"
