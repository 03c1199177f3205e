"""Match functions and files between two versions of the code, even if they were moved or renamed."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from codedefect.source.identity import MAX_SKETCH_DISTANCE


class MatchableUnit(Protocol):
    """A function or file that can be matched. A file's name is "", and `sketch` is a 64-bit similarity hash."""

    @property
    def path(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def signature(self) -> str: ...
    @property
    def sketch(self) -> int: ...


Key = tuple[str, str, str]  # path, name and signature
# Bits subtracted from the distance between two sketches if both path and name are equal, or only the name.
_PATH_AND_NAME_BONUS, _NAME_BONUS = 64, 6
_MAX_CANDIDATES = 5


def key_of(item: MatchableUnit) -> Key:
    return item.path, item.name, item.signature


def match(now: Sequence[MatchableUnit], earlier: Sequence[MatchableUnit]) -> dict[Key, int]:
    """Map the key of each item of `now` to the index of its version in `earlier`, if it has one.

    Equal keys match first. The rest are paired by the Hamming distance of their sketches, nearest first. Nothing is
    matched twice, so a copy counts as new. `now` must include every item of `earlier` that still exists.
    """
    index = {key_of(item): number for number, item in enumerate(earlier)}
    matched = {key: index.pop(key) for key in map(key_of, now) if key in index}
    unmatched = list(index.values())
    if not unmatched:
        return matched
    sketches = np.array([earlier[number].sketch for number in unmatched], np.uint64)
    paths, names = (np.array([hash(key[part]) for key in index]) for part in (0, 1))
    is_file = names == hash("")
    pairs = []
    for item in now:
        if key_of(item) not in matched:
            bonus = np.where(paths == hash(item.path), _PATH_AND_NAME_BONUS, _NAME_BONUS) * (names == hash(item.name))
            distance = np.bitwise_count(sketches ^ np.uint64(item.sketch)) - bonus
            alike = np.flatnonzero((distance <= MAX_SKETCH_DISTANCE) & (is_file == (not item.name)))
            nearest = alike[distance[alike].argsort(kind="stable")[:_MAX_CANDIDATES]]
            pairs += [(distance[candidate], key_of(item), unmatched[candidate]) for candidate in nearest]
    taken = set()
    for _, key, number in sorted(pairs):
        if key not in matched and number not in taken:
            matched[key] = number
            taken.add(number)
    return matched
