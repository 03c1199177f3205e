"""The search for bugs in copied code, among the files of a full scan or around a change."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Mask
from codedefect.base.cache import Cache
from codedefect.base.durations import DAY
from codedefect.base.errors import Unscannable
from codedefect.base.git import present_objects, tree_blobs
from codedefect.checks.copy_rules import Suspects, copy_findings
from codedefect.copies.codebase import Codebase, Functions
from codedefect.copies.indexer import Indexer
from codedefect.copies.rename_checks import forgotten_renames
from codedefect.copies.unfixed import Edit, EditedFile
from codedefect.copies.unfixed_checks import unfixed_copies
from codedefect.history.diff import Diff
from codedefect.pipelines.comparing import entries_at
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.scoring import ScoredFiles, score_tasks, tasks_with_history
from codedefect.records.copies import NOT_INDEXED, Hunk, IndexedFile
from codedefect.records.rules import FORGOTTEN_RENAMES, UNFIXED_COPIES
from codedefect.records.scan import Finding, ScoredFile, Skipped
from codedefect.review.file_diffs import FileDiff
from codedefect.risk.code_features import CodeFeatures, code_features
from codedefect.source.file import FileEntry
from codedefect.source.languages import language_of
from codedefect.workers.batches import analyse_with_cache
from codedefect.workers.pool import run_tasks_with_cache
from codedefect.workers.worker import Task, partition_outcomes
from codedefect.workspace.changes import ChangeSet
from codedefect.workspace.reader import FileReader
from codedefect.workspace.revisions import Revision


class ChangeSuspects(NamedTuple):
    """The suspect lines that a change causes anywhere in the project, and the files that they are in."""

    suspects: Suspects
    entries: list[FileEntry]


def copies_in_scan(opened: OpenProject, scored: ScoredFiles) -> list[Finding]:
    """Return the findings on copies among the scored files, from those files' past fixes."""
    entries = {task.path: task.entry for task in scored.tasks}
    indexed = {path: file.indexed for path, file in scored.files.items()}
    suspects = _search(
        opened,
        opened.config.copy_metrics(is_change=False),
        scored.files,
        entries,
        indexed,
        _past_fixes(scored, entries),
    )
    return [finding for finding in copy_findings(suspects, scored.files, opened.config) if finding.rule.full_scan]


class ProjectIndex(NamedTuple):
    """The project's files in parsed languages and the changed ones, as a change leaves them, by path."""

    entries: dict[str, FileEntry]
    files: dict[str, IndexedFile]


def index_project(opened: OpenProject, change: ChangeSet, diffs: Collection[FileDiff]) -> ProjectIndex:
    """Index the lines of the whole project, unless the change wrote none that they could be compared with."""
    changed = [file.entry for file in diffs if file.new]
    if not any(file.entry.language.grammar and len(file.diff.written_lines) for file in diffs):
        return ProjectIndex({}, {})
    entries = dict(sorted({entry.path: entry for entry in [*_parsed_entries(opened, change), *changed]}.items()))
    tasks = list(map(Task, entries.values()))
    outcomes = run_tasks_with_cache(tasks, partial(Indexer, opened.root, opened.cache), opened.jobs)
    return ProjectIndex(entries, dict.fromkeys(entries, NOT_INDEXED) | partition_outcomes(tasks, outcomes)[0])


def suspects_of_change(opened: OpenProject, changed: Iterable[FileDiff], index: ProjectIndex) -> ChangeSuspects:
    """Return the copies that a change did not edit too, and the forgotten renames on the lines that it wrote."""
    wanted, (entries, indexed) = opened.config.copy_metrics(is_change=True), index
    diffs = {file.entry: file.diff for file in changed if file.new}
    written = {entry.path: diff.written_lines + 1 for entry, diff in diffs.items() if entry.language.grammar}

    def is_new(code: Codebase) -> Mask:
        mask = np.zeros(len(code.index), bool)
        for path, lines in written.items():
            start, stop = code.index.file_starts[code.file_number[path] :][:2]
            mask[start:stop] = np.isin(code.index.number[start:stop], lines)
        return mask

    files = [EditedFile(entry.path, entry.language, _hunks(diff)) for entry, diff in diffs.items()]
    edit = Edit(files, sum(diff.hunk_count for diff in diffs.values()))
    suspects = _search(opened, wanted, {}, entries, indexed, [edit], is_new)
    paths = {suspect.path for found in suspects.values() for suspect in found}
    return ChangeSuspects(suspects, [entries[path] for path in sorted(paths)])


