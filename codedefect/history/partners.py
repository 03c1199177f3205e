"""Find co-change partners: files that are often modified in the same change."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from codedefect.history.index import HistoryIndex

MIN_TOGETHER = 5
"""Files that share fewer changes than this are assumed to do so by coincidence."""


class Partner(NamedTuple):
    """How often another file changed together with a given file."""

    together: int  # the number of changes that touched both files
    changes: int  # the number of changes that touched the given file


def partners_of(
    paths: Collection[str], index: HistoryIndex, least: int = MIN_TOGETHER
) -> dict[str, dict[str, Partner]]:
    """Return, for each of `paths`, the other files at the head that share at least `least` changes with it.

    Sweeps (changes to very many files) do not count.
    """
    is_counted = (~index.timeline.is_sweep).tolist()
    changes_of = {
        path: {edit.change for edit in index.edits.get(path, ()) if edit.change >= 0 and is_counted[edit.change]}
        for path in paths
    }
    files_of: dict[int, set[str]] = {change: set() for changes in changes_of.values() for change in changes}
    for path, edits in index.edits.items():
        for edit in edits:
            if edit.change in files_of:
                files_of[edit.change].add(path)
    found = {}
    for path, changes in changes_of.items():
        shared = Counter(other for change in changes for other in files_of[change] if other != path)
        found[path] = {other: Partner(count, len(changes)) for other, count in sorted(shared.items()) if count >= least}
    return found
