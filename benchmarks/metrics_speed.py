"""Times seidkit's metrics beside sed_eval's, then seidkit alone at ten times the size. Needs the `test` extra."""

import importlib
import io
import random
import sys
import time
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

from seidkit import formats, metrics
from seidkit.events import Event
from seidkit.formats import Annotations

LABELS = [f"sound{number}" for number in range(10)]


def scenes(files: int, events: int) -> tuple[Annotations, Annotations]:
    """An event every 3 s on average. Its estimate is about 0.1 s off, and one in ten has a random label."""
    dice = random.Random(0)

    def truth() -> Event:
        start = dice.uniform(1, 3 * events)
        return Event(dice.choice(LABELS), start, start + dice.uniform(1, 4))

    def guess(event: Event) -> Event:
        label = event.label if dice.random() < 0.9 else dice.choice(LABELS)
        return Event(label, event.start + dice.gauss(0, 0.1), event.end + dice.gauss(0, 0.1), dice.random())

    reference = {f"{number}.wav": [truth() for _ in range(events)] for number in range(files)}
    return reference, {name: list(map(guess, found)) for name, found in reference.items()}


def timed(work: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """The least CPU time of some runs, and the result."""
    seconds = []
    for _ in range(repeats):
        began = time.process_time()
        result = work()
        seconds.append(time.process_time() - began)
    return min(seconds), result


def peer_f1(scorer: Any, pairs: list[list[Any]]) -> float:
    for pair in pairs:
        scorer.evaluate(*pair)
    return float(scorer.overall_f_measure()["f_measure"])


def beside_sed_eval() -> None:
    """sed_eval gets its own containers ready made, while seidkit's time includes reading the Event lists."""
    sys.modules.setdefault("pkg_resources", ModuleType("pkg_resources"))  # dcase_util imports it without need
    peer, container = importlib.import_module("sed_eval").sound_event, importlib.import_module("dcase_util").containers
    sides = scenes(100, 100)
    rows = [
        [[{"event_label": e.label, "onset": e.start, "offset": e.end} for e in side[name]] for side in sides]
        for name in sides[0]
    ]
    pairs = [list(map(container.MetaDataContainer, pair)) for pair in rows]
    print(
        "| 100 files of 100 events | seidkit ms | sed_eval ms | Times faster | F1 | sed_eval's F1 |\n"
        + "|---" * 6
        + "|"
    )
    for name, ours, theirs in [
        ("Segments of 1 s", partial(metrics.segment_scores, *sides), peer.SegmentBasedMetrics(LABELS, 1.0)),
        (
            "Segments of 0.1 s",
            partial(metrics.segment_scores, *sides, segment_s=0.1),
            peer.SegmentBasedMetrics(LABELS, 0.1),
        ),
        ("Events", partial(metrics.event_scores, *sides), peer.EventBasedMetrics(LABELS)),
    ]:
        (our_s, scores), (their_s, f1) = timed(ours), timed(partial(peer_f1, theirs, pairs), repeats=1)
        speed = f"{1000 * our_s:.1f} | {1000 * their_s:.0f} | {their_s / our_s:.0f}"
        print(f"| {name} | {speed} | {scores.overall.f1:.6f} | {f1:.6f} |")


def jobs(files: int, events: int) -> dict[str, Callable[[], object]]:
    reference, estimated = scenes(files, events)
    return {
        "Segments": partial(metrics.segment_scores, reference, estimated),
        "Events": partial(metrics.event_scores, reference, estimated),
        "Intersections": partial(metrics.intersection_scores, reference, estimated),
        "Groups": partial(metrics.group_scores, reference, estimated),
        "PSDS, 50 thresholds": partial(metrics.psds, reference, estimated, durations_s=3 * events + 5),
        "`evaluate` without PSDS": partial(
            metrics.evaluate, reference, {f"audio/{n}": e for n, e in estimated.items()}
        ),
        "Write and read CSV": partial(round_trip, estimated, "csv"),
        "Write and read JSON": partial(round_trip, estimated, "json"),
    }


def round_trip(annotations: Annotations, format: str) -> Annotations:
    stream = io.StringIO()
    formats.write(annotations, stream, format)
    return formats.find_format(format).read(stream.getvalue())


def growth() -> None:
    sizes = [jobs(100, 100), jobs(1000, 100), jobs(100, 1000)]
    print("\n| ms | 100 files of 100 events | 1,000 files | 1,000 events each |\n" + "|---" * 4 + "|")
    for name in sizes[0]:
        print(f"| {name} | " + " | ".join(f"{1000 * timed(size[name], 2)[0]:.0f}" for size in sizes) + " |")


if __name__ == "__main__":
    beside_sed_eval()
    growth()
