"""Index the git history as seen from one head commit.

The index lists the edits of each file, followed through renames and merges. It also has the weight of each change, and
context features that describe the activity in a file's folder and in the whole repository.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Floats, Ints, Mask, distinct
from codedefect.base.durations import DAY, YEAR
from codedefect.history.changes import MAX_FIX_FILES, SWEEP_FILES, Change, group_changes
from codedefect.history.fixes import states_fix
from codedefect.history.log import Commit, main_line
from codedefect.history.people import people_of
from codedefect.history.product import ProductFiles
from codedefect.records.authors import Person
from codedefect.records.history import HeadContext
from codedefect.records.metrics import HISTORY_METRICS
from codedefect.workspace.diffs import FileChange

WINDOW = 3 * YEAR
_MAX_ANCHOR_AGE = 30 * DAY  # the anchor (see `_anchor`) is at most this much older than the head
MAX_LOOKBACK = WINDOW + _MAX_ANCHOR_AGE
"""The age in seconds, relative to the head, of the oldest commit that an index may need."""
HALF_LIVES = (60, 240, 700)  # days
CHANGE_SIGNALS = (
    *(f"{name}_{days}" for name in ("changes", "fixes") for days in HALF_LIVES),
    *("untested_changes", "newcomer_changes", "tested_fixes"),
)
_ACTIVITY = CHANGE_SIGNALS[: 2 * len(HALF_LIVES)]
REPOSITORY_FEATURES = ("known", "span", "files", "authors", *(f"all_{name}" for name in _ACTIVITY))
FOLDER_FEATURES = (*(f"folder_{name}" for name in _ACTIVITY), "folder_files")
CONTEXT_FEATURES = (*REPOSITORY_FEATURES, *(f"repository_{name}" for name in _ACTIVITY), *FOLDER_FEATURES)
_NEWCOMER_CHANGES = 3  # an author is a newcomer for this many changes
_ROUNDING_STEPS = 32  # context features are rounded to 1/32, so that adding a file elsewhere seldom alters them
_LONG_HISTORY = 30  # changes
_FEW_FIXES, _USUAL_FIXES = 0.03, 0.3  # as shares of the changes that are small enough to be fixes
_FULL_SPAN = 2.5  # years; the cap on the "span" feature, since beyond it the oldest commit's age is mere chance


class Edit(NamedTuple):
    """One commit's modification of one file."""

    change: int  # its index, or -1 for a merge or an ignored commit, which shifts lines but is not counted
    new: str  # the blob id after the edit
    old: tuple[str, ...]  # the blob id in each parent that has the file
    author: str = ""  # the name in git; empty if the edit shows no knowledge of the file, as in a sweep


@dataclass(frozen=True)
class Timeline:
    """A table with one row for each change, stored as columns. `Edit.change` is an index into it."""

    time: Ints
    age: Floats  # in days before the anchor (see `_anchor`); 0 for later changes
    author: Ints
    files: Floats  # how many product files it touched, at least 1
    is_recent: Mask  # within a year of the head
    is_fix: Mask
    is_sweep: Mask
    is_sure_fix: Mask  # only reasons use this, and no feature does
    signals: Floats  # [changes, CHANGE_SIGNALS]

    @cached_property
    def table(self) -> Floats:
        """Return all columns as one matrix, whose first column is the change's index."""
        return np.column_stack([np.arange(len(self.time)), *(getattr(self, field.name) for field in fields(self))])


class FileHistory(NamedTuple):
    """The part of the index that is needed to score one file."""

    edits: list[Edit]  # newest first: children come before their parents
    context: Floats  # [CONTEXT_FEATURES]
    head: HeadContext


