"""Find the places that repeat some of one function's code, for whoever is about to edit it."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from codedefect.copies.codebase import UNREADABLE, Codebase, CodeIndex, combined

_SEED_LINES = 3  # a match starts from so many lines in a row with the same shape
_MAX_SEED_COPIES = 30  # a seed with more is an idiom
_MIN_LINES, _MIN_OPERANDS, _MIN_SAME_OPERANDS = 5, 15, 0.7
_MIN_STATEMENTS = 4  # lines that are not part of a signature


class Twin(NamedTuple):
    """Another place with the same statements, and mostly the same names and values."""

    own_lines: tuple[int, int]
    path: str
    lines: tuple[int, int]
    size: int  # in lines of code
    is_exact: bool


def twins(code: Codebase, path: str, first_line: int, last_line: int) -> list[Twin]:
    """Return the places outside some lines of a file that repeat a part of them, longest first."""
    index = code.index
    own = index.positions(code.file_number[path], first_line, last_line)
    if len(own) < _MIN_LINES:
        return []
    count = len(index) - _SEED_LINES + 1
    seeds = combined(*(index.shape[step : step + count] for step in range(_SEED_LINES)))
    own_seeds = seeds[own.start : own.stop - _SEED_LINES + 1]
    places: dict[int, list[int]] = {}
    for position in np.flatnonzero(np.isin(seeds, own_seeds)).tolist():
        if not own.start - _SEED_LINES < position < own.stop:
            places.setdefault(int(seeds[position]), []).append(position)
    found = []
    ends: dict[int, int] = {}  # by the distance between two stretches, where the last match of them ended
    for start, seed in enumerate(own_seeds.tolist(), own.start):
        for other in others if len(others := places.get(seed, [])) <= _MAX_SEED_COPIES else ():
            if start >= ends.get(other - start, 0):
                size = _matching_lines(index, start, other, own)
                ends[other - start] = start + size
                if twin := _twin(code, start, other, size):
                    found.append(twin)
    return sorted(found, key=lambda twin: -twin.size)


def _matching_lines(index: CodeIndex, start: int, other: int, own: range) -> int:
    """Return how many lines from two positions have the same shapes, within `own` and within the other's file."""
    other_stop = own.start if index.file[other] == index.file[start] and other < start else len(index)
    most = min(own.stop - start, other_stop - other, int(index.file_starts[index.file[other] + 1]) - other)
    is_same = index.shape[start : start + most] == index.shape[other : other + most]
    return int(np.append(is_same, False).argmin())


def _twin(code: Codebase, start: int, other: int, size: int) -> Twin | None:
    index = code.index
    mine, theirs = index.sums_in(start, start + size), index.sums_in(other, other + size)
    same = sum(map(int.__eq__, mine, theirs, strict=False))
    if size < _MIN_LINES or len(mine) < _MIN_OPERANDS or same < _MIN_SAME_OPERANDS * len(mine):
        return None
    with suppress(*UNREADABLE):
        if sum(not code.is_in_signature(position) for position in range(start, start + size)) < _MIN_STATEMENTS:
            return None
    own_lines, lines = ((int(index.number[at]), int(index.number[at + size - 1])) for at in (start, other))
    is_exact = bool((index.exact[start : start + size] == index.exact[other : other + size]).all())
    return Twin(own_lines, code.path_at(other), lines, size, is_exact)
