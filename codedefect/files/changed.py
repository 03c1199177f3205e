"""The source files that a change touches: what is staged, or all that differs from the merge base with a ref."""

from dataclasses import dataclass
from typing import NamedTuple

from codedefect.errors import RunError
from codedefect.files.find import untracked
from codedefect.files.project import Project
from codedefect.git import ask, commit_named, git, hook_index, is_shallow, without_filters
from codedefect.history.log import FileChange, Version, diff_with_renames
from codedefect.history.repository import DEEPEN


class ChangedFile(NamedTuple):
    blob: str | None  # None: the file in the work tree
    old: Version | None


@dataclass(frozen=True)
class Changed:
    base: str  # the commit to compare with; empty before the first
    files: dict[str, ChangedFile]
    deleted: list[Version]
    is_staged: bool = False
    merging: str = ""  # the other parent of the commit to come, during a merge


def staged_change(project: Project) -> Changed:
    _require_git(project, "--staged")
    head = commit_named(project.root, "HEAD")
    files = _against(
        project, head or git(project.root, "hash-object", "-t", "tree", "--stdin").decode().strip(), "--cached"
    )
    changed = {path: ChangedFile(blob, old[0] if old else None) for (path, blob), old in files if blob}
    return Changed(head, changed, _deleted(files), True, commit_named(project.root, "MERGE_HEAD"))


def change_since(project: Project, ref: str) -> Changed:
    """Uncommitted edits and new files are part of it."""
    _require_git(project, "--diff")
    other = commit_named(project.root, ref)
    base = other and ask(project.root, "merge-base", other, "HEAD")
    if not base:
        cause = f"{ref} shares no commit with HEAD" if other else f"there is no commit {ref}"
        raise RunError(f"--diff: {cause}" + (f" in this shallow clone; {DEEPEN}" if is_shallow(project.root) else ""))
    files = _against(project, base)
    changed = {path: ChangedFile(None, None) for path in untracked(project, ["."])}
    changed |= {path: ChangedFile(None, old[0] if old else None) for (path, blob), old in files if blob}
    return Changed(base, changed, _deleted(files))


def staged_renames(project: Project, head: str) -> dict[str, str]:
    """The path at `head` of each file that has been moved since."""
    return {new[0]: old[0][0] for new, old in _against(project, head, "--cached", "--diff-filter=R")}


def _against(project: Project, tree: str, *options: str) -> list[FileChange]:
    root = project.root
    settings = [] if "--cached" in options else without_filters(root)
    return diff_with_renames(
        root, ("diff-index", "--ignore-submodules", *options, tree), more=hook_index(root), settings=settings
    )[0][""]


def _deleted(files: list[FileChange]) -> list[Version]:
    return [old[0] for new, old in files if old and not new[1]]


def _require_git(project: Project, option: str) -> None:
    if project.no_git:
        raise RunError(f"{option} needs git: {project.no_git}")
