"""Commits, and the source files that each one changed."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from codedefect.cache import Cache
from codedefect.git import Environment, GitError, fields, git, lines, replacements
from codedefect.languages import BY_SUFFIX, language_of

DAY = 86400
YEAR = 365 * DAY
Version = tuple[str, str]  # a path and a blob

_SOURCES = [f":(icase)*{suffix}" for suffix in BY_SUFFIX]
_LATEST = 2**31 - 1  # the last time that older versions of git can be given
_FEW_COMMITS = 200  # not worth a second process


class FileChange(NamedTuple):
    new: Version  # with an empty blob if the file was deleted
    old: tuple[Version, ...]  # one for each parent that has the file


FileChanges = dict[str, list[FileChange]]  # by commit


class Commit(NamedTuple):
    hash: str
    parents: tuple[str, ...]
    time: int
    author_time: int
    author: str  # an address, after .mailmap
    message: str


def main_line_times(folder: Path, head: str, count: int) -> list[int]:
    """Of the head and its first parents, oldest first."""
    listed = git(folder, "rev-list", "--first-parent", f"--max-count={count}", "--timestamp", head, "--")
    return [int(line.split()[0]) for line in listed.splitlines()][::-1]


def read_commits(folder: Path, head: str, since: int = 0) -> list[Commit]:
    """Children come before their parents. With `since`, it stops at the first older commits, which it includes."""
    options = ("--date-order", "--boundary", f"--max-age={min(max(since, 0), _LATEST)}", "--encoding=UTF-8")
    output = git(folder, "rev-list", *options, "--format=%H%n%P%n%ct%n%at%n%aE%n%B%x00", head, "--")
    commits = []
    for entry in output.decode(errors="replace").split("\0")[:-1]:
        _, commit, parents, time, author_time, author, message = entry.lstrip().split("\n", 6)
        commits.append(
            Commit(commit, tuple(parents.split()), int(time or 0), int(author_time or 0), author.lower(), message)
        )
    return commits


def main_line(commits: Sequence[Commit]) -> Iterator[Commit]:
    """The head and its first parents, newest first."""
    by_hash = {commit.hash: commit for commit in commits}
    commit = by_hash.get(commits[0].hash)
    while commit:
        yield commit
        commit = by_hash.get(commit.parents[0]) if commit.parents else None


def ancestry(commits: Sequence[Commit], tip: str) -> list[Commit]:
    """The commit `tip` and its ancestors, in the order of `commits`."""
    wanted = {tip}
    found = []
    for commit in commits:
        if commit.hash in wanted:
            found.append(commit)
            wanted.update(commit.parents)
    return found


def read_file_changes(folder: Path, commits: Sequence[Commit], cache: Cache, jobs: int = 1) -> FileChanges:
    """Of a merge, only the files that differ from every parent. No deleted files: nothing descends from them."""
    stored = json.loads(cache.get(key := f"commits {folder} {replacements(folder)}") or b"{}")
    names = {commit.hash: " ".join((commit.hash, *commit.parents)) for commit in commits}  # a graft changes the parents
    changes = {
        commit.hash: [FileChange(tuple(new), tuple(map(tuple, old))) for new, old in stored[name]]
        for commit in commits
        if (name := names[commit.hash]) in stored
    }
    unread = [commit for commit in commits if commit.hash not in changes]
    count = min(jobs, -(-len(unread) // _FEW_COMMITS))
    with ThreadPoolExecutor(jobs) as pool:
        for found, is_whole in pool.map(lambda start: _diff_trees(folder, unread[start::count]), range(count)):
            changes |= found
            stored |= {names[commit]: files for commit, files in found.items() if is_whole}
    if unread and cache.path:
        cache.put(key, json.dumps(stored).encode())
    return changes


def _diff_trees(folder: Path, commits: Sequence[Commit]) -> tuple[FileChanges, bool]:
    """Looking for renames is most of the work, so it is done only in commits that seem to add a file."""
    command = ("diff-tree", "--stdin", "--always", "--root", "-r", "-c", "--combined-all-paths")
    # Git tries each pathspec on every entry of every tree, which takes ten times as long as listing all changes.
    every = _raw_diff(folder, command, "--no-renames", lines(commit.hash for commit in commits), pathspecs=())
    found = {key: [change for change in files if language_of(change.new[0])] for key, files in every.items()}
    adding = [x.hash for x in commits if any(len(change.old) < len(x.parents) for change in found.get(x.hash, ()))]
    renamed, is_whole = diff_with_renames(folder, command, lines(adding)) if adding else ({}, True)
    found |= renamed
    return {x.hash: [change for change in found.get(x.hash, ()) if change.new[1]] for x in commits}, is_whole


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
        return _raw_diff(folder, command, "-M", stdin, more, settings), True
    return _raw_diff(folder, command, "-M100%", stdin, more, settings), False


def _raw_diff(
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
    items = iter(fields(output))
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
