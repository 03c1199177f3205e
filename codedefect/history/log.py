"""Commits, and the source files that each one changed."""

import contextlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from codedefect.git import GitError, fields, git, lines
from codedefect.languages import LANGUAGES

DAY = 86400
YEAR = 365 * DAY
Version = tuple[str, str]  # a path and a blob

_SOURCES = [f"*{suffix}" for language in LANGUAGES for suffix in language.suffixes]
_RENAMES = ("-M", "-l1000")


class FileChange(NamedTuple):
    new: Version
    old: tuple[Version, ...]  # one for each parent that has the file


class Commit(NamedTuple):
    hash: str
    parents: tuple[str, ...]
    time: int
    author_time: int
    author: str  # an address, after .mailmap
    message: str


def commit_time(folder: Path, commit: str) -> int:
    return int(git(folder, "rev-list", "-1", "--timestamp", commit, "--").split()[0])


def read_commits(folder: Path, head: str, since: int) -> list[Commit]:
    """Children come before their parents."""
    options = ("--date-order", f"--max-age={max(since, 0)}", "--encoding=UTF-8")
    output = git(folder, "rev-list", *options, "--format=%H%n%P%n%ct%n%at%n%aE%n%B%x00", head, "--")
    commits = []
    for entry in output.decode(errors="replace").split("\0")[:-1]:
        _, commit, parents, time, author_time, author, message = entry.lstrip().split("\n", 6)
        commits.append(
            Commit(commit, tuple(parents.split()), int(time), int(author_time or 0), author.lower(), message)
        )
    return commits


def read_file_changes(folder: Path, commits: Sequence[str], jobs: int = 1) -> dict[str, list[FileChange]]:
    """Of a merge, only the files that differ from every parent. Deleted files are left out: nothing descends from them."""
    step = max(200, -(-len(commits) // jobs))
    parts = [commits[start : start + step] for start in range(0, len(commits), step)]
    changes: dict[str, list[FileChange]] = {}
    with ThreadPoolExecutor(jobs) as pool:
        for output in pool.map(lambda part: _diff_trees(folder, part), parts):
            changes |= parse_raw(output)
    return changes


def _diff_trees(folder: Path, commits: Sequence[str]) -> bytes:
    """Telling a renamed and edited file takes its blobs. In a clone that lacks some, exact renames have to do."""
    command = ("diff-tree", "--stdin", "--always", "--root", "-r", "-z", "-c", "--combined-all-paths", "--no-abbrev")
    with contextlib.suppress(GitError):
        return git(folder, *command, *_RENAMES, "--", *_SOURCES, stdin=lines(commits))
    return git(folder, *command, "-M100%", "--", *_SOURCES, stdin=lines(commits))


def staged_renames(folder: Path, head: str) -> dict[str, str]:
    """The path at `head` of each file that has been moved since."""
    output = git(folder, "diff-index", "--cached", "-z", *_RENAMES, "--diff-filter=R", head, "--", *_SOURCES)
    return {change.new[0]: change.old[0][0] for change in parse_raw(output).get("", ())}


def parse_raw(output: bytes) -> dict[str, list[FileChange]]:
    """Git's raw format under `-z`: a commit, then `:modes blobs status` and the paths for each of its files."""
    changes: dict[str, list[FileChange]] = {"": []}
    current = changes[""]
    items = iter(fields(output))
    for item in items:
        if not item.startswith(":"):
            current = changes[item] = []
            continue
        *about, status = item.split()
        count = len(about) // 2  # the parents, and the commit itself
        paths = [next(items) for _ in range(count)] if count > 2 or status[0] == "R" else [next(items)] * 2
        *old, new = zip(paths, about[count:], strict=True)
        if about[count - 1].startswith("100"):
            current.append(FileChange(new, tuple(version for version in old if version[1].strip("0"))))
    return changes
