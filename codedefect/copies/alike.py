"""Find stretches of code that are alike but for a renaming, and the operands in them that were not renamed.

This works on the index alone, in time proportional to its size, and most of what it finds is harmless.
`rename_checks.py` decides which of the leftovers look like mistakes.
"""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Ints, Mask, distinct, ranges
from codedefect.copies.codebase import CodeIndex, combined
from codedefect.source.lexer import STRING_BIT

_REACH = 6  # how many lines a stretch extends beyond those that were found to match
_MAX_STRETCH_LINES = 60
_MIN_OPERANDS = 8
_MAX_OTHER_CHANGES = 0.2  # the share of a stretch's operands that may differ in other ways than the renaming
_MAX_LEFTOVERS = 4
_LINES_AT_ONCE = 100_000


class Place(NamedTuple):
    """One operand of the original, and its counterpart in the copy."""

    original: int  # the position of its line
    copy: int
    operand: int  # its index within the line


class Leftover(NamedTuple):
    """An operand that is the same in both stretches, although it has words that were changed at another place."""

    kept: Place
    renamed: Place


class _Operands(NamedTuple):
    """The operands of aligned lines, as parallel arrays. Those with two rows have one for each side."""

    stretch: Ints
    pair: Ints  # the pair of lines
    at: Ints  # [2, operands], in the index
    difference: Ints  # of the word sums, by which a renaming is known


class _Renamings(NamedTuple):
    example: Ints  # one of the operands that it changed
    changes: Ints  # how many it changed
    other_changes: Ints  # how many operands of the stretch differ in other ways


def leftovers(index: CodeIndex, is_new: Mask | None = None) -> Iterator[Leftover]:
    """Yield the leftovers in all pairs of alike stretches, or only those on the lines that `is_new` marks."""
    starts, stops, offsets = _stretches(index, is_new)
    chunk = (stops - starts).cumsum() // _LINES_AT_ONCE
    for first, last in pairwise([0, *(np.flatnonzero(np.diff(chunk)) + 1).tolist(), len(chunk)]):
        lines, stretch = _aligned_lines(index, starts[first:last], stops[first:last], offsets[first:last])
        operands = _aligned_operands(index, lines, stretch)
        renamings = _renamings(operands)
        for original in (0, 1) if len(renamings.example) else ():
            found = _leftovers_in(index, lines, operands, renamings, original)
            yield from (each for each in found if is_new is None or _is_newly_written(each, is_new))


def _is_newly_written(leftover: Leftover, is_new: Mask) -> bool:
    """Return whether a change wrote the leftover's line.

    The line is the same in both stretches, so the diff of a paste may take the original's for the new one.
    """
    kept, renamed = leftover
    return bool(is_new[kept.copy] or (is_new[kept.original] and is_new[renamed.copy]))


def _stretches(index: CodeIndex, is_new: Mask | None) -> tuple[Ints, Ints, Ints]:
    """Return the start and stop of each stretch that resembles a later one, and how much later that one starts.

    Lines are grouped by a key, and each is paired only with the next few of its group. So boilerplate that is repeated
    thousands of times gives thousands of pairs, and not millions.
    """
    exact, shape, size = index.exact, index.shape, index.size
    above, below = np.roll(shape, 1), np.roll(shape, -1)
    groupings = (
        (combined(exact, below), size >= 2, 2),
        (combined(exact, above), size >= 2, 2),
        (combined(above, shape, below), size + np.roll(size, 1) + np.roll(size, -1) > _MIN_OPERANDS, 1),
    )
    found = (_neighbours(key, is_eligible, count, is_new) for key, is_eligible, count in groupings)
    pairs = distinct(np.concatenate(list(chain.from_iterable(found))))
    offset, line = pairs >> 32, pairs & 0xFFFFFFFF
    is_apart = np.diff(pairs, prepend=-1 << 32, append=1 << 62) > 2 * _REACH
    offsets = offset[is_apart[:-1]]
    stops = np.minimum(line[is_apart[1:]] + _REACH + 1, len(index) - offsets)
    return np.maximum(line[is_apart[:-1]] - _REACH, 0), stops, offsets


def _neighbours(key: Ints, is_eligible: Mask, count: int, is_new: Mask | None) -> Iterator[Ints]:
    """Pair each line with the next `count` lines of the same key. A pair is `distance << 32 | first position`."""
    if is_new is not None:
        is_eligible = is_eligible & np.isin(key >> 12, key[is_new] >> 12, kind="table")
    eligible = np.flatnonzero(is_eligible)
    ordered = np.sort(key[eligible].astype(np.int64) << 32 | eligible)
    keys, lines = ordered >> 32, ordered & 0xFFFFFFFF
    for step in range(1, count + 1):
        same = np.flatnonzero(keys[step:] == keys[:-step])
        yield lines[same + step] - lines[same] << 32 | lines[same]


