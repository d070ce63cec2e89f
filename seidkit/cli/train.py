"""`seidkit train`: from a recipe to a model folder."""

import click


@click.command("train")
@click.argument("recipe", type=click.Path(exists=True, dir_okay=False))
def command(recipe: str) -> None:
    """Train a model from a TOML recipe. Run it again to resume. It prints the folder to give to --backend."""
    from seidkit.training import train

    click.echo(train(recipe))
