"""Which lines at a past commit did the next year's bug fixes touch?"""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from codedefect.files.kinds import is_product
from codedefect.history.changes import group_changes
from codedefect.history.log import YEAR, Commit, FileChange
from codedefect.history.trace import Versions
from codedefect.languages import language_of

Place = tuple[str, int, bool]  # a path, a line, and whether the fix added code after the line and left it alone


class Future:
    """A repository's whole history, from which the fixes that followed any of its commits can be read."""

    def __init__(
        self, commits: Sequence[Commit], files: Mapping[str, Sequence[FileChange]], is_fix: Callable[[str], bool]
    ) -> None:
        self.commits = commits
        self.files = files
        self.changes, self.change_of = group_changes(commits, files, is_fix)

    def ancestry(self, base: str) -> list[Commit]:
        wanted = {base}
        found = []
        for commit in self.commits:
            if commit.hash in wanted:
                found.append(commit)
                wanted.update(commit.parents)
        return found

    def fixes_after(self, base: Commit, tree: Mapping[str, str], versions: Versions) -> list[set[Place]]:
        """For each fix within a year of `base`, the places that it touched, of those that already stood there."""
        known = {commit.hash for commit in self.ancestry(base.hash)}
        origin = {path: path for path in tree}
        fixes: dict[int, set[Place]] = {}
        for commit in reversed(self.commits):
            if commit.hash in known:
                continue
            number = self.change_of.get(commit.hash)
            change = None if number is None else self.changes[number]
            counts = change and change.is_fix and base.time < change.time <= base.time + YEAR
            for (path, blob), olds in self.files.get(commit.hash, ()):
                then = origin.get(olds[0][0]) if olds else None
                if then and path not in tree:
                    origin[path] = then
                if then and counts and number is not None and is_product(then):
                    fixes.setdefault(number, set()).update(_places(then, tree[then], olds[0][1], blob, versions))
        return [places for places in fixes.values() if places]


def _places(path: str, base: str, before: str, after: str, versions: Versions) -> Iterator[Place]:
    language = language_of(path)
    assert language
    fix = versions.diff(before, after, language)
    drift = versions.diff(base, before, language)
    if fix and drift:
        for lines, is_gap in (fix.old_touched, False), (fix.old_gaps, True):
            at = np.array(lines, np.intp)
            yield from ((path, line, is_gap) for line in drift.older[at[~drift.rewritten[at]]].tolist() if line >= 0)
