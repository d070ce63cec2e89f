"""The options that describe a detector, which several commands share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from seidkit.detector import Detector
    from seidkit.settings import Settings

Command = TypeVar("Command", bound=Callable[..., Any])


def _thresholds(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, float]:
    """By label, with the empty label for all."""
    try:
        return {label: float(value) for label, _, value in (pair.rpartition("=") for pair in pairs)}
    except ValueError:
        raise click.BadParameter("write it as 0.6 for every label, or as dog=0.6 for one") from None


_FILE = click.Path(exists=True, dir_okay=False)
_OPTIONS = {
    "only": click.option(
        "--only", multiple=True, metavar="LABEL", help="Report this and what is under it; repeatable."
    ),
    "level": click.option(
        "--level", type=click.IntRange(1), metavar="N", help="Name no deeper than this; 1 is the top."
    ),
    "threshold": click.option(
        "--threshold", multiple=True, callback=_thresholds, metavar="[LABEL=]X", help="The score needed; repeatable."
    ),
    "channel": click.option("--channel", type=click.IntRange(1), metavar="N", help="Hear only this channel, from 1."),
    "settings": click.option("--settings", type=_FILE, help="A TOML file of settings, which options override."),
    "backend": click.option("--backend", metavar="NAME", help="A backend or a model folder. [default: hissnet]"),
    "store": click.option("--store", type=_FILE, help="Enrolled labels. [default: your own store, if you have one]"),
}


def detector_options(*names: str) -> Callable[[Command], Command]:
    """Adds the named options, or all of them. The command hands their values to `make_detector`."""

    def decorate(command: Command) -> Command:
        for name in reversed(names or list(_OPTIONS)):
            command = _OPTIONS[name](command)
        return command

    return decorate


def make_detector(backend: str | None = None, store: str | None = None, **settings: Any) -> "Detector":
    from seidkit.detector import Detector
    from seidkit.loading import DEFAULT_BACKEND

    return Detector(backend or DEFAULT_BACKEND, _store(store), _settings(**settings))


def files_read(store: str | None = None, settings: str | None = None, **_: Any) -> list[str]:
    """The files that these options name, which no output may replace."""
    return [file for file in (_store(store), settings) if file]


def _store(named: str | None) -> str | None:
    from seidkit.store import default_path

    return named or (str(own) if (own := default_path()).exists() else None)


def _settings(
    settings: str | None = None, only: tuple[str, ...] = (), threshold: dict[str, float] | None = None, **others: Any
) -> "Settings":
    import attrs

    from seidkit.settings import Settings

    saved, by_label = Settings.load(settings) if settings else Settings(), dict(threshold or {})
    overall = by_label.pop("", None)
    thresholds = {**(saved.thresholds if overall is None else {}), **by_label}
    given = {"labels": only or None, "threshold": overall, "thresholds": thresholds, **others}
    return attrs.evolve(saved, **{name: value for name, value in given.items() if value is not None})
