"""The index of HEAD: each file's edits, followed through renames and merges, and how its folder and repository fare."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Floats, Ints, Mask, distinct
from codedefect.base.durations import DAY, YEAR
from codedefect.history.changes import MAX_FIX_FILES, SWEEP_FILES, Change, group_changes
from codedefect.history.log import Commit, main_line
from codedefect.records.history import HeadContext
from codedefect.records.metrics import HISTORY_METRICS
from codedefect.source.kinds import FileKinds
from codedefect.workspace.diffs import FileChange

WINDOW = 3 * YEAR
_SETTLING = 30 * DAY
MAX_LOOKBACK = WINDOW + _SETTLING
"""How far before the head an index may look."""
HALF_LIVES = (60, 240, 700)  # days
SIGNALS = (
    *(f"{name}_{days}" for name in ("changes", "fixes") for days in HALF_LIVES),
    *("untested_changes", "newcomer_changes", "tested_fixes"),
)
_ACTIVITY = SIGNALS[: 2 * len(HALF_LIVES)]
REPOSITORY_FEATURES = ("known", "span", "files", "authors", *(f"all_{name}" for name in _ACTIVITY))
PLACE_FEATURES = (*(f"folder_{name}" for name in _ACTIVITY), "folder_files")
CONTEXT_FEATURES = (*REPOSITORY_FEATURES, *(f"repository_{name}" for name in _ACTIVITY), *PLACE_FEATURES)
_NEWCOMER_CHANGES = 3
_STEPS = 32  # to a unit of context, so that a file added elsewhere seldom moves it
_FULL_SPAN = 2.5  # years; how much further the oldest commit in the window lies is chance


class Edit(NamedTuple):
    change: int  # -1 moves lines and counts for nothing: a merge, or a commit that the team asked to ignore
    new: str  # blobs
    old: tuple[str, ...]


@dataclass(frozen=True)
class Timeline:
    """Columns with a row for each change, which every file's edits refer to."""

    time: Ints
    age: Floats  # in days before the anchor, and 0 for what came later
    author: Ints
    files: Floats
    is_recent: Mask  # within a year of the head
    is_fix: Mask
    is_sweep: Mask
    signals: Floats  # [changes, SIGNALS]

    @cached_property
    def table(self) -> Floats:
        """All columns side by side, after each change's number."""
        return np.column_stack([np.arange(len(self.time)), *(getattr(self, field.name) for field in fields(self))])


class FileHistory(NamedTuple):
    edits: list[Edit]  # children before their parents
    context: Floats  # [CONTEXT_FEATURES]
    head: HeadContext


class HistoryIndex:
    def __init__(
        self,
        commits: Sequence[Commit],
        files: Mapping[str, Sequence[FileChange]],
        tree: Mapping[str, str],
        kinds: FileKinds,
        is_fix: Callable[[str], bool],
        ignored: Collection[str] = (),
    ) -> None:
        """`commits` starts at the head, whose blobs are `tree`. Nothing here knows the clock or any later commit."""
        anchor = _anchor(commits)
        commits = [commit for commit in commits if commit.time >= anchor - WINDOW]
        changes, change_of = group_changes(commits, files, kinds, is_fix)
        for commit in ignored:
            change_of.pop(commit, None)
        self.tree = tree
        self.changes = changes
        self.timeline = _timeline(changes, commits[0].time, anchor)
        self.edits = _follow(commits, files, tree, change_of)

        self._now = commits[0].time
        self._activity = self.timeline.signals[:, : len(_ACTIVITY)] * (self.timeline.time <= anchor)[:, None]
        self._folders: dict[str, list[str]] = {}
        for path in filter(kinds.is_product, tree):
            self._folders.setdefault(path.rpartition("/")[0], []).append(path)
        self._places: dict[str, tuple[Floats, HeadContext]] = {}

        products = [path for paths in self._folders.values() for path in paths]
        in_products = [number for number, change in enumerate(changes) if change.files and change.time <= anchor]
        authors = len({changes[number].author for number in in_products})
        span = min((anchor - min(commit.time for commit in commits)) / YEAR, _FULL_SPAN)
        counts = np.log1p([len(products), authors, *self._activity[in_products].sum(0, float)])
        self._repository = np.array([1, span, *counts, *self._log_rates(self._changes_to(products), len(products))])

    def history_of(self, path: str) -> FileHistory:
        folder = path.rpartition("/")[0]
        if folder not in self._places:
            self._places[folder] = self._place(self._folders.get(folder, []))
        return FileHistory(self.edits.get(path, []), *self._places[folder])

    def _place(self, paths: list[str]) -> tuple[Floats, HeadContext]:
        """What the files of one folder share."""
        changes, timeline = self._changes_to(paths), self.timeline
        context = np.concatenate([self._repository, self._log_rates(changes, len(paths)), np.log1p([len(paths)])])
        counted = distinct(changes[~timeline.is_sweep[changes]])
        is_fix, is_recent = timeline.is_fix[counted], timeline.is_recent[counted]
        counts = len(counted), *(int(np.count_nonzero(mask)) for mask in (is_fix, is_recent, is_fix & is_recent))
        present = HeadContext(self._now, dict(zip(HISTORY_METRICS, counts, strict=False)))
        return (np.rint(context * _STEPS) / _STEPS).astype(np.float32), present

    def _changes_to(self, paths: list[str]) -> Ints:
        """Once for each file that a change touched."""
        found = (change for path in paths for change in {edit.change for edit in self.edits.get(path, ())})
        changes = np.fromiter(found, np.intp)
        return np.sort(changes[changes >= 0])

    def _log_rates(self, changes: Ints, files: int) -> Floats:
        rates: Floats = np.log1p(30 * self._activity[changes].sum(0, float) / max(files, 1))
        return rates


