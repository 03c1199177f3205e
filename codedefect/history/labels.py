"""Which lines at a past commit did the next year's bug fixes touch? Training and backtests both ask here."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from codedefect.base.cache import Cache
from codedefect.base.durations import YEAR
from codedefect.base.git import is_shallow, tree_blobs
from codedefect.history.changes import group_changes
from codedefect.history.log import Commit, ancestry, read_file_changes
from codedefect.history.trace import FileVersions
from codedefect.source.file import FileEntry
from codedefect.workspace.revisions import commit_kinds

Place = tuple[str, int, bool]  # a path, a line, and whether the fix added code after the line and left it alone


class FixLabeler:
    """Holds a repository's history, and finds the fixes that followed any commit in it."""

    def __init__(
        self,
        root: Path,
        commits: Sequence[Commit],
        since: int,
        is_fix: Callable[[str], bool],
        cache: Cache,
        jobs: int = 1,
    ) -> None:
        """`commits` starts at the head. The changed files are read for those from the time `since` on."""
        is_cut = is_shallow(root)  # the commits at which a shallow clone is cut seem to add every file
        recent = [commit for commit in commits if commit.time >= since and (commit.parents or not is_cut)]
        kinds = commit_kinds(root, tree_blobs(root, commits[0].hash))
        self.commits = commits
        self.files = read_file_changes(root, recent, cache, jobs)
        self.changes, self.change_of = group_changes(commits, self.files, kinds, is_fix)

    def fixes_after(self, base: Commit, entries: Mapping[str, FileEntry], versions: FileVersions) -> list[set[Place]]:
        """For each fix within a year of `base`, the places that it touched in `entries`, which are files of `base`."""
        known = {commit.hash for commit in ancestry(self.commits, base.hash)}
        wanted = {
            number
            for number, change in enumerate(self.changes)
            if change.is_fix and base.time < change.time <= base.time + YEAR
        }
        origin = {path: path for path in entries}
        touched: dict[int, set[Place]] = {}
        for commit in reversed(self.commits):
            if commit.hash in known:
                continue
            number = self.change_of.get(commit.hash, -1)
            for (path, blob), olds in self.files.get(commit.hash, ()):
                if olds and (then := origin.get(olds[0][0])):
                    origin.setdefault(path, then)
                    if number in wanted:
                        touched.setdefault(number, set()).update(_places(entries[then], olds[0][1], blob, versions))
        return [places for places in touched.values() if places]


def _places(entry: FileEntry, before: str, after: str, versions: FileVersions) -> Iterator[Place]:
    """Where the lines that an edit from blob `before` to blob `after` touched stood in the older file `entry`."""
    path = entry.path
    edit = versions.diff(before, after, entry.language)
    drift = versions.diff(entry.blob or "", before, entry.language)
    if edit and drift:
        for lines, is_gap in (edit.old_touched, False), (edit.old_gaps, True):
            at = np.array(lines, np.intp)
            yield from ((path, line, is_gap) for line in drift.older[at[~drift.rewritten[at]]].tolist() if line >= 0)
