"""`seidkit labels`: the tree of what a detector can report."""

from typing import Any

import click

from seidkit.cli.detector_options import detector_options, make_detector
from seidkit.cli.lifetime import starting


@click.command("labels")
@detector_options("backend", "store", "settings")
def command(**options: Any) -> None:
    """Show the tree of labels, with the score that each needs."""
    with starting():
        from seidkit.output import open_output
        from seidkit.views.tree import tree_lines

        lines = tree_lines(make_detector(**options))
    with open_output(None) as stream:
        print(*lines, sep="\n", file=stream)
