"""Divide the lines that a change wrote in one file into spots: short stretches whose lines are about equally dense."""

import numpy as np

from codedefect.base.arrays import Floats, Ints

MAX_LINES = 8
_MAX_GAP = 2  # lines between two added ones, such as comments
_LIKE_DENSITY = 0.75  # a line joins a spot if it has this share of the density of the spot's densest line


def stretches(numbers: Ints, units: Ints, density: Floats) -> list[slice]:
    """Return slices that together cover all the lines, given each one's number, unit and density.

    A stretch grows around the densest line that is still free, and stays within one function.
    """
    number_of, unit_of, density_of = numbers.tolist(), units.tolist(), density.tolist()
    is_free = [True] * len(numbers) + [False]  # the last item also stands before the first line
    found = []

    def may_join(line: int, neighbour: int, far_end: int, seed: int) -> bool:
        return bool(
            is_free[line]
            and unit_of[line] == unit_of[seed]
            and abs(number_of[line] - number_of[neighbour]) <= _MAX_GAP + 1
            and abs(number_of[line] - number_of[far_end]) < MAX_LINES
            and density_of[line] >= _LIKE_DENSITY * density_of[seed]
        )

    for seed in np.argsort(-density, kind="stable").tolist():
        if is_free[seed]:
            first = last = seed
            while True:
                sides = (first - 1, first, last), (last + 1, last, first)
                if not (options := [line for line, near, far in sides if may_join(line, near, far, seed)]):
                    break
                line = max(options, key=density_of.__getitem__)
                first, last = min(first, line), max(last, line)
            is_free[first : last + 1] = [False] * (last + 1 - first)
            found.append(slice(first, last + 1))
    return found