class HistoryIndex:
    """The changes that led to one head commit, and the edits that they made to each of its files."""

    def __init__(
        self,
        commits: Sequence[Commit],
        files: Mapping[str, Sequence[FileChange]],
        product: ProductFiles,
        is_fix: Callable[[str], bool],
        ignored: Collection[str] = (),
        is_sure: Callable[[str], bool] = states_fix,
    ) -> None:
        """Build the index. It depends neither on the clock nor on any commit after the head.

        `commits` starts at the head, and `product` has the head's files. The `ignored` commits count as no edit.
        `is_sure` tells from a fix's subject whether a reason may quote it.
        """
        anchor = _anchor(commits)
        commits = [commit for commit in commits if commit.time >= anchor - WINDOW]
        changes, change_of = group_changes(commits, files, product, is_fix)
        for commit in ignored:
            change_of.pop(commit, None)
        self.tree = tree = product.tree
        self.changes = changes
        self.lacks_fixes = _lacks_fixes(changes)
        self.timeline = _timeline(changes, commits[0].time, anchor, self.lacks_fixes, is_sure)
        self.edits = _edits_by_file(commits, files, tree, change_of)
        self._commits = commits

        self._now = commits[0].time
        self._activity = self.timeline.signals[:, : len(_ACTIVITY)] * (self.timeline.time <= anchor)[:, None]
        self._folders: dict[str, list[str]] = {}
        for path in filter(product.kinds.is_product, tree):
            self._folders.setdefault(path.rpartition("/")[0], []).append(path)
        self._places: dict[str, tuple[Floats, HeadContext]] = {}

        products = [path for paths in self._folders.values() for path in paths]
        in_products = [number for number, change in enumerate(changes) if change.files and change.time <= anchor]
        authors = len({changes[number].author for number in in_products})
        span = min((anchor - min(commit.time for commit in commits)) / YEAR, _FULL_SPAN)
        counts = np.log1p([len(products), authors, *self._activity[in_products].sum(0, float)])
        self._repository = np.array([1, span, *counts, *self._log_rates(self._changes_to(products), len(products))])

    @cached_property
    def people(self) -> dict[str, Person]:
        """The people who wrote the commits, by their name in git."""
        return people_of(self._commits, self._now)

    def names_by_address(self) -> dict[str, str]:
        return {commit.author: commit.name for commit in reversed(self._commits)}

    def history_of(self, path: str) -> FileHistory:
        """Return the edits of the file at `path`, with the context of its folder."""
        folder = path.rpartition("/")[0]
        if folder not in self._places:
            self._places[folder] = self._place(self._folders.get(folder, []))
        return FileHistory(self.edits.get(path, []), *self._places[folder])

    def _place(self, paths: list[str]) -> tuple[Floats, HeadContext]:
        """Return the context features and the change counts that all the files of one folder have in common."""
        changes, timeline = self._changes_to(paths), self.timeline
        context = np.concatenate([self._repository, self._log_rates(changes, len(paths)), np.log1p([len(paths)])])
        counted = distinct(changes[~timeline.is_sweep[changes]])
        is_fix, is_recent = timeline.is_fix[counted], timeline.is_recent[counted]
        counts = len(counted), *(int(np.count_nonzero(mask)) for mask in (is_fix, is_recent, is_fix & is_recent))
        head = HeadContext(self._now, dict(zip(HISTORY_METRICS, counts, strict=False)), self.lacks_fixes)
        return (np.rint(context * _ROUNDING_STEPS) / _ROUNDING_STEPS).astype(np.float32), head

    def _changes_to(self, paths: list[str]) -> Ints:
        """Return the sorted indices of the changes to `paths`, repeated for each such file that they touched."""
        found = (change for path in paths for change in {edit.change for edit in self.edits.get(path, ())})
        changes = np.fromiter(found, np.intp)
        return np.sort(changes[changes >= 0])

    def _log_rates(self, changes: Ints, files: int) -> Floats:
        """Return the time-decayed changes and fixes per file, on a log scale."""
        rates: Floats = np.log1p(30 * self._activity[changes].sum(0, float) / max(files, 1))
        return rates


