"""Read the units of a revision, and compare them with those of a commit that it builds on."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from codedefect.base.errors import MissingVersion, RunError
from codedefect.checks.allowances import Comparison
from codedefect.checks.matching import UnitVersion
from codedefect.checks.versions import ContentReader, Versions, all_units, with_findings
from codedefect.pipelines.open_project import OpenProject
from codedefect.records.scan import Finding, failure_errors, sorted_skips
from codedefect.source.analysis import NO_CODE
from codedefect.source.file import FileEntry
from codedefect.source.kinds import ALL_KINDS, TESTS
from codedefect.source.languages.table import TEST
from codedefect.workers.pool import run_tasks
from codedefect.workers.worker import Task, partition_outcomes
from codedefect.workspace.changes import Parent
from codedefect.workspace.reader import NOT_IN_CLONE
from codedefect.workspace.revisions import Revision
from codedefect.workspace.selection import select_files


class ParentComparison(NamedTuple):
    """A revision's units, matched to those of one parent. A renamed file is listed under its new path on both sides."""

    parent: Parent
    comparison: Comparison
    unreadable: dict[str, str]  # by path, why the parent's version could not be read; it then counts as unchanged


def read_versions(opened: OpenProject, entries: Sequence[FileEntry]) -> tuple[Versions, dict[str, str]]:
    """Return the units of the files that can be read, and the reason for each of the others."""
    tasks = list(map(Task, entries))
    outcomes = run_tasks(tasks, partial(ContentReader, opened.root, opened.cache), opened.jobs) if tasks else []
    contents, skipped = partition_outcomes(tasks, outcomes)
    for error in failure_errors(sorted_skips(skipped)):
        raise RunError(error)
    require_in_clone(skipped)
    read: Versions = {path: [] for path, reason in skipped.items() if reason in (NO_CODE, TEST)}
    read |= {path: file.versions(path, opened.config) for path, file in contents.items()}
    return read, {path: reason for path, reason in skipped.items() if path not in read}


def require_in_clone(skipped: Mapping[str, str]) -> None:
    """Raise an error if a file was skipped because a partial clone lacks it. Its old code would look new."""
    for path, reason in skipped.items():
        if reason == NOT_IN_CLONE:
            raise MissingVersion(path)


def entries_at(opened: OpenProject, revision: Revision, paths: Iterable[str]) -> list[FileEntry]:
    """Return the entries of those `paths` that a scan of the whole project would read."""
    existing = [path for path in paths if revision.blobs is None or path in revision.blobs]
    return select_files(opened.project.whole(), existing, opened.config, revision).entries if existing else []


def old_entries(
    opened: OpenProject, parent: Parent, entries: Iterable[FileEntry], deleted: Iterable[str]
) -> list[FileEntry]:
    """Return the parent's versions of the changed files `entries`, and of the `deleted` ones.

    An old version is read even if it looks generated or vendored, or all of the file's findings would look new.
    """
    edited = [
        entry._replace(blob=old[1], allowed_kinds=entry.allowed_kinds | (ALL_KINDS - TESTS))
        for entry in entries
        if (old := parent.files[entry.path])
    ]
    return edited + entries_at(opened, Revision(parent.deleted), deleted)


def compare_with_parent(
    opened: OpenProject,
    revision: Revision,
    parent: Parent,
    entries: Sequence[FileEntry],
    now: list[UnitVersion],
    deleted: Collection[str] = (),
    old_findings: Iterable[Finding] = (),
) -> ParentComparison:
    """Compare the changed files `entries`, whose units are `now`, with a parent's versions of them and of `deleted`.

    If a finding then looks new, its code may have come from elsewhere, so the rest of the change is read too.
    `old_findings` adds the parent's findings on risk and history.
    """
    earlier, skipped = read_versions(opened, old_entries(opened, parent, entries, deleted))
    paths = {entry.path for entry in entries}
    unreadable = {path: reason for path, reason in skipped.items() if path in paths}
    old_units = with_findings(all_units(earlier), old_findings) + [unit for unit in now if unit.path in unreadable]
    comparison = Comparison(now, old_units, opened.config)
    if comparison.uncovered:
        others = entries_at(opened, revision, parent.files.keys() - paths)
        if old_others := old_entries(opened, parent, others, parent.deleted.keys() - deleted):
            more_now, more_old = (all_units(read_versions(opened, side)[0]) for side in (others, old_others))
            comparison = Comparison(now + more_now, old_units + more_old, opened.config)
    return ParentComparison(parent, comparison, unreadable)
