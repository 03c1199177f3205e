"""Which files change together."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from codedefect.history.index import HistoryIndex

MIN_TOGETHER = 5
"""Fewer shared changes are a coincidence."""


class Partner(NamedTuple):
    together: int  # the changes that touched both files
    changes: int  # all that touched the first


def partners_of(
    paths: Collection[str], index: HistoryIndex, least: int = MIN_TOGETHER
) -> dict[str, dict[str, Partner]]:
    """For each of `paths`, the other files of today that were often in its changes. Sweeps do not count."""
    counts = (~index.timeline.is_sweep).tolist()
    own = {
        path: {edit.change for edit in index.edits.get(path, ()) if edit.change >= 0 and counts[edit.change]}
        for path in paths
    }
    files: dict[int, set[str]] = {change: set() for changes in own.values() for change in changes}
    for path, edits in index.edits.items():
        for edit in edits:
            if edit.change in files:
                files[edit.change].add(path)
    found = {}
    for path, changes in own.items():
        shared = Counter(other for change in changes for other in files[change] if other != path)
        found[path] = {other: Partner(count, len(changes)) for other, count in sorted(shared.items()) if count >= least}
    return found
