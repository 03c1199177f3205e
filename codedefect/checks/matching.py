"""Recognise functions and files across versions, through moved lines, new names and new paths."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from codedefect.source.identity import ALIKE_BITS


class Identified(Protocol):
    @property
    def path(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def signature(self) -> str: ...
    @property
    def sketch(self) -> int: ...


Key = tuple[str, str, str]
_SAME_PLACE, _SAME_NAME = 64, 6  # how many differing bits each makes up for
_MAX_CANDIDATES = 5


def key_of(item: Identified) -> Key:
    return item.path, item.name, item.signature


def match(now: Sequence[Identified], earlier: Sequence[Identified]) -> dict[Key, int]:
    """For those of `now` that have an earlier self, its index. Nothing is matched twice, so a copy is new.

    `now` must hold all that still exists of `earlier`.
    """
    index = {key_of(item): number for number, item in enumerate(earlier)}
    matched = {key: index.pop(key) for key in map(key_of, now) if key in index}
    gone = list(index.values())
    if not gone:
        return matched
    sketches = np.array([earlier[number].sketch for number in gone], np.uint64)
    paths, names = (np.array([hash(key[part]) for key in index]) for part in (0, 1))
    is_file = names == hash("")
    pairs = []
    for item in now:
        if key_of(item) not in matched:
            credit = np.where(paths == hash(item.path), _SAME_PLACE, _SAME_NAME) * (names == hash(item.name))
            distance = np.bitwise_count(sketches ^ np.uint64(item.sketch)) - credit
            alike = np.flatnonzero((distance <= ALIKE_BITS) & (is_file == (not item.name)))
            nearest = alike[distance[alike].argsort(kind="stable")[:_MAX_CANDIDATES]]
            pairs += [(distance[candidate], key_of(item), gone[candidate]) for candidate in nearest]
    taken = set()
    for _, key, number in sorted(pairs):
        if key not in matched and number not in taken:
            matched[key] = number
            taken.add(number)
    return matched
