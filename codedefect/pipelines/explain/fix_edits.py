"""Find what past fixes did to one function or file: the lines that they wrote, and the hunks of their diffs."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from codedefect.base.arrays import Ints
from codedefect.history.diff import MAX_PAIRS
from codedefect.history.trace import follow_lines
from codedefect.risk.features import FeatureExtractor, FileFeatures
from codedefect.workers.worker import Task

HUNK = "@@"
_CONTEXT_LINES = 2


class FixEdits(NamedTuple):
    """What one fix did to a unit's code. Both parts are empty if the clone lacks a version."""

    lines: set[int]  # those that it wrote, as a user numbers them today
    hunks: list[str]


def fix_edits(
    extractor: FeatureExtractor, task: Task, features: FileFeatures, unit: int, fixes: Sequence[int], diffed: int
) -> list[FixEdits]:
    """Return the edits of each fix, given their indices among the changes. The first `diffed` get their hunks."""
    graph, versions, source = features.code.graph, extractor.versions, features.source
    code = np.flatnonzero(graph.line_owner >= 0)
    own = code[graph.unit.take(graph.line_owner[code]) == unit] if unit else code
    edits = task.history.edits if task.history and fixes else []
    found = {fix: FixEdits(set(), []) for fix in fixes}
    with extractor.cached_diffs(task.path):
        for edit, positions, diffs in follow_lines(
            source.text, len(graph.line_owner), edits, versions, source.language
        ):
            if edit.change in found and positions is not None and diffs and (diff := diffs[0]):
                (lines, hunks), then = found[edit.change], positions[own]
                is_touched = diff.touched[then]
                lines.update(source.original_line_numbers(own[is_touched & diff.rewritten[then]] + 1).tolist())
                if edit.change in fixes[:diffed]:
                    old, new = ((versions.text(x, source.language) or b"").decode() for x in (edit.old[0], edit.new))
                    written = _hunks(old.split("\n"), new.split("\n"), np.sort(then[is_touched]))
                    hunks[:0] = [hunk for hunk in written if hunk not in hunks]  # a cherry-pick repeats them
    return list(found.values())


def _hunks(old: list[str], new: list[str], touched: Ints) -> Iterator[str]:
    """Yield the hunks that wrote one of the `touched` new lines, or removed something just below one."""
    if len(old) * len(new) > MAX_PAIRS:
        return
    lines: list[tuple[str, str]] = []  # the whole diff, as a marker and a text
    shown: set[int] = set()
    old_done = done = 0
    for old_start, start, size in Indel.opcodes(old, new).as_matching_blocks():
        changed = [("-", line) for line in old[old_done:old_start]] + [("+", line) for line in new[done:start]]
        if changed and touched.searchsorted(done - (done == start)) < touched.searchsorted(start):
            shown.update(range(max(len(lines) - _CONTEXT_LINES, 0), len(lines) + len(changed) + _CONTEXT_LINES))
        lines += changed + [(" ", line) for line in new[start : start + size]]
        old_done, done = old_start + size, start + size
    for is_shown, numbered in groupby(enumerate(lines), lambda item: item[0] in shown):
        if is_shown:
            yield "\n".join([HUNK, *(marker + text for _, (marker, text) in numbered)])
