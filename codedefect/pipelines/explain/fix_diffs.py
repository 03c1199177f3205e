"""Show what past fixes did to one function or file, as hunks of a unified diff."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from rapidfuzz.distance import Indel

from codedefect.base.arrays import Ints
from codedefect.history.diff import MAX_PAIRS
from codedefect.history.trace import follow_lines
from codedefect.risk.features import FeatureExtractor, FileFeatures
from codedefect.workers.worker import Task

HUNK = "@@"
_CONTEXT_LINES = 2


def fix_diffs(
    extractor: FeatureExtractor, task: Task, features: FileFeatures, unit: int, fixes: Sequence[int]
) -> list[str]:
    """Return the hunks with which each fix touched the unit's code. `fixes` are indices of changes.

    A fix gets none if the clone lacks a version, or if all that it touched is gone.
    """
    graph, versions = features.code.graph, extractor.versions
    text, language = features.source.text, features.source.language
    is_own = (graph.line_owner >= 0) & ((graph.unit[graph.line_owner.clip(0)] == unit) | (unit == 0))
    edits = task.history.edits if task.history else []
    needed = max((number + 1 for number, edit in enumerate(edits) if edit.change in fixes), default=0)
    hunks: dict[int, list[str]] = {fix: [] for fix in fixes}
    with extractor.cached_diffs(task.path):
        for edit, positions, diffs in follow_lines(text, len(is_own), edits[:needed], versions, language):
            if edit.change in hunks and positions is not None and diffs and (diff := diffs[0]):
                own = positions[is_own]
                old, new = ((versions.text(blob, language) or b"").decode() for blob in (edit.old[0], edit.new))
                hunks[edit.change][:0] = _hunks(old.split("\n"), new.split("\n"), np.sort(own[diff.touched[own]]))
    return ["\n".join(dict.fromkeys(found)) for found in hunks.values()]  # a cherry-pick repeats its hunks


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
