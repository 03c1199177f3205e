"""Read a repository's history into an index, however much of it the clone has."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from codedefect.files.project import Project
from codedefect.git import GitError, ask, git, tree_blobs
from codedefect.history.index import WINDOW, Edit, FileHistory, Index
from codedefect.history.log import DAY, commit_time, read_commits, read_file_changes, staged_renames
from codedefect.results import HistoryState

LEAST_SHALLOW_SPAN = 30 * DAY
"""A clone cut shorter than this says too little, and would make the whole repository look quiet."""
_DEEPEN = "run `git fetch --unshallow`, or check out with `fetch-depth: 0`"


@dataclass(frozen=True)
class History:
    state: HistoryState
    index: Index | None = None
    renamed: Mapping[str, str] = field(default_factory=dict)
    present: frozenset[str] | None = None  # the objects of a partial clone

    def of(self, path: str) -> FileHistory | None:
        if self.index is None:
            return None
        history = self.index.history_of(self.renamed.get(path, path))
        return history if self.present is None else history._replace(edits=list(map(self._readable, history.edits)))

    def _readable(self, edit: Edit) -> Edit:
        """Asked for a blob that a partial clone left on the server, git gives up, and slowly."""
        new, *old = (blob if blob in (self.present or ()) else "" for blob in (edit.new, *edit.old))
        return Edit(edit.change, new, tuple(old))


def no_history(cause: str) -> History:
    return History(HistoryState("none", note=f"scored without history: {cause}" if cause else ""))


def read_history(project: Project, is_fix: Callable[[str], bool], jobs: int) -> History:
    if project.no_git:
        return no_history(project.no_git)
    head = ask(project.root, "rev-parse", "--verify", "--quiet", "HEAD^{commit}")
    if not head:
        return no_history("there is no commit yet")
    try:
        return _read(project.root, head, is_fix, jobs)
    except GitError as error:
        return no_history(str(error))


def _read(root: Path, head: str, is_fix: Callable[[str], bool], jobs: int) -> History:
    commits = read_commits(root, head, commit_time(root, head) - WINDOW)
    # The commits at which a shallow clone is cut seem to add every file.
    cut = set()
    if ask(root, "rev-parse", "--is-shallow-repository") == "true":
        cut = {commit.hash for commit in commits if not commit.parents}
    if cut and commits[0].time - commits[-1].time < LEAST_SHALLOW_SPAN:
        return History(HistoryState("shallow", head, f"scored without history, since the clone is shallow: {_DEEPEN}"))
    files = read_file_changes(root, [commit.hash for commit in commits if commit.hash not in cut], jobs)
    tree = tree_blobs(root, head)
    index = Index(commits, files, tree, is_fix, ignored_commits(root, head))
    present = _present_objects(root)
    note = ""
    if cut:
        note = f"history is cut at {(commits[0].time - commits[-1].time) // DAY} days, since the clone is shallow: {_DEEPEN}"
    elif present is not None and any(edit.new not in present for edits in index.edits.values() for edit in edits):
        note = "this partial clone lacks old versions of files, so history reaches files but not all their lines"
    return History(HistoryState("shallow" if cut else "full", head, note), index, _renames(root, head), present)


def ignored_commits(root: Path, head: str) -> list[str]:
    """Those that the team has marked as mere reformatting."""
    return re.findall(
        r"^[0-9a-f]{40,64}", ask(root, "cat-file", "blob", f"{head}:.git-blame-ignore-revs"), re.MULTILINE
    )


def _renames(root: Path, head: str) -> dict[str, str]:
    try:
        return staged_renames(root, head)
    except GitError:  # a blob is missing
        return {}


def _present_objects(root: Path) -> frozenset[str] | None:
    if not ask(root, "config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"):
        return None
    listing = git(root, "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
    return frozenset(listing.decode().split())
