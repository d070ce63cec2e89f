"""What a parent process can ask of a running session: a JSON object a line, with its `command` and that one's keys."""

import json
import warnings
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from seidkit.audio import Audio
from seidkit.audio.limits import check_channels
from seidkit.errors import SeidkitError
from seidkit.personal import EnrolmentWarning
from seidkit.personal.impressions import Reaction
from seidkit.records import build
from seidkit.settings import Settings

if TYPE_CHECKING:
    from seidkit.live.session import Session


class Command(ABC):
    @abstractmethod
    def run(self, session: "Session") -> dict[str, Any] | None:
        """Returns what the reply should hold."""


@attrs.frozen
class Enroll(Command):
    label: str
    files: tuple[Path, ...] = ()
    events: tuple[int, ...] = ()
    parent: str | None = None
    own_voice: bool | None = None

    def run(self, session: "Session") -> dict[str, Any]:
        clips: list[Audio] = [*self.files, *map(session.stream.audio, self.events)]
        with warnings.catch_warnings(action="ignore", category=EnrolmentWarning):  # the reply has them
            rate = session.stream.sample_rate
            return attrs.asdict(session.detector.enroll(self.label, clips, rate, self.parent, own_voice=self.own_voice))


@attrs.frozen
class Feedback(Command):
    reaction: Reaction
    event: int | None = None

    def run(self, session: "Session") -> dict[str, Any]:
        impression = session.pass_through.react(self.reaction, self.event)
        return {"impression": impression and impression.id, "regard": impression and impression.regard}


@attrs.frozen
class Name(Command):
    impression: str
    label: str
    parent: str | None = None

    def run(self, session: "Session") -> None:
        session.detector.name_impression(self.impression, self.label, self.parent)


@attrs.frozen
class Forget(Command):
    name: str

    def run(self, session: "Session") -> None:
        session.detector.store.forget(self.name)


@attrs.frozen
class Configure(Command):
    settings: Settings

    def run(self, session: "Session") -> None:
        check_channels(session.input.channels, self.settings.channel, session.input.name)
        session.stream.settings = self.settings


@attrs.frozen
class Stop(Command):
    def run(self, session: "Session") -> None:
        session.stop()


COMMANDS = {kind.__name__.lower(): kind for kind in (Enroll, Feedback, Name, Forget, Configure, Stop)}


def answer(session: "Session", line: bytes) -> dict[str, Any]:
    """Carries out a request. One that fails is answered with its `error`, and never ends the session."""
    request = None
    try:
        table = json.loads(line)
        if not isinstance(table, dict):
            raise ValueError("a request must be a JSON object")
        request = tag if isinstance(tag := table.pop("request", None), str | int) else None
        if (kind := COMMANDS.get(str(table.pop("command", None)))) is None:
            raise ValueError(f"a request needs a command: {', '.join(COMMANDS)}")
        return {"request": request, "ok": True, **(build(kind, table).run(session) or {})}
    except (SeidkitError, ValueError, RuntimeError) as error:  # the last: JSON nested too deeply, or an unknown ~user
        return {"request": request, "ok": False, "error": str(error)}
