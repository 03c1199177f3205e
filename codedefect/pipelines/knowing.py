"""Find out who knows some code: the authors of files and functions, their owners, and whom to ask for a review."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from codedefect.base.git import GitError, git, git_or_empty
from codedefect.base.wording import without_addresses
from codedefect.checks.author_rules import author_findings
from codedefect.history.log import read_commits
from codedefect.history.people import people_of
from codedefect.history.reader import History
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.scoring import ScoredFiles
from codedefect.records.authors import Author, Person, main_first
from codedefect.records.scan import Finding, Scan, Touched
from codedefect.workspace.changes import ChangeSet
from codedefect.workspace.owners import CodeOwners

_MAX_REVIEWERS = 3


def authors_in_scan(opened: OpenProject, scored: ScoredFiles) -> list[Finding]:
    """Return the findings of the rules on authors. An incomplete history would hide authors, so it gives none."""
    index = scored.history.index
    if not index or scored.history.state.state != "full":
        return []
    return list(author_findings(scored.files, scored.editors(), index, opened.config))


def reviewers(opened: OpenProject, change: ChangeSet, scored: ScoredFiles, touched: Iterable[Touched]) -> list[str]:
    """Return the active people with the most commits to the touched functions, and then to their files."""
    editors = scored.editors()
    in_functions, in_files = Counter[Person](), Counter[Person]()
    for unit in (item.after for item in touched if item.after.path in editors):
        authors = scored.files[unit.path].authors(unit.number, editors[unit.path])
        (in_functions if unit.name else in_files).update(dict(authors))
    if not (active := [person for person in in_files | in_functions if person.is_active]):
        return []
    assert scored.history.index
    writers = {scored.history.index.people.get(name) for name in _names_behind(opened, change)}
    active.sort(key=lambda person: (-in_functions[person], -in_files[person], person.name))
    return [person.name for person in active if person not in writers][:_MAX_REVIEWERS]


def _names_behind(opened: OpenProject, change: ChangeSet) -> list[str]:
    """Return the names of the change's own authors: those of its commits, or else git's user."""
    bases = [f"^{parent.commit}" for parent in change.parents if parent.commit]
    options = "--encoding=UTF-8", "--format=>%aN"
    log = git_or_empty(opened.root, "rev-list", *options, change.revision.commit or "HEAD", *bases, "--")
    if names := re.findall(r"^>(.*)", log, re.MULTILINE):
        return names
    user = git_or_empty(opened.root, "var", "GIT_AUTHOR_IDENT").rpartition(">")[0]
    return [git_or_empty(opened.root, "check-mailmap", "--", f"{user}>").rpartition(" <")[0]] if user else []


def earlier_authors(opened: OpenProject, history: History, path: str) -> list[Author]:
    """Return a file's authors in the whole history, for one that nobody has changed in the years that a scan reads."""
    with suppress(GitError):
        head = history.state.head
        touching = git(opened.root, "rev-list", "--no-merges", head, "--", f":(literal){path}").decode().split()
        commits = {commit.hash: commit for commit in read_commits(opened.root, head)} if touching else {}
        people = people_of(list(commits.values()), history.state.time)
        return main_first(people.get(commits[commit].name) for commit in touching)
    return []


def with_owners(opened: OpenProject, scan: Scan, owners: CodeOwners) -> Scan:
    """Return the scan with each file's owners. An e-mail address becomes that person's name in git, if it has one."""
    named = {file.path: owners.owners_of(file.path) for file in scan.files}
    index = opened.history_at(scan.history.head).index if scan.history.head else None
    names = index.names_by_address() if index else {}
    shown = {path: [without_addresses(names.get(x.lower(), x)) for x in each] for path, each in named.items()}
    return replace(scan, owners=shown, notes=scan.notes + owners.notes)
