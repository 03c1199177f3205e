"""Find the places where code still has the form that an edit replaced elsewhere.

This module finds the matches, from the index alone. `unfixed_checks.py` decides which of them look like the same bug.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from codedefect.base.arrays import Ints, Records, distinct, ranges
from codedefect.copies.codebase import Codebase, CodeIndex, combined
from codedefect.records.copies import Fix, Hunk
from codedefect.source.languages import Language
from codedefect.source.lexer import index_text

MAX_COPIES = 8
"""Code that stands in more places than this is an idiom. The limit also keeps the search linear."""
_MAX_OLD_LINES, _MAX_NEW_LINES = 8, 12
_NEARBY = 3  # lines
_MIN_SIMILARITY = 0.3


class EditedFile(NamedTuple):
    path: str
    language: Language
    hunks: Sequence[Hunk]


class Edit(NamedTuple):
    """A past bug fix, or the change that is being scanned."""

    files: list[EditedFile]
    hunk_count: int  # including the hunks that are not listed
    days_old: float = 0
    fix: Fix | None = None


class Site(NamedTuple):
    """A hunk in terms of the index, without any lines that it left as they were."""

    edit: int  # its index among the edits
    file: EditedFile
    hunk: Hunk
    start: int  # the position of the first new line
    stop: int
    old: Records  # of LINE: the lines that were replaced, numbered within `hunk.removed`
    old_sums: list[int]  # the word sums of their operands


class Match(NamedTuple):
    """A place that has a site's old form. If the site is an insertion, it is the empty range where that would go."""

    site: Site
    start: int
    stop: int


def sites_of(code: Codebase, edits: Sequence[Edit]) -> Iterator[Site]:
    """Yield a site for each hunk that wrote some code. The removed text is indexed in one batch for each language."""
    by_language: dict[Language, list[tuple[int, EditedFile, Hunk]]] = defaultdict(list)
    for number, edit in enumerate(edits):
        for file in edit.files:
            by_language[file.language] += [(number, file, hunk) for hunk in file.hunks]
    for language, hunks in by_language.items():
        lines, operands = index_text(language, *(hunk.removed.encode() for _, _, hunk in hunks))
        lines_before = np.cumsum([0, *(hunk.removed.count("\n") + 1 for _, _, hunk in hunks)])
        bounds = lines["number"].searchsorted(lines_before, "right").tolist()
        lines["number"] -= lines_before[:-1].repeat(np.diff(bounds)).astype(np.uint32)
        exact, sums = lines["exact"].tolist(), operands["sum"].tolist()
        operand_starts = [0, *lines["operands"].cumsum().tolist()]
        for (number, file, hunk), first, last in zip(hunks, bounds, bounds[1:], strict=False):
            new = code.index.positions(code.file_number[file.path], hunk.first_line, hunk.last_line)
            start, stop = new.start, new.stop
            while first < last and start < stop and exact[first] == code.index.exact[start]:
                first, start = first + 1, start + 1
            while first < last and start < stop and exact[last - 1] == code.index.exact[stop - 1]:
                last, stop = last - 1, stop - 1
            if 0 < stop - start <= _MAX_NEW_LINES and last - first <= _MAX_OLD_LINES:
                old_sums = sums[operand_starts[first] : operand_starts[last]]
                yield Site(number, file, hunk, start, stop, lines[first:last], old_sums)


def matches_of(index: CodeIndex, sites: Sequence[Site]) -> Iterator[Match]:
    """Yield the places with the shape of a site's old lines, and with surroundings that resemble the site's.

    They are looked up by each line's text, and by the shape of each three lines, which finds copies with other names.
    """
    forms = [_old_form(index, site) for site in sites]
    sizes = np.array([len(exact) for exact, _ in forms], np.intp)
    exact, shape = (np.array([x for form in forms for x in form[part]], np.uint32) for part in (0, 1))
    site_of, offset = np.arange(len(sites)).repeat(sizes), ranges(np.full(len(sites), -1), sizes)
    is_inner = np.flatnonzero((offset >= 0) & (offset < sizes[site_of] - 2))
    by_text = _look_up(index.exact, exact)
    by_shape = _look_up(_with_neighbours(index.shape), _with_neighbours(shape)[is_inner])
    anchors, positions = np.append(by_text[0], is_inner[by_shape[0]]), np.append(by_text[1], by_shape[1])
    starts = positions - offset[anchors]
    old_lines = sizes[site_of[anchors]] - 3
    is_inside = (starts >= (old_lines == 0)) & (starts + np.maximum(old_lines, 1) <= len(index))
    for found in distinct((site_of[anchors] << 32 | starts)[is_inside]).tolist():
        site, (_, shapes), start = sites[found >> 32], forms[found >> 32], found & 0xFFFFFFFF
        match = Match(site, start, start + len(site.old))
        theirs = index.shape.take(range(start - 1, start - 1 + len(shapes)), mode="clip").tolist()
        if len(site.old):
            has_form = theirs[1 : len(site.old) + 1] == shapes[1 : len(site.old) + 1]
        else:
            has_form = theirs[0] == shapes[0] or theirs[1] == shapes[1]
        is_apart = match.stop < site.start or match.start > site.stop
        is_in_one_file = index.file[start] == index.file[match.stop - 1]
        if has_form and is_apart and is_in_one_file and (theirs == shapes or _is_roughly_alike(index, match)):
            yield match


def _old_form(index: CodeIndex, site: Site) -> tuple[list[int], list[int]]:
    """Return the exact hashes and the shapes of a site's old lines, with one line above and two below."""
    above, *below = (min(max(at, 0), len(index) - 1) for at in (site.start - 1, site.stop, site.stop + 1))
    exact, shape = (
        [column[above], *site.old[name].tolist(), *column[below].tolist()]
        for name, column in (("exact", index.exact), ("shape", index.shape))
    )
    return exact, shape


def _with_neighbours(shape: Ints) -> Ints:
    return combined(np.roll(shape, 1), shape, np.roll(shape, -1))


def _look_up(keys: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    """Return pairs of an index into `wanted` and an index of the same value in `keys`, unless that value is common."""
    candidates = np.flatnonzero(np.isin(keys >> 12, wanted >> 12, kind="table"))  # far quicker than sorting them all
    order = candidates[keys[candidates].argsort()]
    starts = keys[order].searchsorted(wanted)
    counts = keys[order].searchsorted(wanted, "right") - starts
    counts[counts > MAX_COPIES] = 0
    return np.arange(len(wanted)).repeat(counts), order[ranges(starts, counts)]


def _is_roughly_alike(index: CodeIndex, match: Match) -> bool:
    def around(start: int, stop: int) -> list[int]:
        return index.sums_in(max(start - _NEARBY, 0), start) + index.sums_in(stop, min(stop + _NEARBY, len(index)))

    there, here = around(match.site.start, match.site.stop), around(match.start, match.stop)
    return Indel.normalized_similarity(there, here) >= _MIN_SIMILARITY
