"""Read a repository's history into an index, however much of it the clone has."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from codedefect.cache import Cache
from codedefect.git import GitError, ask, git, is_shallow, tree_blobs
from codedefect.history.index import REACH, Edit, FileHistory, Index
from codedefect.history.log import DAY, commit_time, read_commits, read_file_changes
from codedefect.results import HistoryState

LEAST_SHALLOW_SPAN = 30 * DAY
"""A clone cut shorter than this says too little, and would make the whole repository look quiet."""
DEEPEN = "run `git fetch --unshallow`, or check out with `fetch-depth: 0`"


@dataclass(frozen=True)
class History:
    state: HistoryState
    index: Index | None = None
    present: frozenset[str] | None = None  # the objects of a partial clone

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
    now = commit_time(root, head)
    commits = read_commits(root, head, now - REACH)
    span = now - commits[-1].time
    # The commits at which a shallow clone is cut seem to add every file.
    cut = {commit.hash for commit in commits if not commit.parents} if is_shallow(root) else set()
    if cut and span < LEAST_SHALLOW_SPAN:
        note = f"scored without history, which is cut off in this shallow clone: {DEEPEN}"
        return History(HistoryState("shallow", head, now, note))
    files = read_file_changes(root, [commit for commit in commits if commit.hash not in cut], cache, jobs)
    index = Index(commits, files, tree_blobs(root, head), is_fix, ignored_commits(root, head))
    present = _present_objects(root)
    note = ""
    if cut:
        note = f"history is cut off after {span // DAY} days in this shallow clone: {DEEPEN}"
    elif present and any(old not in present for edits in index.edits.values() for edit in edits for old in edit.old):
        note = "this partial clone lacks old versions of files, so their history does not reach every function"
    return History(HistoryState("shallow" if cut else "full", head, now, note), index, present)


def ignored_commits(root: Path, head: str) -> list[str]:
    """Those that the team has marked as mere reformatting."""
    listed = ask(root, "cat-file", "blob", f"{head}:.git-blame-ignore-revs")
    return re.findall(r"^[0-9a-f]{40,64}", listed, re.MULTILINE)


def _present_objects(root: Path) -> frozenset[str] | None:
    if not ask(root, "config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"):
        return None
    listing = git(root, "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
    return frozenset(listing.decode().split())
