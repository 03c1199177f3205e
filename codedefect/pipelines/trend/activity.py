"""Divide the recent history into calendar quarters, and list the changes to the scanned code in each."""

from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from codedefect.base.cache import Cache
from codedefect.base.durations import YEAR
from codedefect.base.git import UNSHALLOW_ADVICE, is_shallow, tree_blobs
from codedefect.history.changes import Change, group_changes
from codedefect.history.dates import date_warning, with_repaired_dates
from codedefect.history.fixes import fix_matcher
from codedefect.history.log import Commit, ignored_commits, main_line, read_file_changes
from codedefect.history.product import ProductFiles
from codedefect.history.reader import recent_commits
from codedefect.pipelines.open_project import OpenProject
from codedefect.workspace.revisions import commit_revision
from codedefect.workspace.selection import select_files

_BRANCH_AGE = 2 * YEAR  # how long before its merge a pull request's commits are looked for


class Period(NamedTuple):
    """One quarter."""

    name: str
    start: int
    commit: str  # the main line's last by its end
    changes: list[tuple[Change, set[str]]]  # with the scanned files that each touched


class Activity(NamedTuple):
    periods: list[Period]  # oldest first
    base: str  # the main line's last commit before them, or else its first
    commits: dict[str, Commit]
    time: int  # of the head
    notes: list[str]
    is_whole: bool  # false if the only quarter is one that a shallow clone holds in part
    former_paths: set[str]  # outside the targets, of the files that have since moved into them


def read_activity(opened: OpenProject, head: str, quarters: int) -> Activity:
    """Return up to so many quarters. Those before the history starts, or before a shallow clone's, are left out."""
    given = recent_commits(opened.root, head, Cache(), quarters * YEAR // 4 + _BRANCH_AGE)
    commits = with_repaired_dates(given)
    main, notes = list(main_line(commits)), [date_warning(given, commits)]
    last, first = _quarter_of(main[0].time), _quarter_of(main[-1].time)
    cut = [commit for commit in commits if not commit.parents] if is_shallow(opened.root) else []
    if (partial := max((_quarter_of(commit.time) for commit in cut), default=last - quarters)) > last - quarters:
        first = min(partial + 1, last)
        notes.append(f"this shallow clone lacks changes from {_name(partial)} and before: {UNSHALLOW_ADVICE}")
    numbers = range(max(first, last - quarters + 1), last + 1)

    def last_before(number: int) -> str:
        return next((commit.hash for commit in main if commit.time < _start_of(number)), "")

    periods = {number: Period(_name(number), _start_of(number), last_before(number + 1), []) for number in numbers}
    changes, former_paths = _changes(opened, commits, _start_of(numbers[0]), {commit.hash for commit in cut})
    for change, paths in changes:
        if period := periods.get(_quarter_of(change.time)):
            period.changes.append((change, paths))
    by_hash = {commit.hash: commit for commit in commits}
    base = last_before(numbers[0]) or main[-1].hash
    notes = list(filter(None, notes))
    return Activity(list(periods.values()), base, by_hash, main[0].time, notes, partial < last, former_paths)


def _changes(
    opened: OpenProject, commits: list[Commit], since: int, cut: set[str]
) -> tuple[list[tuple[Change, set[str]]], set[str]]:
    """Return the changes since a time that touch a file which a scan would read, less the `cut` commits.

    Also return the former paths of the files that they moved into the targets.
    """
    root, head = opened.root, commits[0].hash
    with (
        closing(Cache(opened.cache)) as cache,
        closing(ProductFiles(root, tree_blobs(root, head), opened.config, cache)) as product,
    ):
        # Grouping comes first, to tell which commits landed in time and so need their files read.
        landed, number_of = group_changes(commits, {}, product, lambda message: False)
        wanted = {commit for commit, number in number_of.items() if landed[number].time >= since} - cut
        recent = [commit for commit in commits if commit.hash in wanted]
        files = read_file_changes(root, recent, cache, opened.jobs)
        changes, change_of = group_changes(commits, files, product, fix_matcher(opened.config.fix_pattern))
    for commit in ignored_commits(root, head):
        change_of.pop(commit, None)
    # Files that are gone are judged by their last version.
    blobs = dict(file.new for commit in reversed(recent) for file in files.get(commit.hash, ()))
    revision = commit_revision(root, head)
    revision = replace(revision, blobs={**blobs, **(revision.blobs or {})})
    covers, former = opened.project.covers, set[str]()
    for new, old in (file for commit in recent for file in files.get(commit.hash, ())):
        if covers(new[0]) or new[0] in former:
            former.update(path for path, _ in old if not covers(path))
    selection = select_files(opened.project, [*filter(covers, blobs), *former & blobs.keys()], opened.config, revision)
    scanned = {entry.path for entry in selection.entries}
    touched: dict[int, set[str]] = {}
    for commit, number in change_of.items():
        touched.setdefault(number, set()).update(scanned.intersection(file.new[0] for file in files.get(commit, ())))
    return [(changes[number], paths) for number, paths in touched.items() if paths], former


def _quarter_of(time: int) -> int:
    """Return the number of a time's quarter in UTC, counted from 1970."""
    return int(np.datetime64(time, "s").astype("datetime64[M]").astype(int)) // 3


def _start_of(quarter: int) -> int:
    return int(np.datetime64(3 * quarter, "M").astype("datetime64[s]").astype(int))


def _name(quarter: int) -> str:
    return f"{1970 + quarter // 4}-Q{quarter % 4 + 1}"
