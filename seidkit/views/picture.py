"""A picture of a recording: its spectrogram, and under it the events."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from seidkit.audio import Audio, open_audio
from seidkit.events import Event, printable
from seidkit.extras import needing
from seidkit.output import open_output
from seidkit.views.lanes import Lane, lanes_of
from seidkit.views.spectrogram import COLOURS, Spectrogram, resampled, tick_heights

with needing("a picture", "matplotlib"):
    from matplotlib.axes import Axes
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.colors import LinearSegmentedColormap
    from matplotlib.figure import Figure
    from matplotlib.ticker import MultipleLocator

_WIDTH_IN, _SPECTROGRAM_IN, _ROW_IN, _DPI = 10, 1.9, 0.3, 130
_INK, _FAINT = "#2d3748", "#a0aec0"
_PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}  # or a label such as $x$ would be typeset
_STEPS_S = (0.01, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)


def plot(
    audio: Audio,
    events: Iterable[Event],
    path: str | os.PathLike[str] | None = None,
    *,
    sample_rate: int | None = None,
    channel: int | None = None,
) -> Figure:
    """Returns a matplotlib figure, and saves it if given a `path`, whose suffix tells the format."""
    spectrogram = Spectrogram(_WIDTH_IN * _DPI)
    with open_audio(audio, sample_rate, channel=channel) as source:
        for samples in resampled(source):
            spectrogram.feed(samples)
    named = isinstance(audio, str | os.PathLike)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = _figure(spectrogram, lanes_of(events), source.name if named else "")
        if path is not None:
            with open_output(path, inputs=[audio] if isinstance(audio, str | os.PathLike) else []) as stream:
                figure.savefig(stream.buffer, format=Path(path).suffix[1:].lower() or "png")
    return figure


def _figure(spectrogram: Spectrogram, lanes: list[Lane], title: str) -> Figure:
    heights = [_SPECTROGRAM_IN, _ROW_IN * max(1, sum(len(lane.rows) for lane in lanes))]
    figure = Figure((_WIDTH_IN, sum(heights) + 0.8), _DPI, layout="constrained")
    FigureCanvasAgg(figure)
    above, below = figure.subplots(2, sharex=True, height_ratios=heights)
    above.set_title(_shortened(title, 100), loc="left", color=_INK, size=10, weight="bold", **_PLAIN)
    _draw_spectrogram(above, spectrogram)
    _draw_lanes(below, lanes)
    _draw_time(below, max(spectrogram.duration_s, 0.01))
    for axes in (above, below):
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, labelsize=8.5)
    figure.draw_without_rendering()  # the names need the final layout, to know where they fit
    figure.set_layout_engine("none")
    _name_events(below, lanes)
    return figure


def _draw_spectrogram(axes: Axes, spectrogram: Spectrogram) -> None:
    shades, (low, high) = spectrogram.shades, spectrogram.limits
    colours, extent = LinearSegmentedColormap.from_list("level", COLOURS), (0, len(shades) * spectrogram.column_s, 0, 1)
    axes.imshow(shades.T, colours, vmin=low, vmax=high, extent=extent, origin="lower", aspect="auto")
    axes.set_facecolor(COLOURS[0])
    ticks = tick_heights()
    axes.set_yticks(list(ticks.values()), list(ticks), color=_INK)


def _draw_lanes(axes: Axes, lanes: list[Lane]) -> None:
    top = 0
    for lane in lanes:
        axes.axhspan(top + 0.04, top + len(lane.rows) - 0.04, color=lane.colour, alpha=0.07, linewidth=0)
        for at, row in enumerate(lane.rows, top):
            bars = [(event.start, event.duration) for event in row]
            axes.broken_barh(bars, (at + 0.13, 0.74), color=lane.colour, linewidth=0.5, zorder=2)
        place = axes.get_yaxis_transform()
        style = {"ha": "right", "va": "center", "size": 9, "weight": "bold", "color": lane.colour, **_PLAIN}
        axes.text(-0.006, top + len(lane.rows) / 2, _shortened(lane.branch, 20), transform=place, **style)
        top += len(lane.rows)
    if not lanes:
        axes.text(0.5, 0.5, "no events", transform=axes.transAxes, ha="center", va="center", color=_INK, size=9)
    axes.set(ylim=(max(top, 1), 0), yticks=[])


def _draw_time(axes: Axes, duration_s: float) -> None:
    step_s = next((step for step in _STEPS_S if duration_s <= 12 * step), 3600 * (duration_s // 36_000))
    axes.set_xlim(0, duration_s)
    axes.xaxis.set_major_locator(MultipleLocator(step_s))
    axes.xaxis.set_major_formatter(lambda time, _: f"{time:g} s" if duration_s < 120 else _clock(time, duration_s))
    axes.tick_params(labelcolor=_INK)
    axes.grid(axis="x", color=_FAINT, linewidth=0.4, alpha=0.6)


def _clock(time_s: float, duration_s: float) -> str:
    minutes, seconds = divmod(round(time_s), 60)
    return f"{minutes}:{seconds:02}" if duration_s < 3600 else f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def _name_events(axes: Axes, lanes: list[Lane]) -> None:
    end_s = axes.get_xlim()[1]
    for at, (colour, row) in enumerate((lane.colour, events) for lane in lanes for events in lane.rows):
        for event, room_end in zip(row, [*(later.start for later in row[1:]), end_s], strict=True):
            if room_end - event.start > end_s / 50:
                _name_event(axes, event, at + 0.52, room_end, colour)


def _name_event(axes: Axes, event: Event, height: float, room_end_s: float, colour: str) -> None:
    """On the bar if it fits, or else after it. In a crowd an event goes without."""
    pixel_s, label = axes.get_xlim()[1] / axes.bbox.width, _shortened(event.label, 30)
    places = [(event.start, event.end, "white"), (event.end, room_end_s, colour)]
    for start, end, ink in places:
        for words in (f"{label}  {event.score:.2f}", label):
            text = axes.text(start + 5 * pixel_s, height, words, va="center", size=8.5, color=ink, **_PLAIN)
            if (text.get_window_extent().width + 9) * pixel_s <= end - start:
                return
            text.remove()


def _shortened(text: str, length: int) -> str:
    text = printable(text)
    return text if len(text) <= length else f"{text[: length // 2]}…{text[1 - length // 2 :]}"
