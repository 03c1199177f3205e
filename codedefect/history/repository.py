"""Read a repository's history into an index, however much of it the clone has."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from codedefect.cache import Cache
from codedefect.files.revision import commit_kinds
from codedefect.git import GitError, ask, git, is_shallow, replacements, tree_blobs
from codedefect.history.dates import doubt_about_dates, in_order, with_repaired_dates
from codedefect.history.index import REACH, Edit, FileHistory, Index
from codedefect.history.log import DAY, Commit, main_line_times, read_commits, read_file_changes
from codedefect.results import HistoryState

LEAST_SHALLOW_SPAN = 30 * DAY
"""A clone cut shorter than this says too little, and would make the whole repository look quiet."""
_DATES_FOR_HEAD = 200
_SUSPICIOUS_GAP = 90 * DAY
DEEPEN = "run `git fetch --unshallow`, or check out with `fetch-depth: 0`"


@dataclass(frozen=True)
class History:
    state: HistoryState
    index: Index | None = None
    present: frozenset[str] | None = None  # the objects of a partial clone
    replacements: str = ""

    def of(self, path: str) -> FileHistory | None:
        if self.index is None:
            return None
        history = self.index.history_of(path)
        return history if self.present is None else history._replace(edits=list(map(self._readable, history.edits)))

    def _readable(self, edit: Edit) -> Edit:
        """Asked for a blob that a partial clone left on the server, git gives up, and slowly."""
        new, *old = (blob if blob in (self.present or ()) else "" for blob in (edit.new, *edit.old))
        return Edit(edit.change, new, tuple(old))


def no_history(cause: str = "") -> History:
    return History(HistoryState("none", note=cause and f"scored without history: {cause}"))


def read_history(root: Path, head: str, is_fix: Callable[[str], bool], cache: Cache, jobs: int) -> History:
    try:
        return _read(root, head, is_fix, cache, jobs)
    except GitError as error:
        return no_history(str(error))
    finally:
        cache.close()


def _read(root: Path, head: str, is_fix: Callable[[str], bool], cache: Cache, jobs: int) -> History:
    given = _recent_commits(root, head)
    repaired = with_repaired_dates(given)
    now = repaired[0].time
    commits = [commit for commit in repaired if commit.time >= now - REACH]
    span = now - min(commit.time for commit in commits)
    # The commits at which a shallow clone is cut seem to add every file.
    cut = {commit.hash for commit in commits if not commit.parents} if is_shallow(root) else set()
    if cut and span < LEAST_SHALLOW_SPAN:
        note = f"scored without history, which is cut off in this shallow clone: {DEEPEN}"
        return History(HistoryState("shallow", head, now, note))
    files = read_file_changes(root, [commit for commit in commits if commit.hash not in cut], cache, jobs)
    tree = tree_blobs(root, head)
    index = Index(commits, files, tree, commit_kinds(root, tree), is_fix, ignored_commits(root, head))
    present = _present_objects(root)
    notes = [doubt_about_dates(given, repaired)]
    if cut:
        notes.append(f"history is cut off after {span // DAY} days in this shallow clone: {DEEPEN}")
    elif present and any(old not in present for edits in index.edits.values() for edit in edits for old in edit.old):
        notes.append("this partial clone lacks old versions of files, so their history does not reach every function")
    state = HistoryState("shallow" if cut else "full", head, now, "; ".join(filter(None, notes)))
    return History(state, index, present, replacements(root))


def _recent_commits(root: Path, head: str) -> list[Commit]:
    """At least those within `REACH` of the head.

    Git stops at the first commit that is too old. If that one is far older than its child, its date may be wrong and
    hide newer commits, so then all are read.
    """
    since = in_order(main_line_times(root, head, _DATES_FOR_HEAD))[-1] - REACH
    commits = read_commits(root, head, since)
    too_old = {commit.hash: commit.time for commit in commits if commit.time < since and commit.parents}
    gaps = (commit.time - too_old[parent] for commit in commits for parent in commit.parents if parent in too_old)
    is_complete = commits and commits[0].hash == head and max(gaps, default=0) <= _SUSPICIOUS_GAP
    return commits if is_complete else read_commits(root, head)


def ignored_commits(root: Path, head: str) -> list[str]:
    """Those that the team has marked as mere reformatting."""
    listed = ask(root, "cat-file", "blob", f"{head}:.git-blame-ignore-revs")
    return re.findall(r"^[0-9a-f]{40,64}", listed, re.MULTILINE)


def _present_objects(root: Path) -> frozenset[str] | None:
    if not ask(root, "config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"):
        return None
    listing = git(root, "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
    return frozenset(listing.decode().split())
