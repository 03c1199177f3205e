"""Ask git which source files differ between two trees, and which were renamed."""

import contextlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from codedefect.base.git import Environment, GitError, git, input_lines, split_fields
from codedefect.source.languages import language_of, suffix_of

Version = tuple[str, str]  # one version of a file: its path and its blob hash
_MAX_SCRIPT_PATHSPECS = 100


class FileChange(NamedTuple):
    """The new version of a changed file, and the versions that it replaces."""

    new: Version  # with an empty blob if the file was deleted
    old: tuple[Version, ...]  # one for each parent that has the file


FileChanges = dict[str, list[FileChange]]  # by commit


def diff_with_renames(
    folder: Path,
    command: Sequence[str],
    commits: Mapping[str, Sequence[str]] = MappingProxyType({}),
    extra_env: Environment | None = None,
    settings: Sequence[str] = (),
) -> tuple[FileChanges, bool]:
    """Run a git diff command. Return the changed source files, and whether rename detection was complete.

    `commits` are for a command with `--stdin`, each with the parents to compare it with. Git needs a file's blobs to
    detect that it was both renamed and edited. If the clone lacks some blobs, only exact renames are detected.
    """

    def diff(renames: str, chosen: Iterable[str], pathspecs: Iterable[str] = ()) -> FileChanges:
        arguments = (command[0], "-z", "--no-abbrev", renames, "-l1000", *command[1:], "--", *pathspecs)
        stdin = input_lines(" ".join((commit, *commits[commit])) for commit in chosen)
        found = parse_raw(git(folder, *arguments, stdin=stdin, extra_env=extra_env, settings=settings))
        return {commit: [file for file in files if language_of(file.new[0])] for commit, files in found.items()}

    # Rename detection and pathspecs are most of git's work, so they are used only where a rename is possible.
    changes = diff("--no-renames", commits)
    suspects = {name: files for name, files in changes.items() if _may_rename(files, len(commits.get(name, [""])))}
    if not suspects:
        return changes, True
    again = list(filter(None, suspects)), _pathspecs({file.new[0] for files in suspects.values() for file in files})
    with contextlib.suppress(GitError):
        return changes | diff("-M", *again), True
    return changes | diff("-M100%", *again), False


def _may_rename(files: Sequence[FileChange], parents: int) -> bool:
    """Return whether a file is new to a parent and another is gone. A merge does not list those that are gone."""
    return any(len(file.old) < parents for file in files) and (parents > 1 or not all(file.new[1] for file in files))


def _pathspecs(paths: Collection[str]) -> list[str]:
    """Return a few pathspecs that cover the paths, and little that is not source code."""
    scripts = [f":(literal){path}" for path in paths if not suffix_of(path)]
    by_suffix = [f":(icase)*{suffix}" for suffix in set(map(suffix_of, paths)) if suffix]
    return sorted(by_suffix + scripts) if len(scripts) <= _MAX_SCRIPT_PATHSPECS else []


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
