"""Match functions and files between two versions of the code by what they contain, and only then by name."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, Protocol

import numpy as np

from codedefect.base.arrays import Floats, ranges
from codedefect.source.contents import NO_WORDS, Words, word_ids, word_weights
from codedefect.source.identity import MAX_SKETCH_DISTANCE

Key = tuple[str, str, str]  # path, name and signature
MIN_SIMILARITY = 0.5
"""Code that shares less than this part of its words with an earlier function does not come from it."""
# What is added to the similarity of two units, when ranking pairs, for an equal path and name, name, and signature.
_PATH_AND_NAME_BONUS, _NAME_BONUS, _SIGNATURE_BONUS = 0.3, 0.1, 0.01
_MAX_CANDIDATES = 5


class Named(Protocol):
    """A function, or a file if the name is empty."""

    @property
    def path(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def signature(self) -> str: ...


class UnitVersion(NamedTuple):
    """A function or file as it is in one revision or in the baseline, with its findings."""

    path: str
    name: str
    signature: str
    sketch: int  # a similarity hash, for units whose words are not known
    values: dict[str, float]  # by rule id, the measured value for each rule that it violates
    words: Words = NO_WORDS
    renewals: int = 0  # how often a baseline accepted it again unchanged, so that the entry differs each time
    # A baseline does not store the rest.
    sums: Mapping[str, float] = MappingProxyType({})  # its `SUMMED_METRICS`
    logic: int | None = None  # equal for versions that differ only in comments, imports and layout
    lines: tuple[int, int] = 0, 0  # its first and last
    ignored_rules: Sequence[str] = ()


def key_of(item: Named) -> Key:
    return item.path, item.name, item.signature


def match(now: Sequence[UnitVersion], earlier: Sequence[UnitVersion]) -> dict[Key, UnitVersion]:
    """Map the key of each unit of `now` to its version in `earlier`, if it has one.

    The most similar pairs are taken first, and nothing is matched twice, so a copy counts as new. `now` must include
    every unit of `earlier` that still exists.
    """
    unmatched = {key_of(unit): unit for unit in earlier}
    matched = {
        key_of(unit): unmatched.pop(key_of(unit))
        for unit in now
        if (old := unmatched.get(key_of(unit))) and (old.sketch, old.values) == (unit.sketch, unit.values)
    }
    if not unmatched:
        return matched
    index = SimilarityIndex(list(unmatched.values()))
    pairs = [
        (-score, key_of(unit), key_of(old))
        for unit in now
        if key_of(unit) not in matched
        for score, old in index.candidates(unit)
    ]
    for _, key, old_key in sorted(pairs):
        if key not in matched and old_key in unmatched:
            matched[key] = unmatched.pop(old_key)
    return matched


class SimilarityIndex:
    """Compares one unit with many others at once."""

    def __init__(self, units: Sequence[UnitVersion]) -> None:
        self.units = units
        self._sketches = np.array([unit.sketch for unit in units], np.uint64)
        self._paths, self._names, self._signatures = (
            np.array([hash(key_of(unit)[part]) for unit in units]) for part in range(3)
        )
        words = np.concatenate([NO_WORDS, *(unit.words for unit in units)])
        owners, order = np.arange(len(units)).repeat([len(unit.words) for unit in units]), words.argsort()
        self._ids, self._owners, self._weights = word_ids(words)[order], owners[order], word_weights(words)[order]
        self._sizes = np.bincount(self._owners, self._weights, len(units))
        self._is_debt = (self._sizes > 0) & np.array([bool(unit.values) for unit in units], bool)

    def candidates(self, unit: UnitVersion) -> list[tuple[float, UnitVersion]]:
        """Return the few units that could be earlier versions of `unit`, each with a score. The higher, the likelier.

        A name that stays in its file is enough. The made-up name of a callback is not, if the old one had a finding.
        """
        similarity = self._similarity(unit, (self._sizes + word_weights(unit.words).sum()) / 2)
        has_name = self._names == hash(unit.name)
        has_path_and_name = has_name & (self._paths == hash(unit.path))
        is_anonymous = unit.name.rpartition(".")[2].startswith("<") and len(unit.words) > 0
        eligible = np.flatnonzero((similarity >= MIN_SIMILARITY) | has_path_and_name & ~(self._is_debt & is_anonymous))
        bonus = np.where(has_path_and_name & (not is_anonymous), _PATH_AND_NAME_BONUS, _NAME_BONUS) * has_name
        score = similarity + bonus + _SIGNATURE_BONUS * (has_path_and_name & (self._signatures == hash(unit.signature)))
        best = eligible[(-score[eligible]).argsort(kind="stable")[:_MAX_CANDIDATES]]
        return [(score[number], self.units[number]) for number in best.tolist()]

    def containing(self, unit: UnitVersion) -> list[UnitVersion]:
        """Return the units that hold most of the words of `unit`, which may therefore have been a part of them."""
        similarity = self._similarity(unit, np.full(len(self.units), float(word_weights(unit.words).sum())))
        return [self.units[number] for number in np.flatnonzero(similarity >= MIN_SIMILARITY).tolist()]

    def _similarity(self, unit: UnitVersion, total: Floats) -> Floats:
        """Return the weight of the words that `unit` shares with each other one, as a part of `total`.

        Where words are missing, it is estimated from the sketches. A file and a function have nothing in common.
        """
        first, stop = (self._ids.searchsorted(word_ids(unit.words), side) for side in ("left", "right"))
        found = ranges(first, stop - first)
        by_words = np.bincount(self._owners[found], self._weights[found], len(self.units)) / np.maximum(total, 1)
        distance = np.bitwise_count(self._sketches ^ np.uint64(unit.sketch))
        by_sketch = np.maximum(1 - distance * (1 - MIN_SIMILARITY) / MAX_SKETCH_DISTANCE, 0)
        similarity: Floats = np.where((self._sizes > 0) & (len(unit.words) > 0), by_words, by_sketch)
        similarity[(self._names == hash("")) == bool(unit.name)] = 0
        return similarity