def _anchor(commits: Sequence[Commit]) -> int:
    """Return the time that ages are measured from: the end of the longest pause in the month before the head.

    It moves about twice a month, and does not depend on the calendar. If the head's own time were used, every commit
    would slightly alter the risk of all other code: alerts near a threshold would flicker, and no cached score would
    stay valid.
    """
    now, times = commits[0].time, sorted(commit.time for commit in main_line(commits))
    pauses = [(time - before, time) for before, time in pairwise(times) if now - _MAX_ANCHOR_AGE < time <= now]
    return max(pauses, default=(0, now))[1]


def _lacks_fixes(changes: list[Change]) -> bool:
    """Return whether so few of many changes are fixes that their messages must hide them."""
    could_be_fixes = [change.is_fix for change in changes if 0 < change.files <= MAX_FIX_FILES]
    return len(could_be_fixes) >= _LONG_HISTORY and sum(could_be_fixes) <= _FEW_FIXES * len(could_be_fixes)


def _timeline(
    changes: list[Change], now: int, anchor: int, lacks_fixes: bool, is_sure: Callable[[str], bool]
) -> Timeline:
    """Build the table of changes. A change's weight decays with its age, and is lower if it touched many files.

    If the history `lacks_fixes`, each change that could be a fix weighs as the usual share of one.
    """
    changes_by_author: dict[str, int] = {}
    is_newcomer = np.zeros(len(changes))
    for number in sorted(range(len(changes)), key=lambda number: changes[number].time):
        author = changes[number].author
        changes_by_author[author] = changes_by_author.get(author, 0) + 1
        is_newcomer[number] = changes_by_author[author] <= _NEWCOMER_CHANGES
    numbers = {author: number for number, author in enumerate(changes_by_author)}
    authors = np.array([numbers[change.author] for change in changes], np.int64)
    rows = [(change.time, max(change.files, 1), change.is_fix, change.has_tests) for change in changes]
    time, files, fix, tested = np.array(rows, float).reshape(-1, 4).T
    weight = np.minimum(MAX_FIX_FILES / files, 1)
    age = np.maximum(anchor - time, 0) / DAY
    decayed = weight * 0.5 ** (age / np.array(HALF_LIVES)[:, None])  # [half lives, changes]
    # The last three signals use the longest half-life.
    slow = decayed[-1]
    share = np.maximum(fix, _USUAL_FIXES * lacks_fixes * (files <= MAX_FIX_FILES))
    signals = np.array([*decayed, *(decayed * share), slow * (1 - tested), slow * is_newcomer, slow * share * tested]).T
    is_sure_fix = np.array([change.is_fix and is_sure(change.subject) for change in changes], bool)
    flags = time >= now - YEAR, fix > 0, files > SWEEP_FILES, is_sure_fix
    return Timeline(time.astype(np.int64), age, authors, files, *flags, signals.astype(np.float32))


def _edits_by_file(
    commits: Sequence[Commit],
    files: Mapping[str, Sequence[FileChange]],
    tree: Mapping[str, str],
    change_of: Mapping[str, int],
) -> dict[str, list[Edit]]:
    """Return the edits of each file in `tree`, by walking back through the versions that it came from.

    A version is a path together with a blob. So a file inherits nothing from an unrelated file that once had its path,
    an edit that a merge discarded does not count, and an edit that two branches both made counts once.
    """
    wanted = {(path, blob): path for path, blob in tree.items()}  # version still to be traced -> its path at the head
    edits: dict[str, list[Edit]] = {}
    for commit in commits:
        found = [(path, change) for change in files.get(commit.hash, ()) if (path := wanted.pop(change.new, None))]
        for path, (new, old) in found:
            wanted.update(dict.fromkeys(old, path))
            blobs = tuple(blob for _, blob in old)
            if blobs != (new[1],):  # not a mere rename or change of mode
                number = change_of.get(commit.hash, -1)
                is_author = number >= 0 and (len(files[commit.hash]) <= SWEEP_FILES or not blobs)
                edits.setdefault(path, []).append(Edit(number, new[1], blobs, commit.name * is_author))
    return edits
