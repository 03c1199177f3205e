"""The index of HEAD: each file's edits, followed through renames and merges, and how its folder and repository fare."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from codedefect.arrays import Floats, Ints, Mask
from codedefect.files.kinds import is_product
from codedefect.history.changes import MOST_FIX_FILES, SWEEP_FILES, Change, group_changes
from codedefect.history.log import DAY, YEAR, Commit, FileChange

WINDOW = 3 * YEAR
HALF_LIVES = (60, 240, 700)  # days
SIGNALS = (
    *(f"{name}_{days}" for name in ("changes", "fixes") for days in HALF_LIVES),
    *("untested_changes", "newcomer_changes", "tested_fixes"),
)
_ACTIVITY = SIGNALS[: 2 * len(HALF_LIVES)]
REPOSITORY_FEATURES = ("known", "span", "files", "authors", *(f"all_{name}" for name in _ACTIVITY))
CONTEXT_FEATURES = (
    *REPOSITORY_FEATURES,
    *(f"{place}_{name}" for place in ("repository", "folder") for name in _ACTIVITY),
    "folder_files",
)
_NEWCOMER_CHANGES = 3
_SETTLING = 30 * DAY
_FULL_SPAN = 2.5  # years; how much further the oldest commit in the window lies is chance


class Edit(NamedTuple):
    change: int  # -1 moves lines and counts for nothing: a merge, or a commit that the team asked to ignore
    new: str  # blobs
    old: tuple[str, ...]


@dataclass(frozen=True)
class Timeline:
    """Columns with a row for each change, which every file's edits refer to."""

    days: Floats  # before the head
    age: Floats  # in days before the anchor, and 0 for what came later
    author: Ints
    files: Floats
    is_fix: Mask
    is_sweep: Mask
    signals: Floats  # [changes, SIGNALS]


class FileHistory(NamedTuple):
    edits: list[Edit]  # children before their parents
    context: Floats  # [CONTEXT_FEATURES]


class Index:
    def __init__(
        self,
        commits: Sequence[Commit],
        files: Mapping[str, Sequence[FileChange]],
        tree: Mapping[str, str],
        is_fix: Callable[[str], bool],
        ignored: Collection[str] = (),
    ) -> None:
        """`commits` starts at the head, whose blobs are `tree`. Nothing here knows the clock or any later commit."""
        changes, change_of = group_changes(commits, files, is_fix)
        for commit in ignored:
            change_of.pop(commit, None)
        self.tree = tree
        anchor = _anchor(changes, commits[0].time)
        self.timeline = _timeline(changes, commits[0].time, anchor)
        self.edits = _follow(commits, files, tree, change_of)

        products = [path for path in tree if is_product(path)]
        is_settled = np.array([change.time <= anchor for change in changes], bool)
        activity = self.timeline.signals[:, : len(_ACTIVITY)] * is_settled[:, None]
        self._folders: dict[str, Floats] = {}  # the sum of its files' activity, and their number
        for path in products:
            sums = self._folders.setdefault(path.rpartition("/")[0], np.zeros(len(_ACTIVITY) + 1))
            sums[-1] += 1
            if counted := sorted({edit.change for edit in self.edits.get(path, ())} - {-1}):
                sums[:-1] += activity[counted].sum(0)
        in_products = [number for number, change in enumerate(changes) if change.files and change.time <= anchor]
        authors = len({changes[number].author for number in in_products})
        span = min((anchor - commits[-1].time) / YEAR, _FULL_SPAN)
        per_file = sum(self._folders.values(), np.zeros(len(_ACTIVITY) + 1))[:-1] / max(len(products), 1)
        counts = np.log1p([len(products), authors, *activity[in_products].sum(0)])
        self._repository = np.array([1, span, *counts, *_log_rate(per_file)])

    def history_of(self, path: str) -> FileHistory:
        sums = self._folders.get(path.rpartition("/")[0], np.zeros(len(_ACTIVITY) + 1))
        context = np.concatenate([self._repository, _log_rate(sums[:-1] / max(sums[-1], 1)), np.log1p(sums[-1:])])
        return FileHistory(self.edits.get(path, []), context.astype(np.float32))


def _log_rate(per_file: Floats) -> Floats:
    return np.log1p(30 * per_file)


def _anchor(changes: list[Change], now: int) -> int:
    """The moment that features look back from: the end of the longest pause in the month before the head.

    It moves about twice a month, and does not depend on the calendar. Were it the head's own time, every commit would
    nudge the risk of all other code, and alerts near a threshold would flicker.
    """
    times = sorted(change.time for change in changes)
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
    weight = np.minimum(MOST_FIX_FILES / files, 1)
    days, age = (np.maximum(moment - time, 0) / DAY for moment in (now, anchor))
    decayed = weight * 0.5 ** (age / np.array(HALF_LIVES)[:, None])  # [half lives, changes]
    slow = decayed[-1]
    signals = np.array([*decayed, *(decayed * fix), slow * (1 - tested), slow * is_newcomer, slow * fix * tested]).T
    return Timeline(days, age, authors, files, fix > 0, files > SWEEP_FILES, signals.astype(np.float32))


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