def _anchor(commits: Sequence[Commit]) -> int:
    """The moment that features look back from: the end of the longest pause in the month before the head.

    It moves about twice a month, and does not depend on the calendar. Were it the head's own time, every commit would
    nudge the risk of all other code: alerts near a threshold would flicker, and no cached score would stay good.
    """
    now, times = commits[0].time, sorted(commit.time for commit in main_line(commits))
    pauses = [(time - before, time) for before, time in pairwise(times) if now - _SETTLING < time <= now]
    return max(pauses, default=(0, now))[1]


def _timeline(changes: list[Change], now: int, anchor: int) -> Timeline:
    seen: dict[str, int] = {}
    is_newcomer = np.zeros(len(changes))
    for number in sorted(range(len(changes)), key=lambda number: changes[number].time):
        author = changes[number].author
        seen[author] = seen.get(author, 0) + 1
        is_newcomer[number] = seen[author] <= _NEWCOMER_CHANGES
    numbers = {author: number for number, author in enumerate(seen)}
    authors = np.array([numbers[change.author] for change in changes], np.int64)
    rows = [(change.time, max(change.files, 1), change.is_fix, change.has_tests) for change in changes]
    time, files, fix, tested = np.array(rows, float).reshape(-1, 4).T
    weight = np.minimum(MAX_FIX_FILES / files, 1)
    age = np.maximum(anchor - time, 0) / DAY
    decayed = weight * 0.5 ** (age / np.array(HALF_LIVES)[:, None])  # [half lives, changes]
    slow = decayed[-1]
    signals = np.array([*decayed, *(decayed * fix), slow * (1 - tested), slow * is_newcomer, slow * fix * tested]).T
    flags = time >= now - YEAR, fix > 0, files > SWEEP_FILES
    return Timeline(time.astype(np.int64), age, authors, files, *flags, signals.astype(np.float32))


def _follow(
    commits: Sequence[Commit],
    files: Mapping[str, Sequence[FileChange]],
    tree: Mapping[str, str],
    change_of: Mapping[str, int],
) -> dict[str, list[Edit]]:
    """Walk back from each of today's files to the versions that it came from.

    A version is a path and a blob, so a path that once held another file passes nothing on, and an edit that a merge
    threw away or that two branches both made does not count, or counts once.
    """
    wanted = {(path, blob): path for path, blob in tree.items()}
    edits: dict[str, list[Edit]] = {}
    for commit in commits:
        found = [(path, change) for change in files.get(commit.hash, ()) if (path := wanted.pop(change.new, None))]
        for path, (new, old) in found:
            wanted.update(dict.fromkeys(old, path))
            blobs = tuple(blob for _, blob in old)
            if blobs != (new[1],):  # not a mere rename or change of mode
                edits.setdefault(path, []).append(Edit(change_of.get(commit.hash, -1), new[1], blobs))
    return edits
