"""All that is done to one recording."""

from collections.abc import Callable

import attrs

from seidkit import formats
from seidkit.batch.plan import Outputs, Task, output_format
from seidkit.detector import Detector
from seidkit.errors import AudioError
from seidkit.events import Event
from seidkit.output import open_output

Progress = Callable[[float, float | None], None]


@attrs.frozen
class Result:
    """A recording's events, or else the one line that says why it failed."""

    name: str
    events: list[Event] = attrs.Factory(list)
    error: str | None = None


@attrs.frozen
class Worker:
    detector: Detector
    outputs: Outputs

    def run(self, task: Task, progress: Progress | None = None) -> Result:
        try:
            events = self.detector.detect(task.audio, progress=progress)
        except AudioError as error:
            return Result(str(task.audio), error=str(error))
        if file := task.files.get("events"):
            formats.files._make_folder(file.parent)
            with open_output(file) as stream:
                formats.write({str(task.audio): events}, stream, output_format(self.outputs.format))
        return Result(str(task.audio), events)
