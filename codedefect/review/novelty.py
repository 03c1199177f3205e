"""Count how often each line that a change wrote, and each name in it, occurs in the rest of the project."""

from collections.abc import Mapping

import numpy as np

from codedefect.base.arrays import Floats, Ints, ranges
from codedefect.records.copies import IndexedFile, join_indexed

NOVELTY_FEATURES = (
    *("copies_elsewhere", "copies_in_change", "copies_in_file", "shapes_elsewhere", "shapes_in_change"),
    *("shapes_in_file", "operands", "new_names", "names_new_to_file", "rarest_name", "usual_name", "name_in_change"),
)
"""A *copy* of a line has the same tokens, and a *shape* the same apart from names and values."""
_FILTER_SIZE = 1 << 16


def novelty_features(indexed: Mapping[str, IndexedFile], written: Mapping[str, Ints]) -> dict[str, Floats]:
    """Return [lines, NOVELTY_FEATURES] for the `written` lines of each file, which count from 0.

    `indexed` has all the project's files as the change leaves them. A line that is not indexed gets zeros.
    """
    width = len(NOVELTY_FEATURES)
    found: dict[str, Floats] = {path: np.zeros((len(lines), width), np.float32) for path, lines in written.items()}
    chosen = {path: _select(indexed[path], lines) for path, lines in written.items() if path in indexed}
    new = join_indexed(chosen.values())
    if not len(new.lines):
        return found
    in_change, everywhere = _counts(new, new), _counts(join_indexed(indexed.values()), new)
    line_start = operand_start = 0
    for path, own in chosen.items():
        lines = slice(line_start, line_start := line_start + len(own.lines))
        operands = slice(operand_start, operand_start := operand_start + len(own.operands))
        if not len(own.lines):
            continue
        parts = lines, lines, operands
        repeats = [counts[part] for counts, part in zip(in_change, parts, strict=True)]
        elsewhere = [
            counts[part] - own_count for counts, part, own_count in zip(everywhere, parts, repeats, strict=True)
        ]
        in_file = [whole - part for whole, part in zip(_counts(indexed[path], own), _counts(own, own), strict=True)]
        sizes = own.lines["operands"].astype(np.intp)
        starts = sizes.cumsum() - sizes
        columns = [
            *(counts[kind] for kind in (0, 1) for counts in (elsewhere, repeats, in_file)),
            sizes,
            np.add.reduceat(elsewhere[2] == 0, starts, dtype=np.intp),
            np.add.reduceat(in_file[2] == 0, starts, dtype=np.intp),
            np.minimum.reduceat(elsewhere[2], starts),
            np.expm1(np.add.reduceat(np.log1p(elsewhere[2]), starts) / sizes),
            np.minimum.reduceat(repeats[2], starts),
        ]
        found[path][written[path].searchsorted(own.lines["number"] - 1)] = np.log1p(np.column_stack(columns))
    return found


def _select(file: IndexedFile, lines: Ints) -> IndexedFile:
    """Return the part of a file's index that describes some of its lines."""
    sizes = file.lines["operands"].astype(np.intp)
    kept = np.isin(file.lines["number"], lines + 1)
    return IndexedFile(file.lines[kept], file.operands[ranges((sizes.cumsum() - sizes)[kept], sizes[kept])])


def _counts(among: IndexedFile, wanted: IndexedFile) -> tuple[Ints, Ints, Ints]:
    """Return how often the text and the shape of each wanted line, and each wanted operand, occur `among` others."""
    return (
        _occurrences(among.lines["exact"], wanted.lines["exact"]),
        _occurrences(among.lines["shape"], wanted.lines["shape"]),
        _occurrences(among.operands["sum"], wanted.operands["sum"]),
    )


def _occurrences(hashes: Ints, wanted: Ints) -> Ints:
    """Return how often each wanted hash occurs. A filter on the low bits spares sorting all of `hashes`."""
    may_be_wanted = np.zeros(_FILTER_SIZE, bool)
    may_be_wanted[wanted.astype(np.uint16)] = True
    candidates = np.sort(hashes[may_be_wanted[hashes.astype(np.uint16)]])
    return candidates.searchsorted(wanted, "right") - candidates.searchsorted(wanted)
