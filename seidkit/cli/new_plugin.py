"""`seidkit new-plugin`: a package to start a plugin from."""

import click


@click.command("new-plugin")
@click.argument("name")
def command(name: str) -> None:
    """Write the package seidkit-NAME here: a small working backend, with its tests. It prints the folder."""
    from seidkit.scaffold import new_plugin

    folder = new_plugin(name)
    click.echo(folder)
    click.echo(f'Next: pip install -e "./{folder}[test]" && pytest {folder}', err=True)
