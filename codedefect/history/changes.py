"""Group commits into changes. A change is a single commit or a whole pull request.

A pull request gives the same change whether it was squashed or merged.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from codedefect.base.wording import without_addresses
from codedefect.history.log import Commit
from codedefect.history.product import ProductFiles
from codedefect.records.copies import Fix
from codedefect.source.kinds import TESTS
from codedefect.workspace.diffs import FileChange

MAX_FIX_FILES = 10
"""A change to more product files than this never counts as a bug fix, whatever its message says."""
SWEEP_FILES = 30
"""A change to more product files is a "sweep": it weighs little in features, and reports do not count it."""
MAX_BRANCH_COMMITS = 20
"""A branch with more commits is treated as long-running development, so each commit is a change of its own."""

# The merge messages that hosting services write. Each named group captures the title and description.
_PULL_REQUEST = re.compile(
    r"Merge pull request #\d+ .*\n\s*(?P<github>\S[\s\S]*)"
    r"|Merge branch .*\n\s*(?P<gitlab>\S[\s\S]*?)\s+See merge request"
    r"|Merged in .*\(pull request #\d+\)\s+(?P<bitbucket>\S[\s\S]*)"
    r"|Merged PR \d+: (?P<azure>[\s\S]+)"
    r"|(?!Merge )(?P<titled>.+\(#\d+\)\s[\s\S]*)"
)
_FROM_FORK = "Merge commit from fork"  # GitHub's subject for a security fix, whose own subject follows it
_SQUASHED = re.compile(r".*\(#\d+\)\s")


class Change(NamedTuple):
    """A single commit, or all the commits of one pull request."""

    commit: str  # the hash of the commit itself, or of the pull request's merge
    subject: str
    time: int
    author: str
    is_fix: bool
    files: int  # how many files of product code it touched
    has_tests: bool

    def as_fix(self) -> Fix:
        return Fix(self.commit, self.time, self.subject)


def group_changes(
    commits: Sequence[Commit],
    files: Mapping[str, Sequence[FileChange]],
    product: ProductFiles,
    is_fix: Callable[[str], bool],
) -> tuple[list[Change], dict[str, int]]:
    """Return the changes, and a map from the hash of each non-merge commit to the index of its change.

    `commits` starts at the head. `files` has the changed files of each commit, by hash.
    """
    changes: list[Change] = []
    index: dict[str, int] = {}
    number_by_date_and_subject: dict[tuple[int, str], int] = {}
    for landing, message, members in _groups(commits):
        subject = message.strip().partition("\n")[0].strip()
        paths = {change.new[0] for member in members for change in files.get(member.hash, ())}
        # A cherry-pick keeps the original's author date and subject, so both map to the same change.
        number = number_by_date_and_subject.setdefault((members[0].author_time, subject), len(changes))
        index.update((member.hash, number) for member in members)
        if number == len(changes):
            own = product.by_path(paths)
            could_be_fix = len(own) or len(paths) <= MAX_FIX_FILES  # a change to tests alone is a fix to those tests
            fix = bool(could_be_fix and (is_fix(message) or (len(members) == 1 and is_fix(members[0].message))))
            if fix and len(own) > MAX_FIX_FILES:  # reading files is slow, so it is done only where it decides
                written = product.by_text(own, MAX_FIX_FILES + 1)
                fix = len(written) <= MAX_FIX_FILES
                own = written if fix else own
            count, has_tests = len(own), any(product.kinds.of(path) & TESTS for path in paths)
            author = members[-1].author
            changes.append(Change(landing.hash, subject_of(message), landing.time, author, fix, count, has_tests))
    return changes, index


def subject_of(message: str) -> str:
    """Return a message's subject, as reports quote it."""
    subject, _, body = message.strip().partition("\n")
    if subject.strip() == _FROM_FORK:
        subject = next(filter(None, (line.strip("* ") for line in body.splitlines())), subject)
    return without_addresses(subject.strip())


def _groups(commits: Sequence[Commit]) -> Iterator[tuple[Commit, str, list[Commit]]]:
    """Yield, for each change, the commit that landed it, its message, and its member commits (newest first)."""
    unclaimed = {commit.hash: commit for commit in commits}

    def claim(tip: str) -> list[Commit]:
        """Remove from `unclaimed` and return `tip` and its first parents, up to the first one already claimed."""
        branch = []
        while commit := unclaimed.pop(tip, None):
            branch.append(commit)
            tip = commit.parents[0] if commit.parents else ""
        return branch

    # The stack pops the oldest merge first, so each branch claims only the commits that its own merge brought in.
    pending = [(commit, True) for commit in claim(commits[0].hash)] if commits else []
    while pending:
        commit, is_own_change = pending.pop()
        if is_own_change and len(commit.parents) < 2:
            yield commit, commit.message, [commit]
        for parent in commit.parents[1:]:
            branch = claim(parent)
            members = [member for member in branch if len(member.parents) < 2]
            title = pull_request_text(commit.message)
            grouped = title and 0 < len(members) <= MAX_BRANCH_COMMITS and not any(map(_lands_pull_request, branch))
            if grouped:
                yield commit, title, members
            pending += [(member, not grouped) for member in branch]


def pull_request_text(message: str) -> str:
    """Return the title and description from a pull request's merge message, or "" for any other merge."""
    match = _PULL_REQUEST.match(message)
    return match[match.lastgroup or 0] if match else ""


def _lands_pull_request(commit: Commit) -> bool:
    """Return whether the commit is a merged or squashed pull request."""
    return bool(pull_request_text(commit.message) if len(commit.parents) > 1 else _SQUASHED.match(commit.message))