def _aligned_lines(index: CodeIndex, starts: Ints, stops: Ints, offsets: Ints) -> tuple[Ints, Ints]:
    """Return the pairs of lines that have the same shape, as two rows of positions, and each pair's stretch.

    A stretch is split at the end of a file, and where it would run into its own copy. Then the parts are counted
    from its first changed line, which is likely to be the head of what was pasted.
    """
    stretch = np.arange(len(starts)).repeat(stops - starts)
    left = ranges(starts, stops - starts)
    right = left + offsets[stretch]
    is_alike = (index.shape[left] == index.shape[right]) & (index.size[left] == index.size[right])
    stretch, left, right = stretch[is_alike], left[is_alike], right[is_alike]
    overlaps = (stops - starts > offsets) & (offsets < _MAX_STRETCH_LINES)
    origin, changed = starts.copy(), np.flatnonzero(overlaps[stretch] & (index.exact[left] != index.exact[right]))[::-1]
    origin[stretch[changed]] = left[changed]
    part = (left - origin[stretch]) // np.minimum(offsets[stretch], _MAX_STRETCH_LINES)
    is_first = np.zeros(len(left), bool)
    for column in stretch, part, index.file[left], index.file[right]:
        is_first[1:] |= column[1:] != column[:-1]
    return np.array([left, right]), is_first.cumsum()


def _aligned_operands(index: CodeIndex, lines: Ints, stretch: Ints) -> _Operands:
    sizes, starts = index.size[lines[0]], index.operand_starts[lines]
    pair, at = np.arange(len(sizes)).repeat(sizes), np.array([ranges(side, sizes) for side in starts])
    return _Operands(stretch[pair], pair, at, index.sums[at[1]] - index.sums[at[0]])


def _renamings(operands: _Operands) -> _Renamings:
    """Return the renamings that explain most of the differences within their stretch."""
    stretch, changed = operands.stretch, np.flatnonzero(operands.difference)
    keys = stretch[changed] << 32 | operands.difference[changed]
    _, first, count = np.unique(keys, return_index=True, return_counts=True)
    example = changed[first]
    size = np.bincount(stretch)[stretch[example]]
    other_changes = np.bincount(stretch[changed])[stretch[example]] - count
    is_main = (size >= _MIN_OPERANDS) & (other_changes <= _MAX_OTHER_CHANGES * size)
    return _Renamings(example[is_main], count[is_main], other_changes[is_main])


def _leftovers_in(
    index: CodeIndex, lines: Ints, operands: _Operands, renamings: _Renamings, original: int
) -> Iterator[Leftover]:
    """Try each renaming on the unchanged operands of its stretch. `original` is the side that is taken to be right."""
    example, count, other_changes = renamings
    originals, copies = lines[original], lines[1 - original]
    old, new = operands.at[original, example], operands.at[1 - original, example]
    lost, gained = (index.bits[x] & ~index.bits[y] & ~np.uint32(STRING_BIT) for x, y in ((old, new), (new, old)))
    is_plain = (count >= 2) & (other_changes == 0)

    same = np.flatnonzero(operands.difference == 0)
    start, stop = operands.stretch[same].searchsorted([operands.stretch[example], operands.stretch[example] + 1])
    kept, renaming = same[ranges(start, stop - start)], np.arange(len(example)).repeat(stop - start)
    at = operands.at[0, kept]
    is_same_name = index.sums[at] == index.sums[old][renaming]
    found = np.flatnonzero(is_same_name | (lost != 0)[renaming] & (lost[renaming] & ~index.bits[at] == 0))
    kept, renaming, at, is_same_name = kept[found], renaming[found], at[found], is_same_name[found]

    # Renamed, the operand must be a name that the code has somewhere.
    renamed = index.sums[at] + (index.sums[new] - index.sums[old])[renaming]
    exists = index.names.take(index.names.searchsorted(renamed), mode="clip") == renamed
    exists |= index.bits[at] & STRING_BIT > 0
    leftover_count = np.bincount(renaming[exists], minlength=len(example))[renaming]
    pairs = operands.pair[kept]
    owners = index.owner[originals[pairs]], index.owner[copies[pairs]]
    is_in_owners = (lost[renaming] & ~owners[0] | gained[renaming] & ~owners[1] == 0) & (gained != 0)[renaming]
    is_likely = is_in_owners & (leftover_count <= _MAX_LEFTOVERS) | is_plain[renaming] & is_same_name & (
        leftover_count == 1
    )

    def places(chosen: Ints) -> Iterator[Place]:
        pair = operands.pair[chosen[exists & is_likely]]
        within_line = operands.at[0, chosen[exists & is_likely]] - index.operand_starts[lines[0, pair]]
        return map(Place, originals[pair].tolist(), copies[pair].tolist(), within_line.tolist(), strict=True)

    return map(Leftover, places(kept), places(example[renaming]), strict=True)
