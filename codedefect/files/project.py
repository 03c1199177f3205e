"""Which project the paths on the command line belong to."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from codedefect.errors import RunError
from codedefect.git import GitError, git


@dataclass(frozen=True)
class Project:
    root: Path
    targets: tuple[str, ...]  # from the root, with "/"; "." is the root itself
    no_git: str = ""  # why git cannot be used here, if it cannot


def locate(paths: Sequence[Path]) -> Project:
    """The root is the work tree's. Without one it is the current folder, or else the folder that holds the paths."""
    try:
        resolved = [Path(os.path.realpath(path, strict=True)) for path in paths or [Path()]]
    except OSError as error:
        raise RunError(f"{error.filename}: {error.strerror}") from error
    folders = [path if path.is_dir() else path.parent for path in resolved]
    common = Path(os.path.commonpath(folders))
    try:
        root, no_git = _work_tree(common), ""
    except GitError as error:
        if any((parent / ".git").exists() for folder in folders for parent in _below(common, folder)):
            raise RunError("the paths lie in different repositories; scan them one at a time") from error
        root = Path.cwd().resolve() if common.is_relative_to(Path.cwd().resolve()) else common
        no_git = "not a git repository" if "not a git repository" in str(error) else str(error)
    return Project(root, tuple(path.relative_to(root).as_posix() for path in resolved), no_git)


def _work_tree(folder: Path) -> Path:
    return Path(os.fsdecode(git(folder, "rev-parse", "--show-toplevel").removesuffix(b"\n"))).resolve()


def _below(top: Path, folder: Path) -> list[Path]:
    return [path for path in (folder, *folder.parents) if top in path.parents]
