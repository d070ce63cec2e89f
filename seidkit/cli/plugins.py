"""`seidkit plugins`: what is installed, and where it comes from."""

import click


@click.command("plugins")
def command() -> None:
    """List the installed plugins and what each adds. The exit status is 1 if anything had to be skipped."""
    from seidkit.registry import Registry

    problems: list[str] = []
    click.echo(Registry(report=problems.append).describe())
    for problem in problems:
        click.echo(problem, err=True)
    raise SystemExit(1 if problems else 0)
