"""Ask git which source files differ between two trees, and which were renamed."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from codedefect.base.git import Environment, GitError, git, split_fields
from codedefect.source.languages import BY_SUFFIX

Version = tuple[str, str]  # one version of a file: its path and its blob hash
_SOURCE_PATHSPECS = [f":(icase)*{suffix}" for suffix in BY_SUFFIX]


class FileChange(NamedTuple):
    """The new version of a changed file, and the versions that it replaces."""

    new: Version  # with an empty blob if the file was deleted
    old: tuple[Version, ...]  # one for each parent that has the file


FileChanges = dict[str, list[FileChange]]  # by commit


def diff_with_renames(
    folder: Path,
    command: Sequence[str],
    stdin: bytes = b"",
    extra_env: Environment | None = None,
    settings: Sequence[str] = (),
) -> tuple[FileChanges, bool]:
    """Run a git diff command. Return the changed source files, and whether rename detection was complete.

    Git needs a file's blobs to detect that it was both renamed and edited. If the clone lacks some blobs, only exact
    renames are detected.
    """
    with contextlib.suppress(GitError):
        return raw_diff(folder, command, "-M", stdin, extra_env, settings), True
    return raw_diff(folder, command, "-M100%", stdin, extra_env, settings), False


def raw_diff(
    folder: Path,
    command: Sequence[str],
    renames: str,
    stdin: bytes,
    extra_env: Environment | None = None,
    settings: Sequence[str] = (),
    pathspecs: Sequence[str] = _SOURCE_PATHSPECS,
) -> FileChanges:
    """Run a git diff command and parse its raw output. `renames` is git's option for rename detection."""
    arguments = (command[0], "-z", "--no-abbrev", renames, "-l1000", *command[1:], "--", *pathspecs)
    return parse_raw(git(folder, *arguments, stdin=stdin, extra_env=extra_env, settings=settings))


def parse_raw(output: bytes) -> FileChanges:
    """Parse git's raw diff format, as printed with `-z`, into the changed files of each commit.

    The output has a commit hash, then `:modes blobs status` and the paths for each of that commit's files. Files that
    come before any commit hash are listed under "".
    """
    changes: FileChanges = {"": []}
    current = changes[""]
    items = iter(split_fields(output))
    for item in items:
        if not item.startswith(":"):
            current = changes[item] = []
            continue
        *modes_and_blobs, status = item.split()
        count = len(modes_and_blobs) // 2  # the parents, and the commit itself
        paths = [next(items) for _ in range(count)] if count > 2 or status[0] == "R" else [next(items)] * 2
        *old, new = zip(paths, modes_and_blobs[count:], strict=True)
        old_versions = tuple(version for version in old if version[1].strip("0"))
        if modes_and_blobs[count - 1].startswith("100"):
            current.append(FileChange(new, old_versions))
        elif status == "D":
            current.append(FileChange((new[0], ""), old_versions))
    return changes
