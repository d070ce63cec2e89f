"""Pairs recordings whose names differ in their folders, audio suffix or case."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

import attrs

from seidkit.errors import EvaluationError
from seidkit.formats.names import is_audio, parts, stem

_Key = tuple[str, ...]


@attrs.frozen
class Pairing:
    """`pairs` gives each paired reference's name among the estimates."""

    pairs: Mapping[str, str]
    without_reference: tuple[str, ...]
    without_estimate: tuple[str, ...]


def pair_recordings(reference: Collection[str], estimated: Collection[str]) -> Pairing:
    """Pairs equal names, then names with an ending that no other name on either side has.

    `a` and `labels/a` pair with `audio/a.wav`. A name that could be either of two recordings is an error.
    """
    pairs = {name: name for name in reference if name in estimated}
    for with_suffix in (True, False):
        pairs |= _by_endings(
            _endings(reference, pairs, with_suffix), _endings(estimated, set(pairs.values()), with_suffix)
        )
    taken = set(pairs.values())
    left = (
        tuple(name for name in estimated if name not in taken),
        tuple(name for name in reference if name not in pairs),
    )
    _refuse_ambiguity(*left)
    return Pairing(pairs, *left)


def are_lone_files(reference: Collection[str], estimated: Collection[str]) -> bool:
    """Whether each side has one recording, and one of the two is only named after its label file."""
    return len(reference) == len(estimated) == 1 and not all(map(is_audio, [*reference, *estimated]))


def _key(name: str, with_suffix: bool = False) -> _Key:
    return parts((name if with_suffix else stem(name)).casefold())


def _endings(names: Iterable[str], paired: Collection[str], with_suffix: bool) -> dict[_Key, str]:
    """The endings that belong to one name only, if it is unpaired. A paired name still makes an ending ambiguous."""
    endings = [(key[at:], name) for name in names for key in [_key(name, with_suffix)] for at in range(len(key))]
    uses = Counter(ending for ending, _ in endings)
    return {ending: name for ending, name in endings if uses[ending] == 1 and name not in paired}


def _by_endings(reference: dict[_Key, str], estimated: dict[_Key, str]) -> Iterator[tuple[str, str]]:
    for ending, name in reference.items():
        if ending in estimated:
            yield name, estimated[ending]


def _refuse_ambiguity(estimated: Iterable[str], reference: Iterable[str]) -> None:
    """Names left on both sides are different recordings if their folders differ, but not if one only lacks them."""
    sides = [{name: _key(name) for name in names} for names in (reference, estimated)]
    for one, other in (sides, sides[::-1]):
        owners = defaultdict(list)
        for name, key in other.items():
            for at in range(len(key)):
                owners[key[at:]].append(name)
        for name, key in one.items():
            if len(owners.get(key, ())) > 1:
                first, second, *_ = owners[key]
                raise EvaluationError(f"{name!r} could be {first!r} or {second!r}; give it its folder and suffix")
