"""Find the lines of an earlier commit that bug fixes touched in the following year.

Training and backtests both take their labels from here.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from codedefect.base.cache import Cache
from codedefect.base.durations import YEAR
from codedefect.base.git import is_shallow, tree_blobs
from codedefect.history.changes import group_changes
from codedefect.history.fixes import fix_matcher
from codedefect.history.log import Commit, ancestry, ignored_commits, read_file_changes
from codedefect.history.product import ProductFiles
from codedefect.history.trace import FileVersions
from codedefect.source.file import FileEntry
from codedefect.workspace.config import Config

FixedLine = tuple[str, int, bool]  # a path, a line from 0, and whether the fix only inserted code after that line


class FixLabeler:
    """Finds the bug fixes that followed any given commit in a repository's history."""

    def __init__(
        self,
        root: Path,
        commits: Sequence[Commit],
        since: int,
        config: Config,
        cache: Cache,
        jobs: int = 1,
    ) -> None:
        """Read the changed files of the commits dated `since` or later. `commits` starts at the head."""
        is_cut = is_shallow(root)  # the oldest commits of a shallow clone appear to add every file
        recent = [commit for commit in commits if commit.time >= since and (commit.parents or not is_cut)]
        self.commits = commits
        self.files = read_file_changes(root, recent, cache, jobs)
        with closing(ProductFiles(root, tree_blobs(root, commits[0].hash), config, cache)) as product:
            self.changes, self.change_of = group_changes(commits, self.files, product, fix_matcher(config.fix_pattern))
        for commit in ignored_commits(root, commits[0].hash):
            self.change_of.pop(commit, None)

    def fixes_after(
        self, base: Commit, entries: Mapping[str, FileEntry], versions: FileVersions
    ) -> list[set[FixedLine]]:
        """Return, for each fix in the year after `base`, the lines that it touched, numbered as they were at `base`.

        `entries` are the files of `base` to consider, by path. Fixes that touched none of them are left out.
        """
        ancestors = {commit.hash for commit in ancestry(self.commits, base.hash)}
        wanted = {
            number
            for number, change in enumerate(self.changes)
            if change.is_fix and base.time < change.time <= base.time + YEAR
        }
        origin = {path: path for path in entries}  # a file's later path -> its path at `base`
        touched: dict[int, set[FixedLine]] = {}
        for commit in reversed(self.commits):
            if commit.hash in ancestors:
                continue
            number = self.change_of.get(commit.hash, -1)
            for (path, blob), olds in self.files.get(commit.hash, ()):
                if olds and (old_path := origin.get(olds[0][0])):
                    origin.setdefault(path, old_path)
                    if number in wanted:
                        touched.setdefault(number, set()).update(
                            _base_places(entries[old_path], olds[0][1], blob, versions)
                        )
        return [places for places in touched.values() if places]


def _base_places(entry: FileEntry, before: str, after: str, versions: FileVersions) -> Iterator[FixedLine]:
    """Yield the lines touched by the edit from blob `before` to blob `after`, numbered as in the older file `entry`.

    Lines that were added or rewritten between `entry` and `before` are left out.
    """
    path = entry.path
    edit = versions.diff(before, after, entry.language)
    since_base = versions.diff(entry.blob or "", before, entry.language)
    if edit and since_base:
        for lines, is_gap in (edit.old_touched, False), (edit.old_gaps, True):
            edited = np.array(lines, np.intp)
            unchanged = edited[~since_base.rewritten[edited]]
            yield from ((path, line, is_gap) for line in since_base.older[unchanged].tolist() if line >= 0)
