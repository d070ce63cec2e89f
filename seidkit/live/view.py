"""A session in a terminal: ended events scroll by, above the input level and what sounds now."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rich.console import Console
from rich.live import Live
from rich.text import Text

if TYPE_CHECKING:
    from seidkit.live.session import Message

REFRESH_S = 0.25
"""The heartbeat that keeps the level moving."""
_BAR, _RANGE_DB = 20, 80


def show(messages: Iterable["Message"], console: Console | None = None) -> None:
    """All text is `Text`, so that a label is never read as markup."""
    sounding, level_db, passing = dict[int, str](), -float(_RANGE_DB), False
    with Live(console=console or Console(), auto_refresh=False, transient=True) as live:
        for message in messages:
            kind = message["kind"]
            if kind in ("started", "updated"):
                sounding[message["id"]] = message["class"]
            elif kind == "ended":
                del sounding[message["id"]]
            level_db = message.get("level_db", level_db)
            passing = message["action"] == "open" if kind == "pass_through" else passing
            if line := _line(message):
                live.console.print(Text(line))
            live.update(_status(level_db, passing, sounding.values()), refresh=True)


def _line(message: "Message") -> str | None:
    clock = message["wall_start" if message["kind"] == "ended" else "wall_time"][11:19]
    match message["kind"]:
        case "ready":
            return f"{clock}  listening to {message['input']} at {message['sample_rate']} Hz; Ctrl-C stops"
        case "ended":
            return f"{clock}  {message['class']:20} {message['end'] - message['start']:6.1f} s  {message['score']:.2f}"
        case "pass_through":
            return f"{clock}  pass-through {message['action']}s: {message['reason']}"
        case "dropped":
            return f"{clock}  {message['seconds']} s of input were lost"
        case "reply":
            return f"{clock}  {message.get('error', 'done')}"
    return None


def _status(level_db: float, passing: bool, labels: Iterable[str]) -> Text:
    filled = max(0, round(_BAR * (1 + level_db / _RANGE_DB)))
    return Text.assemble(
        (f"{'#' * filled:.<{_BAR}} {level_db:4.0f} dB  ", "green"),
        ("pass-through  " if passing else "", "yellow"),
        (", ".join(labels), "bold"),
    )
