import importlib
import sys
from types import ModuleType

import pytest


@pytest.fixture(scope="session")
def sed_eval():
    """Its dcase_util imports pkg_resources, which setuptools no longer has and which scoring never calls."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "pkg_resources", ModuleType("pkg_resources"))
        return importlib.import_module("sed_eval").sound_event


@pytest.fixture(scope="session")
def sed_eval_scores():
    """Feeds one of sed_eval's scorers, file by file."""

    def score(scorer, reference, estimated, **options):
        for name in reference:
            sides = reference[name], estimated.get(name, [])
            scorer.evaluate(
                *([{"event_label": e.label, "onset": e.start, "offset": e.end} for e in side] for side in sides),
                **options,
            )
        return scorer

    return score


@pytest.fixture(scope="module")
def psds_eval():
    """psds_eval, with the two idioms restored that pandas 3 and numpy 2.4 removed."""
    import pandas
    from psds_eval import psds

    fillna = pandas.DataFrame.fillna
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            pandas.DataFrame,
            "fillna",
            lambda self, *values, method=None, **options: self.ffill() if method else fillna(self, *values, **options),
        )
        patch.setattr(psds, "int", lambda array: array.item(), raising=False)
        yield psds
