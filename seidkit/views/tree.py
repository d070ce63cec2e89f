"""The label tree as text."""

from collections.abc import Iterator

from seidkit.detector import Detector
from seidkit.engine.rules import Rules
from seidkit.events import UNKNOWN, printable
from seidkit.ontology import ROOT, SPEECH


def tree_lines(detector: Detector) -> list[str]:
    """A line for each label that can be reported, with its threshold."""
    rules = detector.rules
    rows = [(printable(lines + label), label) for lines, label in _branches(rules, ROOT, "")]
    width = max(len(text) for text, _ in [("label", ""), *rows])
    lines = [f"{text:{width}}  {rules.threshold(label):9.2f}  {_remark(rules, label)}".rstrip() for text, label in rows]
    return [f"{'label':{width}}  threshold", *lines]


def _branches(rules: Rules, node: str, indent: str) -> Iterator[tuple[str, str]]:
    for label in (children := _children(rules, node)):
        twig, below = ("", "") if node == ROOT else ("└─ ", "   ") if label == children[-1] else ("├─ ", "│  ")
        yield indent + twig, label
        yield from _branches(rules, label, indent + below)


def _children(rules: Rules, node: str) -> list[str]:
    ontology = rules.vocabulary.ontology
    children = ontology.children(node) if node == ROOT or node in ontology else ()
    known = rules.backend.reportable | {step for label in rules.vocabulary.enrolled for step in ontology.path(label)}
    return [label for label in dict.fromkeys((*children, *[UNKNOWN] * (node == ROOT))) if label in known]


def _remark(rules: Rules, label: str) -> str:
    if label in rules.vocabulary.enrolled:
        return "enrolled"
    return "only with --only" if SPEECH in rules.path(label)[:-1] else ""
