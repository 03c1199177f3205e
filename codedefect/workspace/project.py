"""Find the project that the paths on the command line belong to."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from codedefect.base.errors import RunError
from codedefect.base.git import GitError, decode_output, git


@dataclass(frozen=True)
class Project:
    """A project's root folder, and the files and folders in it that are to be scanned (the targets)."""

    root: Path
    targets: frozenset[str] = frozenset(".")  # POSIX paths relative to the root; "." is the root itself
    named_files: frozenset[str] = frozenset()  # targets that are files; scanned even if excluded, tests or vendored
    why_no_git: str = ""  # why git cannot be used here, if it cannot

    def narrowed_to(self, files: Sequence[Path]) -> Project:
        """Return the project with `files` as its targets. The files need not exist.

        This is for files that a program such as pre-commit passes. Unlike files that a user names, they go through the
        usual filters.
        """
        paths = (Path(os.path.relpath(file.parent.resolve() / file.name, self.root)).as_posix() for file in files)
        return replace(self, targets=frozenset(paths), named_files=frozenset())

    def whole(self) -> Project:
        """Return the same project with its root as the only target."""
        return Project(self.root, why_no_git=self.why_no_git)

    def covers(self, path: str) -> bool:
        """Return whether `path` is a target or lies inside one."""
        while path and path not in self.targets:
            path = path.rpartition("/")[0]
        return bool(path) or "." in self.targets


def is_within(path: str, folder: str) -> bool:
    """Return whether `path` is `folder` or lies inside it. Both are relative to the root, which is "."."""
    return folder == "." or f"{path}/".startswith(f"{folder}/")


def find_project(paths: Sequence[Path]) -> Project:
    """Return the project that contains `paths`, with them as its targets.

    The root is that of git's work tree. Without git, it is the current folder if that contains all the paths, and
    otherwise their closest common folder.
    """
    resolved = list(map(_resolved, paths or [Path()]))
    folders = {path if path.is_dir() else path.parent for path in resolved}
    common = Path(os.path.commonpath(list(folders)))
    try:
        root, why_no_git = _work_tree(common), ""
    except GitError as error:
        between = (parent for folder in folders for parent in (folder, *folder.parents) if common in parent.parents)
        if any((folder / ".git").exists() for folder in between):
            raise RunError("the paths lie in different repositories; scan them one at a time") from error
        root = Path.cwd().resolve() if common.is_relative_to(Path.cwd().resolve()) else common
        why_no_git = "not a git repository" if "not a git repository" in str(error) else str(error)
    is_folder = {path.relative_to(root).as_posix(): path.is_dir() for path in resolved}
    return Project(root, frozenset(is_folder), frozenset(path for path in is_folder if not is_folder[path]), why_no_git)


def _resolved(path: Path) -> Path:
    try:
        return Path(os.path.realpath(path, strict=True))
    except OSError as error:
        raise RunError(f"{path}: {error.strerror}") from error


def _work_tree(folder: Path) -> Path:
    return Path(decode_output(git(folder, "rev-parse", "--show-toplevel").removesuffix(b"\n"))).resolve()