def copies_in_change(
    opened: OpenProject, change: ChangeSet, scored: ScoredFiles, found: ChangeSuspects
) -> tuple[ScoredFiles, list[Finding]]:
    """Return the findings for a change's suspects, and `scored` with the other files that those are in."""
    if elsewhere := [entry for entry in found.entries if entry.path not in scored.files]:
        tasks = tasks_with_history(opened, elsewhere, scored.history, change.revision)
        more = score_tasks(opened, scored.history, tasks)
        files = dict(sorted((scored.files | more.files).items()))
        scored = scored._replace(tasks=scored.tasks + more.tasks, files=files)
    return scored, list(copy_findings(found.suspects, scored.files, opened.config))


def _hunks(diff: Diff) -> list[Hunk]:
    return [Hunk(start + 1, stop, removed) for start, stop, _, removed in diff.small_hunks]


def _search(
    opened: OpenProject,
    wanted: Collection[str],
    scored: Mapping[str, ScoredFile],
    entries: Mapping[str, FileEntry],
    indexed: Mapping[str, IndexedFile],
    edits: Iterable[Edit],
    is_new: Callable[[Codebase], Mask | None] = lambda code: None,
) -> Suspects:
    if not wanted or not any(len(file.lines) for file in indexed.values()):
        return {}
    with closing(FileReader(opened.root)) as reader, closing(Cache(opened.cache)) as cache:

        def functions(path: str) -> Functions:
            if file := scored.get(path):
                return file.units.text.names, file.units.rows
            (parsed,) = analyse_with_cache([code.source(path)], code_features, CodeFeatures, cache)
            if isinstance(parsed, Skipped):
                raise Unscannable(parsed.reason)
            return parsed.text.names, parsed.rows

        code: Codebase = Codebase(indexed, lambda path: reader.source(entries[path]), functions)
        return {
            UNFIXED_COPIES: unfixed_copies(code, list(edits)) if UNFIXED_COPIES in wanted else [],
            FORGOTTEN_RENAMES: forgotten_renames(code, is_new(code)) if FORGOTTEN_RENAMES in wanted else [],
        }


def _past_fixes(scored: ScoredFiles, entries: Mapping[str, FileEntry]) -> Iterator[Edit]:
    """Yield the fixes that still have a small hunk in the scored files, oldest first."""
    files: dict[int, list[EditedFile]] = {}
    hunk_counts: dict[int, int] = {}
    for path, file in scored.files.items():
        for number, hunk_count, hunks in file.fixes:
            files.setdefault(number, []).append(EditedFile(path, entries[path].language, hunks))
            hunk_counts[number] = hunk_counts.get(number, 0) + hunk_count
    changes = scored.history.index.changes if scored.history.index else []
    for number in sorted(files):
        change = changes[number]
        unseen = max(change.files - len({file.path for file in files[number]}), 0)  # each had at least one hunk
        days_old = (scored.history.state.time - change.time) / DAY
        yield Edit(files[number], hunk_counts[number] + unseen, days_old, change.as_fix())


def _parsed_entries(opened: OpenProject, change: ChangeSet) -> Sequence[FileEntry]:
    """Return the product files in parsed languages, as the change leaves them.

    For a change in the work tree, the files that it does not touch are read from git, where they have a cache key.
    """
    parent, blobs = change.parents[0], change.revision.blobs
    in_work_tree = [] if blobs is not None else entries_at(opened, change.revision, parent.files)
    if blobs is None:
        replaced = {*parent.deleted, *parent.files, *map(parent.old_path, parent.files)}
        blobs = {path: blob for path, blob in tree_blobs(opened.root, parent.commit).items() if path not in replaced}
    if (present := present_objects(opened.root)) is not None:
        blobs = {path: blob for path, blob in blobs.items() if blob in present}
    paths = (path for path in blobs if (language := language_of(path)) and language.grammar)
    return [*entries_at(opened, Revision(blobs, is_index=change.revision.is_index), paths), *in_work_tree]
