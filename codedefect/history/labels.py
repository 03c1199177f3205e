"""Which lines at a past commit did the next year's bug fixes touch? Training and backtests both ask here."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from codedefect.files.kinds import FileKinds
from codedefect.graph import TEST_LINE, Graph
from codedefect.history.changes import group_changes
from codedefect.history.log import YEAR, Commit, FileChange, ancestry
from codedefect.history.trace import Versions
from codedefect.languages import language_of

Place = tuple[str, int, bool]  # a path, a line, and whether the fix added code after the line and left it alone


class Future:
    """A repository's whole history, from which the fixes that followed any of its commits can be read."""

    def __init__(
        self,
        commits: Sequence[Commit],
        files: Mapping[str, Sequence[FileChange]],
        kinds: FileKinds,
        is_fix: Callable[[str], bool],
    ) -> None:
        self.commits = commits
        self.files = files
        self.changes, self.change_of = group_changes(commits, files, kinds, is_fix)

    def fixes_after(self, base: Commit, tree: Mapping[str, str], versions: Versions) -> list[set[Place]]:
        """The places in `tree`, the product files at `base`, that each fix within a year of `base` touched."""
        known = {commit.hash for commit in ancestry(self.commits, base.hash)}
        wanted = {
            number
            for number, change in enumerate(self.changes)
            if change.is_fix and base.time < change.time <= base.time + YEAR
        }
        origin = {path: path for path in tree}
        touched: dict[int, set[Place]] = {}
        for commit in reversed(self.commits):
            if commit.hash in known:
                continue
            number = self.change_of.get(commit.hash, -1)
            for (path, blob), olds in self.files.get(commit.hash, ()):
                if olds and (then := origin.get(olds[0][0])):
                    origin.setdefault(path, then)
                    if number in wanted:
                        touched.setdefault(number, set()).update(_places(then, tree[then], olds[0][1], blob, versions))
        return [places for places in touched.values() if places]


def shares_of(places: set[Place], graph_of: Callable[[str], Graph | None]) -> dict[tuple[str, int], float]:
    """One fix counts 1, spread over the lines of code that it touched. The sums are by path and node."""
    nodes = {}
    for path, line, is_gap in sorted(places):
        if graph := graph_of(path):
            owner = graph.line_owner
            code = np.flatnonzero(owner >= 0)
            nearest = code[np.abs(code - line).argmin()]
            if nearest == line or (is_gap and owner.take(line, mode="clip") != TEST_LINE):
                nodes[path, nearest] = path, int(owner[nearest])
    return {node: lines / len(nodes) for node, lines in Counter(nodes.values()).items()}


def _places(path: str, base: str, before: str, after: str, versions: Versions) -> Iterator[Place]:
    language = language_of(path)
    assert language
    edit = versions.diff(before, after, language)
    drift = versions.diff(base, before, language)
    if edit and drift:
        for lines, is_gap in (edit.old_touched, False), (edit.old_gaps, True):
            at = np.array(lines, np.intp)
            yield from ((path, line, is_gap) for line in drift.older[at[~drift.rewritten[at]]].tolist() if line >= 0)
