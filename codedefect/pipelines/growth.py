"""Follow a function back through history, so that growth in many small steps counts as much as growth in one.

The rule's margin is measured from the lowest value that the function has had since it was last accepted. It was
accepted when it got an entry in the baseline, and whenever a commit landed that the gate would have blocked.
"""

import contextlib
from collections.abc import Generator, Iterator
from contextlib import closing

from codedefect.base.errors import MissingVersion
from codedefect.base.git import GitError, git
from codedefect.base.wording import amount
from codedefect.checks.allowances import Allowance
from codedefect.checks.matching import UnitVersion, key_of
from codedefect.pipelines.comparing import compare_with_parent, read_versions
from codedefect.pipelines.open_project import OpenProject
from codedefect.records.rules import Rule
from codedefect.source.file import FileEntry, SourceFile, entry_for
from codedefect.workers.worker import try_file
from codedefect.workspace.changes import commit_change
from codedefect.workspace.reader import FileReader

MAX_VERSIONS = 200
"""How many earlier versions of a file are looked at."""


def allowance_over_time(
    opened: OpenProject, commit: str, unit: UnitVersion, rule: Rule, entry: UnitVersion | None
) -> Allowance:
    """Return the allowance that a unit of `commit` has earned. `entry` is the baseline's record of it, if any."""
    steps: list[tuple[str, float]] = []  # newest first: a commit, and the value that it left
    oldest = unit
    with closing(_earlier_versions(opened, commit, unit, rule)) as versions:
        while not (entry and (entry.sketch, entry.values[rule.id]) == (oldest.sketch, oldest.values[rule.id])):
            editing, older = next(versions, ("", None))
            # Nothing before a step beyond the margin matters, nor before one that only changed the layout.
            if not older or abs(older.values[rule.id] - oldest.values[rule.id]) > rule.effective_margin:
                break
            if older.logic == oldest.logic and older.values[rule.id] != oldest.values[rule.id]:
                break
            steps.append((editing, oldest.values[rule.id]))
            oldest = older

    lowest, first_growth = oldest.values[rule.id], ""
    for editing, value in reversed(steps):
        if rule.is_worse(value, lowest) and not rule.is_clearly_worse(value, lowest):
            first_growth = first_growth or editing
        else:
            lowest, first_growth = value, ""
    since = f", and {amount(lowest)} before commit {first_growth[:7]}" if first_growth else ""
    return Allowance(lowest, unit, f"It was {amount(unit.values[rule.id])}{since}.")


def _earlier_versions(
    opened: OpenProject, head: str, unit: UnitVersion, rule: Rule
) -> Generator[tuple[str, UnitVersion]]:
    """Yield each commit on the main line that edited or moved the unit, with its version before that, newest first.

    It ends where the unit did not break the rule, or where the clone lacks the history.
    """
    with closing(FileReader(opened.root)) as reader, contextlib.suppress(GitError, MissingVersion):
        commits = _commits_to(opened, head, unit.path)
        text = _text_of(reader, head, unit)
        for _ in range(MAX_VERSIONS):
            if not (commit := next(commits, "")):
                return
            if unit.name and text in _file_text(reader, f"{commit}^", unit.path):
                continue
            if not (older := _version_before(opened, commit, unit, rule)):
                return
            yield commit, older
            if older.path != unit.path:
                commits = _commits_to(opened, f"{commit}^", older.path)
            unit, text = older, _text_of(reader, f"{commit}^", older)


def _version_before(opened: OpenProject, commit: str, unit: UnitVersion, rule: Rule) -> UnitVersion | None:
    """Return the unit in the parent of `commit` from which `unit` has its allowance, if there is one."""
    change = commit_change(opened.root, commit)
    if unit.path not in change.files or not (entry := _entry(commit, unit.path)):
        return None
    now = read_versions(opened, [entry])[0].get(unit.path, [])
    compared = compare_with_parent(opened, change.revision, change.parents[0], [entry], now)
    # Its key may differ in this commit, if a later one put a namesake above it.
    same = (each for each in now if (each.name, each.logic) == (unit.name, unit.logic))
    allowance = next((compared.comparison.allowances.get((key_of(each), rule.id)) for each in same), None)
    return allowance and allowance.origin._replace(path=compared.parent.old_path(allowance.origin.path))


def _commits_to(opened: OpenProject, head: str, path: str) -> Iterator[str]:
    listed = git(opened.root, "rev-list", "--first-parent", f"-{MAX_VERSIONS}", head, "--", f":(literal){path}")
    return iter(listed.decode().split())


def _entry(commit: str, path: str) -> FileEntry | None:
    return entry_for(path, f"{commit}:{path}") if path.isprintable() else None


def _file_text(reader: FileReader, commit: str, path: str) -> bytes:
    entry = _entry(commit, path)
    source = try_file(path, reader.source, entry) if entry else None
    return source.text if isinstance(source, SourceFile) else b""


def _text_of(reader: FileReader, commit: str, unit: UnitVersion) -> bytes:
    """Return the unit's lines and the next, without which a line that was removed from its end would go unnoticed."""
    first, last = unit.lines
    return b"\n".join(_file_text(reader, commit, unit.path).split(b"\n")[first - 1 : last + 1]) + b"\n"
