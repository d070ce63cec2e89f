"""Picks each label's threshold from labelled recordings."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

import attrs

from seidkit.audio import find_audio
from seidkit.detector import Detector
from seidkit.engine.rules import Rules
from seidkit.errors import AudioError, EvaluationError
from seidkit.events import Event
from seidkit.formats import UNNAMED, Annotations
from seidkit.metrics import Scores, align_labels, segment_scores
from seidkit.metrics.evaluation import pairing_of
from seidkit.metrics.labels import listing
from seidkit.scores.trials import Trial, with_thresholds
from seidkit.settings import Settings

AnyPath = str | os.PathLike[str]
Metric = Callable[[Annotations, Annotations], Scores]

THRESHOLDS = (*(step / 20 for step in range(2, 20)), 0.98)


@attrs.frozen
class Choice:
    """One label's number of reference events, and its threshold and F1 before and after."""

    events: int
    old_threshold: float
    threshold: float
    old_f1: float
    f1: float


@attrs.frozen
class Tuning:
    """`notes` say what was left out. `errors` has a line for each recording that could not be read."""

    settings: Settings
    choices: Mapping[str, Choice]
    notes: tuple[str, ...]
    errors: tuple[str, ...]


def tune(
    detector: Detector,
    reference: Annotations,
    audio: AnyPath | Iterable[AnyPath],
    *,
    metric: Metric = segment_scores,
    renames: Mapping[str, str] | None = None,
    progress: Callable[[float], None] | None = None,
) -> Tuning:
    """Returns the detector's settings with the threshold that gives each of the reference's labels its best F1.

    Recordings and labels are paired as `evaluate` pairs them. One pass over the audio tries every threshold.
    Labels affect each other, so a second pass measures the chosen set, which is dropped if it is no better.
    """
    rules, tell = detector.rules, progress or (lambda share: None)
    truth, notes = _truth(rules, reference, audio, renames)
    labels = _labels(truth)
    candidates = [rules, *(with_thresholds(rules, dict.fromkeys(labels, threshold)) for threshold in THRESHOLDS)]
    found, errors = _hear(detector, list(truth), candidates, lambda share: tell(0.8 * share))
    truth = {name: events for name, events in truth.items() if name in found[0]}
    if not _labels(truth):
        raise EvaluationError("; ".join(["no labelled event is left to tune on", *errors[:1]]))
    before, *tried = (_judge(metric, truth, estimated) for estimated in found)
    tuned, after = with_thresholds(rules, _best(rules, before, tried)), before
    if tuned.settings != rules.settings:
        checker = Detector(rules.backend, detector.store, tuned.settings)
        after = _judge(metric, truth, _hear(checker, list(truth), [tuned], lambda share: tell(0.8 + 0.2 * share))[0][0])
    if sum(after.values()) <= sum(before.values()):
        tuned, after = rules, before
    choices = {
        label: Choice(count, rules.threshold(label), tuned.threshold(label), before[label], after[label])
        for label, count in _labels(truth).items()
    }
    return Tuning(tuned.settings, choices, tuple(notes), tuple(errors))


def _truth(
    rules: Rules, reference: Annotations, audio: AnyPath | Iterable[AnyPath], renames: Mapping[str, str] | None
) -> tuple[Annotations, list[str]]:
    """The reference by audio file and in the detector's own labels, and notes on the rest."""
    pairing = pairing_of(reference, dict.fromkeys(map(str, find_audio(audio))))
    known = [x for x in rules.backend.reportable | rules.vocabulary.enrolled if rules.shown(x) == rules.path(x)]
    paired = {file: reference[name] for name, file in pairing.pairs.items()}
    try:
        aligned = align_labels({UNNAMED: [Event(x, 0, 0) for x in known]}, paired, renames=renames, ignore_others=True)
    except EvaluationError:
        raise EvaluationError(
            f"the detector reports none of the labels ({listing(_labels(paired))}); map them to its own, or enrol them"
        ) from None
    left_out = {
        "Recordings without labels": pairing.without_reference,
        "Labelled recordings without audio": pairing.without_estimate,
        "Labels that the detector does not report": aligned.others,
    }
    notes = [f"{what}, left out: {len(names)} ({listing(names)})" for what, names in left_out.items() if names]
    return aligned.estimated, notes


def _labels(annotations: Annotations) -> dict[str, int]:
    return dict(sorted(Counter(event.label for events in annotations.values() for event in events).items()))


def _judge(metric: Metric, truth: Annotations, estimated: Annotations) -> dict[str, float]:
    labels = _labels(truth).keys()
    wanted = {name: [event for event in events if labels & set(event.path)] for name, events in estimated.items()}
    scores = metric(truth, align_labels(truth, wanted).estimated)
    return {label: scores.by_label[label].f1 for label in labels}


def _best(rules: Rules, before: Mapping[str, float], tried: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """Of equally good thresholds the middle one, which leaves a margin on both sides."""
    chosen = {}
    for label, f1 in before.items():
        if (best := max(trial[label] for trial in tried)) > f1:
            equals = [x for x, trial in zip(THRESHOLDS, tried, strict=True) if trial[label] == best]
            chosen[label] = equals[len(equals) // 2]
    inheriting = [label for label in before if label not in chosen and chosen.keys() & set(rules.path(label))]
    return chosen | {label: rules.threshold(label) for label in inheriting}


def _hear(
    detector: Detector, files: Sequence[str], candidates: Sequence[Rules], progress: Callable[[float], None]
) -> tuple[list[dict[str, list[Event]]], list[str]]:
    """Each candidate's events by file, and the errors. The first candidate is the detector's own."""
    found, errors = [dict[str, list[Event]]() for _ in candidates], list[str]()

    def tell(part: float) -> None:
        progress((len(found[0]) + len(errors) + part) / len(files))

    for file in files:
        try:
            heard = _try_rules(detector, file, candidates[1:], tell)
        except AudioError as error:
            errors.append(str(error))
            continue
        for by_file, events in zip(found, heard, strict=True):
            by_file[file] = events
    return found, errors


def _try_rules(
    detector: Detector, audio: str, others: Sequence[Rules], progress: Callable[[float], None]
) -> list[list[Event]]:
    """The detector's own events, and then those under each of the `others`. `progress` gets the share done."""
    trials, length_s = [Trial(rules) for rules in others], 0.0

    def note(heard_s: float, all_s: float | None) -> None:
        nonlocal length_s
        length_s = heard_s
        progress(min(heard_s / all_s, 1) if all_s else 0)

    own = detector.detect(audio, progress=note, observers=trials)
    return [own, *(trial.finish(length_s) for trial in trials)]
