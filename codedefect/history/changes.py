"""Group commits into changes, so that a pull request reads the same whether it was squashed or merged."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from codedefect.history.log import Commit
from codedefect.source.kinds import TESTS, FileKinds
from codedefect.source.languages.table import TEST
from codedefect.workspace.diffs import FileChange

MAX_FIX_FILES = 10
"""A wider change is not one bug's fix, whatever it says."""
SWEEP_FILES = 30
"""A wider change is a sweep: it counts little as a signal, and not at all in what reports say."""
MAX_BRANCH_COMMITS = 20
"""A longer branch is a line of development, and its commits stand for themselves."""

_PULL_REQUEST = re.compile(
    r"Merge pull request #\d+ .*\n\s*(?P<github>\S[\s\S]*)"
    r"|Merge branch .*\n\s*(?P<gitlab>\S[\s\S]*?)\s+See merge request"
    r"|Merged in .*\(pull request #\d+\)\s+(?P<bitbucket>\S[\s\S]*)"
    r"|Merged PR \d+: (?P<azure>[\s\S]+)"
    r"|(?!Merge )(?P<titled>.+\(#\d+\)\s[\s\S]*)"
)
_SQUASHED = re.compile(r".*\(#\d+\)\s")


class Change(NamedTuple):
    commit: str  # the one that landed it
    subject: str
    time: int
    author: str
    is_fix: bool
    files: int  # of product code
    has_tests: bool


def group_changes(
    commits: Sequence[Commit],
    files: Mapping[str, Sequence[FileChange]],
    kinds: FileKinds,
    is_fix: Callable[[str], bool],
) -> tuple[list[Change], dict[str, int]]:
    """The changes, and for each commit other than a merge the index of its change. `commits` starts at the head."""
    changes: list[Change] = []
    index: dict[str, int] = {}
    picked: dict[tuple[int, str], int] = {}
    for landing, message, members in _groups(commits):
        subject = message.strip().partition("\n")[0].strip()
        paths = {change.new[0] for member in members for change in files.get(member.hash, ())}
        # A cherry-pick keeps its author's date and its subject.
        number = picked.setdefault((members[0].author_time, subject), len(changes))
        index.update((member.hash, number) for member in members)
        if number == len(changes):
            count = sum(map(kinds.is_product, paths))
            is_narrow = count <= MAX_FIX_FILES and any(TEST not in kinds.of(path) for path in paths)
            fix = is_narrow and (is_fix(message) or (len(members) == 1 and is_fix(members[0].message)))
            has_tests = any(kinds.of(path) & TESTS for path in paths)
            changes.append(Change(landing.hash, subject, landing.time, members[-1].author, fix, count, has_tests))
    return changes, index


def _groups(commits: Sequence[Commit]) -> Iterator[tuple[Commit, str, list[Commit]]]:
    """The commit that landed each change, its message, and the commits that it consists of, newest first."""
    unclaimed = {commit.hash: commit for commit in commits}

    def claim(tip: str) -> list[Commit]:
        branch = []
        while commit := unclaimed.pop(tip, None):
            branch.append(commit)
            tip = commit.parents[0] if commit.parents else ""
        return branch

    # Taking the oldest merge first leaves to each branch only the commits that it brought.
    pending = [(commit, True) for commit in claim(commits[0].hash)] if commits else []
    while pending:
        commit, alone = pending.pop()
        if alone and len(commit.parents) < 2:
            yield commit, commit.message, [commit]
        for parent in commit.parents[1:]:
            branch = claim(parent)
            members = [member for member in branch if len(member.parents) < 2]
            title = pull_request_text(commit.message)
            grouped = title and 0 < len(members) <= MAX_BRANCH_COMMITS and not any(map(_is_landing, branch))
            if grouped:
                yield commit, title, members
            pending += [(member, not grouped) for member in branch]


def pull_request_text(message: str) -> str:
    """The title and description in the message of a pull request's merge; empty for any other merge."""
    match = _PULL_REQUEST.match(message)
    return match[match.lastgroup or 0] if match else ""


def _is_landing(commit: Commit) -> bool:
    return bool(pull_request_text(commit.message) if len(commit.parents) > 1 else _SQUASHED.match(commit.message))
