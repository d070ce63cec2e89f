"""All that is done to one recording. The network hears it once; pictures, pages and clips only decode it again."""

import errno
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import attrs

from seidkit.batch.plan import Outputs, Task
from seidkit.detector import Detector
from seidkit.errors import AudioError, OutputError
from seidkit.events import Event
from seidkit.output import make_folder, open_output
from seidkit.views.writing import write_events

if TYPE_CHECKING:
    from seidkit.scores import Explanation
    from seidkit.scores.scoring import FrameScorer

Progress = Callable[[float, float | None], None]


@attrs.frozen
class Result:
    """A recording's events, or else the one line that says why it failed."""

    name: str
    events: Sequence[Event] = ()
    explanations: "Sequence[Explanation]" = ()
    error: str | None = None


@attrs.frozen
class Worker:
    """`inputs` are the recordings that lie in the folder of clips."""

    detector: Detector
    outputs: Outputs
    explain: tuple[str, ...]
    inputs: tuple[Path, ...]

    def run(self, task: Task, progress: Progress | None = None) -> Result:
        """An output that cannot be written raises, since the next recording's would fare no better."""
        try:
            result = self._detect(task, progress)
            self._show(task, result.events)
        except (AudioError, OutputError) as error:
            if isinstance(error, OutputError) and getattr(error.__cause__, "errno", None) != errno.ENAMETOOLONG:
                raise
            return Result(str(task.audio), error=str(error))
        return result

    def _detect(self, task: Task, progress: Progress | None) -> Result:
        if not (self.explain or "scores" in task.files):
            return Result(str(task.audio), self.detector.detect(task.audio, progress=progress))
        from seidkit.scores.explanation import Explainer

        explainers = [Explainer(self.detector.rules, label) for label in self.explain]
        with ExitStack() as stack:
            scorers = [stack.enter_context(self._scoring(task.files["scores"]))] if "scores" in task.files else []
            events = self.detector.detect(task.audio, progress=progress, observers=[*explainers, *scorers])
        return Result(str(task.audio), events, [explainer.finish(events) for explainer in explainers])

    @contextmanager
    def _scoring(self, file: Path) -> Iterator["FrameScorer"]:
        from seidkit.scores.files import score_writer
        from seidkit.scores.scoring import FrameScorer, reported_labels

        labels = reported_labels(rules := self.detector.rules)
        with _created(file) as stream:
            yield (scorer := FrameScorer(rules, labels, score_writer(labels, stream)))
            scorer.finish()

    def _show(self, task: Task, events: Sequence[Event]) -> None:
        """The events' file comes last, so a recording that has one is done."""
        channel = self.detector.settings.channel
        if self.outputs.clips is not None:
            from seidkit.views.clips import save_clips

            save_clips(task.audio, events, self.outputs.clips, channel=channel, name=task.stem, inputs=self.inputs)
        if file := task.files.get("plots"):
            from seidkit.views.picture import plot

            make_folder(file.parent)
            plot(task.audio, events, file, channel=channel)
        if file := task.files.get("events"):
            with _created(file) as stream:
                write_events([(str(task.audio), events)], stream, self.outputs.format, channel=channel)


@contextmanager
def _created(file: Path) -> Iterator[TextIO]:
    make_folder(file.parent)
    with open_output(file) as stream:
        yield stream
