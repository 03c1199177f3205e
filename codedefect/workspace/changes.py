"""Find the source files that a change touches, for `--staged` and `--diff`."""

from dataclasses import dataclass

from codedefect.base.errors import RunError
from codedefect.base.git import (
    UNSHALLOW_ADVICE,
    filter_disabling_settings,
    git,
    git_or_empty,
    hook_index_env,
    is_shallow,
    resolve_commit,
)
from codedefect.workspace.diffs import FileChange, Version, diff_with_renames
from codedefect.workspace.project import Project
from codedefect.workspace.revisions import WORK_TREE, Revision, index_revision
from codedefect.workspace.selection import untracked


@dataclass(frozen=True)
class ChangeSet:
    """The files that a change adds, edits or deletes, and the two revisions that are compared."""

    base: str  # the commit to compare with; empty if the repository has no commits
    revision: Revision  # where the new versions are: the index or the work tree
    files: dict[str, Version | None]  # for each added or edited file, its version at the base, or None if it is new
    deleted: dict[str, str]  # the blob that each deleted file had
    merging: str = ""  # during a merge, the commit that is being merged in (MERGE_HEAD)


def staged_change(project: Project) -> ChangeSet:
    """Return the difference between HEAD and the index."""
    _require_git(project, "--staged")
    head = resolve_commit(project.root, "HEAD")
    files = _diff_against(
        project, head or git(project.root, "hash-object", "-t", "tree", "--stdin").decode().strip(), "--cached"
    )
    merging = resolve_commit(project.root, "MERGE_HEAD")
    return ChangeSet(head, index_revision(project.root), _edited(files), _deleted(files), merging)


def change_since(project: Project, ref: str) -> ChangeSet:
    """Return the difference between the work tree and the merge base of `ref` and HEAD.

    It includes uncommitted edits and untracked files.
    """
    _require_git(project, "--diff")
    other = resolve_commit(project.root, ref)
    base = other and git_or_empty(project.root, "merge-base", other, "HEAD")
    if not base:
        cause = f"{ref} shares no commit with HEAD" if other else f"there is no commit {ref}"
        raise RunError(
            f"--diff: {cause}" + (f" in this shallow clone; {UNSHALLOW_ADVICE}" if is_shallow(project.root) else "")
        )
    files = _diff_against(project, base)
    return ChangeSet(base, WORK_TREE, dict.fromkeys(untracked(project, ["."])) | _edited(files), _deleted(files))


def staged_renames(project: Project, head: str) -> dict[str, str]:
    """Map the new path of each file that is renamed in the index to its path in the commit `head`."""
    return {new[0]: old[0][0] for new, old in _diff_against(project, head, "--cached", "--diff-filter=R")}


def _diff_against(project: Project, tree: str, *options: str) -> list[FileChange]:
    """Return the source files that differ between `tree` and the work tree, or the index with `--cached`."""
    root = project.root
    settings = [] if "--cached" in options else filter_disabling_settings(root)
    return diff_with_renames(
        root, ("diff-index", "--ignore-submodules", *options, tree), extra_env=hook_index_env(root), settings=settings
    )[0][""]


def _edited(files: list[FileChange]) -> dict[str, Version | None]:
    return {path: old[0] if old else None for (path, blob), old in files if blob}


def _deleted(files: list[FileChange]) -> dict[str, str]:
    return dict(old[0] for new, old in files if old and not new[1])


def _require_git(project: Project, option: str) -> None:
    if project.why_no_git:
        raise RunError(f"{option} needs git: {project.why_no_git}")
