"""Every error that seidkit raises on purpose. A message says what was wrong, where, and what to do."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class SeidkitError(Exception):
    """The root of seidkit's errors."""


class AudioError(SeidkitError):
    """Audio that cannot be read, or cannot be what the caller says it is."""


class AnnotationError(SeidkitError):
    """A label file that cannot be read or written."""


class EvaluationError(SeidkitError):
    """References and estimates that cannot be compared."""


class OntologyError(SeidkitError):
    """A label tree that is not a tree, or a label that is not in it."""


class SettingsError(SeidkitError):
    """Settings that are malformed, or that do not fit the backend."""


class PluginError(SeidkitError):
    """A backend, format or part that no plugin offers."""


class ModelError(SeidkitError):
    """A model folder that is damaged or too new, or parts that do not fit each other."""


class StoreError(SeidkitError):
    """A prototype store that cannot do what was asked."""


class EnrolmentError(SeidkitError):
    """Examples or a name that cannot be enrolled."""


class OutputError(SeidkitError):
    """Results that cannot be written where they were asked for."""


class StreamError(SeidkitError):
    """A stream that was used after its end, or whose input failed."""


class TrainingError(SeidkitError):
    """A recipe or corpus that cannot be trained on."""


@contextmanager
def blaming(place: object, failure: type[SeidkitError]) -> Iterator[None]:
    """Turns what goes wrong while a file is read into a `failure` that begins with the place."""
    try:
        yield
    except (OSError, ValueError, RecursionError, failure) as error:
        raise failure(f"{place}: {getattr(error, 'strerror', None) or error}") from error


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Returns `"; did you mean 'x'?"` for the choice nearest to a misspelt word, or nothing if none is near."""
    nearest = difflib.get_close_matches(word.lower(), list(choices), n=1)
    return f"; did you mean {nearest[0]!r}?" if nearest else ""
