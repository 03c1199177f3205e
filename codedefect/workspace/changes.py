"""Find the source files that a change touches: what is staged, pushed, committed, or different from another branch."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from codedefect.base.errors import RunError
from codedefect.base.git import (
    UNSHALLOW_ADVICE,
    filter_disabling_settings,
    git,
    git_or_empty,
    hook_index_env,
    is_shallow,
    resolve_commit,
    split_fields,
)
from codedefect.workspace.diffs import FileChange, Version, diff_with_renames
from codedefect.workspace.project import Project
from codedefect.workspace.revisions import WORK_TREE, Revision, commit_revision, index_revision
from codedefect.workspace.selection import untracked


class Parent(NamedTuple):
    """A commit that a change builds on, and how the change differs from it."""

    commit: str  # empty for the first change in a repository
    files: dict[str, Version | None]  # for each added or edited file, its version in the commit, or None if it is new
    deleted: dict[str, str]  # the blob that each deleted file had

    def old_path(self, path: str) -> str:
        """Return the path that a file has in this commit, which differs if the change renames it."""
        old = self.files.get(path)
        return old[0] if old else path


@dataclass(frozen=True)
class ChangeSet:
    """A revision, and the commits that it is compared with."""

    revision: Revision
    parents: list[Parent]  # several for a merge; reports show the first as "before"

    @cached_property
    def files(self) -> dict[str, Version | None]:
        """The files that differ from every parent, with their version in the first. A merge only takes the rest."""
        files = self.parents[0].files
        return {path: old for path, old in files.items() if all(path in parent.files for parent in self.parents)}

    @cached_property
    def deleted(self) -> dict[str, str]:
        """The files that every parent has and the revision lacks, with their blob in the first parent."""
        files = self.parents[0].deleted
        return {path: old for path, old in files.items() if all(path in parent.deleted for parent in self.parents)}


def staged_change(project: Project) -> ChangeSet:
    """Return the difference between the index and the parents of the next commit."""
    _require_git(project, "--staged")
    root = project.root
    commits = resolve_commit(root, "HEAD"), *_commits_being_merged(root)
    parents = [_parent(commit, _diff_against(project, commit or _empty_tree(root), "--cached")) for commit in commits]
    return ChangeSet(index_revision(root), parents)


def change_since(project: Project, ref: str) -> ChangeSet:
    """Return the difference between the work tree and the merge base of `ref` and HEAD.

    It includes uncommitted edits and untracked files.
    """
    _require_git(project, "--diff")
    new_files: dict[str, Version | None] = dict.fromkeys(untracked(project, ["."]))
    parents = (
        _parent(base, _diff_against(project, base)) for base in _merge_bases(project.root, ref, "HEAD", "--diff")
    )
    return ChangeSet(WORK_TREE, [parent._replace(files=new_files | parent.files) for parent in parents])


def range_change(project: Project, start: str, end: str) -> ChangeSet:
    """Return the difference between the commit `end` and its merge base with `start`."""
    _require_git(project, "a range of commits")
    bases = _merge_bases(project.root, start, end, "cannot compare the range")
    return _change_up_to(project.root, resolve_commit(project.root, end), bases)


def pushed_change(project: Project, ref: str, replaced: str) -> ChangeSet | None:
    """Return what a push of `ref` adds to all that the remotes already have, or None if it adds no commit.

    `replaced` is the commit that the remote branch points to now, if there is one. Code that a branch got by a merge
    or a rebase is not its own, so every known commit that it builds on counts as a parent.
    """
    _require_git(project, "a push")
    root = project.root
    if not (commit := resolve_commit(root, ref)):
        return None  # a deleted branch, or a tag of something that is not a commit
    known = list(filter(None, [replaced and resolve_commit(root, replaced)]))
    listed = git(root, "rev-list", "--parents", commit, "--not", *known, "--remotes", "--").decode()
    parents_of_new = {new: parents for new, *parents in map(str.split, listed.splitlines())}
    if not parents_of_new:
        return None
    fork = commit  # where the branch's own line of commits starts; empty if it goes back to a first commit
    while fork in parents_of_new:
        fork = next(iter(parents_of_new[fork]), "")
    bases = sorted({parent for parents in parents_of_new.values() for parent in parents} - parents_of_new.keys())
    latest = git(root, "merge-base", "--independent", *bases).decode().split() if bases else []
    return _change_up_to(root, commit, list(filter(None, [fork, *latest, *known])) or [""])


def commit_change(root: Path, commit: str) -> ChangeSet:
    """Return what one commit changed against its first parent. Its revision holds only the files that it changed."""
    files = _diff_trees(root, f"{commit}^", commit)
    blobs = {path: blob for (path, blob), _ in files if blob}
    return ChangeSet(Revision(blobs, commit), [_parent(f"{commit}^", files)])


def staged_renames(project: Project, head: str) -> dict[str, str]:
    """Map the new path of each file that is renamed in the index to its path in the commit `head`."""
    staged = _diff_against(project, head, "--cached")
    return {new[0]: old[0][0] for new, old in staged if old and old[0][0] != new[0]}


def uncommitted_edits(project: Project) -> set[str]:
    """Return the files of HEAD that have another content in the work tree."""
    if project.why_no_git or not (head := resolve_commit(project.root, "HEAD")):
        return set()
    command = "diff-index", "-z", "--ignore-submodules", "--no-renames", "--diff-filter=M", "--numstat", head, "--"
    listed = git(project.root, *command, settings=filter_disabling_settings(project.root))
    return {entry.split("\t", 2)[2] for entry in split_fields(listed) if not entry.startswith("0\t0\t")}


def _change_up_to(root: Path, commit: str, bases: Iterable[str]) -> ChangeSet:
    parents = [_parent(base, _diff_trees(root, base or _empty_tree(root), commit)) for base in dict.fromkeys(bases)]
    return ChangeSet(commit_revision(root, commit), parents)


def _merge_bases(root: Path, ref: str, other: str, context: str) -> list[str]:
    """Return the latest commits that two refs share. Raises `RunError`, starting with `context`, if there is none."""
    commits = {name: resolve_commit(root, name) for name in (ref, other)}
    cause = next((f"there is no commit {name}" for name, commit in commits.items() if not commit), "")
    if not cause and (bases := git_or_empty(root, "merge-base", "--all", commits[ref], commits[other])):
        return bases.split()
    advice = f" in this shallow clone; {UNSHALLOW_ADVICE}" if is_shallow(root) else ""
    raise RunError(f"{context}: {cause or f'{ref} shares no commit with {other}'}{advice}")


def _commits_being_merged(root: Path) -> list[str]:
    """Return the other parents of the next commit.

    Git lists them in MERGE_HEAD, except while it runs the hook `pre-merge-commit`, when they are in the environment.
    """
    path = root / git_or_empty(root, "rev-parse", "--git-path", "MERGE_HEAD")
    names = path.read_text("ascii", "ignore").split() if path.is_file() else []
    names += [name.removeprefix("GITHEAD_").lower() for name in os.environ if name.startswith("GITHEAD_")]
    return list(filter(None, (resolve_commit(root, name) for name in dict.fromkeys(names))))


def _diff_against(project: Project, tree: str, *options: str) -> list[FileChange]:
    """Return the source files that differ between `tree` and the work tree, or the index with `--cached`."""
    root = project.root
    settings = [] if "--cached" in options else filter_disabling_settings(root)
    return diff_with_renames(
        root, ("diff-index", "--ignore-submodules", *options, tree), extra_env=hook_index_env(root), settings=settings
    )[0][""]


def _diff_trees(root: Path, old: str, new: str) -> list[FileChange]:
    return diff_with_renames(root, ("diff-tree", "-r", "--ignore-submodules", old, new))[0][""]


def _empty_tree(root: Path) -> str:
    return git(root, "hash-object", "-t", "tree", "--stdin").decode().strip()


def _parent(commit: str, changes: Sequence[FileChange]) -> Parent:
    edited = {path: old[0] if old else None for (path, blob), old in changes if blob}
    return Parent(commit, edited, dict(old[0] for new, old in changes if old and not new[1]))


def _require_git(project: Project, option: str) -> None:
    if project.why_no_git:
        raise RunError(f"{option} needs git: {project.why_no_git}")
