"""Read commits from git, along with the source files that each one changed."""

import json
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from codedefect.base.cache import Cache
from codedefect.base.git import git, git_or_empty, replace_refs
from codedefect.workspace.diffs import FileChange, FileChanges, diff_with_renames

_LATEST = 2**31 - 1  # the latest timestamp that older versions of git accept
_FEW_COMMITS = 200  # up to this many commits are not worth a second git process


class Commit(NamedTuple):
    hash: str
    parents: tuple[str, ...]
    time: int
    author_time: int
    author: str  # the e-mail address in lower case, after applying .mailmap
    name: str  # the author's, likewise
    message: str


def main_line_times(folder: Path, head: str, count: int) -> list[int]:
    """Return the commit times of the newest `count` commits on the head's first-parent chain, oldest first."""
    listed = git(folder, "rev-list", "--first-parent", f"--max-count={count}", "--timestamp", head, "--")
    return [int(line.split()[0]) for line in listed.splitlines()][::-1]


def read_commits(folder: Path, head: str, since: int = 0) -> list[Commit]:
    """Return `head` and its ancestors, children before their parents.

    With a timestamp `since`, the walk stops at the first commits that are older, and includes them.
    """
    options = ("--date-order", "--boundary", f"--max-age={min(max(since, 0), _LATEST)}", "--encoding=UTF-8")
    output = git(folder, "rev-list", *options, "--format=%H%n%P%n%ct%n%at%n%aE%n%aN%n%B%x00", head, "--")
    commits = []
    for entry in output.decode(errors="replace").split("\0")[:-1]:
        _, commit, parents, time, author_time, author, name, message = entry.lstrip().split("\n", 7)
        times = int(time or 0), int(author_time or 0)
        commits.append(Commit(commit, tuple(parents.split()), *times, author.lower(), name, message))
    return commits


def main_line(commits: Sequence[Commit]) -> Iterator[Commit]:
    """Yield the head and its chain of first parents, newest first. `commits` starts at the head."""
    by_hash = {commit.hash: commit for commit in commits}
    commit = by_hash.get(commits[0].hash)
    while commit:
        yield commit
        commit = by_hash.get(commit.parents[0]) if commit.parents else None


def ancestry(commits: Sequence[Commit], tip: str) -> list[Commit]:
    """Return the commit `tip` and its ancestors, in the order of `commits`."""
    wanted = {tip}
    found = []
    for commit in commits:
        if commit.hash in wanted:
            found.append(commit)
            wanted.update(commit.parents)
    return found


def read_file_changes(folder: Path, commits: Sequence[Commit], cache: Cache, jobs: int = 1) -> FileChanges:
    """Return the source files that each commit changed, by commit hash, using the cache where possible.

    For a merge, only files that differ from every parent are listed. Deleted files are left out, since no later version
    descends from them.
    """
    replaced = replace_refs(folder)
    # The commits are spread over sixteen cache entries, by their first digit, so a new one rewrites only a small part.
    keys = {digit: f"commits {digit} {folder} {replaced}" for digit in "0123456789abcdef"}
    entries = cache.get_many(keys.values())
    stored = {digit: json.loads(entries.get(key, b"{}")) for digit, key in keys.items()}
    # The key of a stored commit includes its parents, because a graft changes them but not the hash.
    names = {commit.hash: " ".join((commit.hash, *commit.parents)) for commit in commits}
    changes = {
        commit.hash: [FileChange(tuple(new), tuple(map(tuple, old))) for new, old in listed]
        for commit in commits
        if (listed := stored[commit.hash[0]].get(names[commit.hash])) is not None
    }
    unread = [commit for commit in commits if commit.hash not in changes]
    count = min(jobs, -(-len(unread) // _FEW_COMMITS))
    with ThreadPoolExecutor(jobs) as pool:
        for found, is_whole in pool.map(lambda start: _diff_trees(folder, unread[start::count]), range(count)):
            changes |= found
            for commit, files in found.items() if is_whole else ():
                stored[commit[0]][names[commit]] = files
    for digit in {commit.hash[0] for commit in unread if cache.is_on}:
        cache.put(keys[digit], json.dumps(stored[digit]).encode())
    return changes


def _diff_trees(folder: Path, commits: Sequence[Commit]) -> tuple[FileChanges, bool]:
    """Return the source files that each commit changed, and whether rename detection could be completed."""
    command = ("diff-tree", "--stdin", "--always", "--root", "-r", "-c", "--combined-all-paths")
    found, is_whole = diff_with_renames(folder, command, {commit.hash: commit.parents for commit in commits})
    return {x.hash: [change for change in found.get(x.hash, ()) if change.new[1]] for x in commits}, is_whole


def ignored_commits(root: Path, head: str) -> list[str]:
    """Return the hashes in `.git-blame-ignore-revs`, which lists commits that only reformat code."""
    listed = git_or_empty(root, "cat-file", "blob", f"{head}:.git-blame-ignore-revs")
    return re.findall(r"^[0-9a-f]{40,64}", listed, re.MULTILINE)
