"""Tell what a hook was started for, from what git and the hook's framework put in its environment."""

import os
import sys
from dataclasses import replace

from codedefect.base.errors import RunError
from codedefect.base.git import outside_sparse_checkout
from codedefect.workspace.changes import ChangeSet, pushed_change, range_change, staged_change
from codedefect.workspace.project import Project
from codedefect.workspace.selection import is_source


def changes_to_judge(project: Project) -> list[ChangeSet] | None:
    """Return what is being committed or pushed, or None if the user asked to check files as they are.

    The project's targets are the files that the hook was passed. They matter only in a run that git did not start.
    """
    variable = os.environ.get
    start, end = variable("PRE_COMMIT_FROM_REF", ""), variable("PRE_COMMIT_TO_REF", "")
    if variable("PRE_COMMIT_CHECKOUT_TYPE"):  # the stage post-checkout, whose range is nobody's change
        return []
    if variable("PRE_COMMIT_REMOTE_NAME"):
        return _pushes(project, [(end or variable("PRE_COMMIT_LOCAL_BRANCH", "HEAD"), start)])
    if start:
        return [range_change(project, start, end or "HEAD")]
    # Git sets GIT_PREFIX for every hook, and GIT_INDEX_FILE for those of a commit.
    if "GIT_INDEX_FILE" in os.environ:
        return [staged_change(project)]
    if "GIT_PREFIX" in os.environ and not _is_under_pre_commit():
        return _pushes(project, _refs_on_stdin() or [("HEAD", "")])
    staged = staged_change(project)
    return None if _asks_for_files(project, staged) else [staged]


def files_to_report(passed: Project, change: ChangeSet | None) -> Project:
    """Return the project with the files to report on as its targets. `passed` has those that the hook was passed.

    A change is reported whole, except under pre-commit and prek, whose `files` and `exclude` are the user's choice.
    They cannot pass a file that is missing from the work tree, as in a push of another branch, so those are added.
    """
    if change is None:
        for path in filter(is_source, sorted(passed.targets)):
            if not os.path.lexists(passed.root / path) and path not in outside_sparse_checkout(passed.root):
                raise RunError(f"{path}: No such file or directory")
        return passed
    if not _is_under_pre_commit():
        return passed.whole()
    absent = {path for path in change.files if not os.path.lexists(passed.root / path)}
    return replace(passed, targets=passed.targets | absent)


def _is_under_pre_commit() -> bool:
    return os.environ.get("PRE_COMMIT") == "1"  # prek sets it too


def _asks_for_files(project: Project, staged: ChangeSet) -> bool:
    """Return whether a run by hand is about the files that it names, as `pre-commit run --all-files` is."""
    head, *merged = staged.parents
    if merged or project.targets == {"."}:
        return False
    if _is_under_pre_commit():
        return any(is_source(path) and path not in head.files for path in project.targets)
    return not (head.files or head.deleted)


def _refs_on_stdin() -> list[tuple[str, str]]:
    """Return the local and the remote commit of each ref that git lists for the hook `pre-push`."""
    lines = [] if not sys.stdin or sys.stdin.isatty() else sys.stdin.buffer.read().decode(errors="replace").splitlines()
    return [(words[-3], words[-1]) for words in map(str.split, lines) if len(words) >= 4]


def _pushes(project: Project, refs: list[tuple[str, str]]) -> list[ChangeSet]:
    return list(filter(None, (pushed_change(project, local, remote) for local, remote in dict.fromkeys(refs))))
