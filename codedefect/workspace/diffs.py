"""Ask git which source files differ between two trees, and which were renamed."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from codedefect.base.git import Environment, GitError, git, split_fields
from codedefect.source.languages import BY_SUFFIX

Version = tuple[str, str]  # a path and a blob
_SOURCES = [f":(icase)*{suffix}" for suffix in BY_SUFFIX]


class FileChange(NamedTuple):
    new: Version  # with an empty blob if the file was deleted
    old: tuple[Version, ...]  # one for each parent that has the file


FileChanges = dict[str, list[FileChange]]  # by commit


def diff_with_renames(
    folder: Path,
    command: Sequence[str],
    stdin: bytes = b"",
    more: Environment | None = None,
    settings: Sequence[str] = (),
) -> tuple[FileChanges, bool]:
    """The changes to source files, and whether all renames could be told.

    Telling a file that was both renamed and edited takes its blobs. In a clone that lacks some, exact renames must do.
    """
    with contextlib.suppress(GitError):
        return raw_diff(folder, command, "-M", stdin, more, settings), True
    return raw_diff(folder, command, "-M100%", stdin, more, settings), False


def raw_diff(
    folder: Path,
    command: Sequence[str],
    renames: str,
    stdin: bytes,
    more: Environment | None = None,
    settings: Sequence[str] = (),
    pathspecs: Sequence[str] = _SOURCES,
) -> FileChanges:
    arguments = (command[0], "-z", "--no-abbrev", renames, "-l1000", *command[1:], "--", *pathspecs)
    return parse_raw(git(folder, *arguments, stdin=stdin, more=more, settings=settings))


def parse_raw(output: bytes) -> FileChanges:
    """Git's raw format under `-z`: a commit, then `:modes blobs status` and the paths for each of its files.

    Files that follow no commit are listed under "".
    """
    changes: FileChanges = {"": []}
    current = changes[""]
    items = iter(split_fields(output))
    for item in items:
        if not item.startswith(":"):
            current = changes[item] = []
            continue
        *about, status = item.split()
        count = len(about) // 2  # the parents, and the commit itself
        paths = [next(items) for _ in range(count)] if count > 2 or status[0] == "R" else [next(items)] * 2
        *old, new = zip(paths, about[count:], strict=True)
        olds = tuple(version for version in old if version[1].strip("0"))
        if about[count - 1].startswith("100"):
            current.append(FileChange(new, olds))
        elif status == "D":
            current.append(FileChange((new[0], ""), olds))
    return changes
