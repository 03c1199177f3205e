"""The search for bugs in copied code, among the files of a full scan or around a change."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial

import numpy as np

from codedefect.base.arrays import Mask
from codedefect.base.cache import Cache
from codedefect.base.durations import DAY
from codedefect.base.errors import Unscannable
from codedefect.base.git import tree_blobs
from codedefect.checks.copy_rules import Suspects, copy_findings
from codedefect.checks.edits import FileEdit
from codedefect.copies.codebase import Codebase, Functions
from codedefect.copies.indexer import Indexer
from codedefect.copies.rename_checks import forgotten_renames
from codedefect.copies.unfixed import Edit, EditedFile
from codedefect.copies.unfixed_checks import unfixed_copies
from codedefect.history.reader import History
from codedefect.pipelines.comparing import entries_at
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.scoring import ScoredFiles, score_tasks, tasks_with_history
from codedefect.records.copies import IndexedFile
from codedefect.records.rules import FORGOTTEN_RENAMES, UNFIXED_COPIES
from codedefect.records.scan import Finding, Skipped
from codedefect.risk.code_features import CodeFeatures, code_features
from codedefect.source.file import FileEntry
from codedefect.source.languages import language_of
from codedefect.workers.batches import analyse_with_cache
from codedefect.workers.pool import run_tasks_with_cache
from codedefect.workers.worker import Task, partition_outcomes
from codedefect.workspace.changes import ChangeSet
from codedefect.workspace.config import Config
from codedefect.workspace.reader import FileReader
from codedefect.workspace.revisions import Revision


def wanted_metrics(config: Config, is_change: bool = True) -> set[str]:
    """Return the metrics on copies that the selected rules need in a scan of a change, or else in a full scan."""
    rules = (rule for rule in config.rules.values() if rule.is_about_copies and rule.id in config.selected)
    return {rule.metric for rule in rules if is_change or rule.full_scan}


def copies_in_scan(opened: OpenProject, scored: ScoredFiles) -> list[Finding]:
    """Return the findings on copies among the scored files, from those files' past fixes."""
    entries = {task.path: task.entry for task in scored.tasks}
    indexed = {path: file.indexed for path, file in scored.files.items()}
    wanted = wanted_metrics(opened.config, is_change=False)
    suspects = _search(opened, wanted, scored, entries, indexed, _past_fixes(scored, entries))
    return [finding for finding in copy_findings(suspects, scored.files, opened.config) if finding.rule.full_scan]


def copies_in_change(
    opened: OpenProject, change: ChangeSet, after: ScoredFiles, edits: Mapping[str, FileEdit]
) -> tuple[ScoredFiles, list[Finding]]:
    """Return the findings that a change causes anywhere in the project, and the scores of the files that they are in.

    Those are the copies that it did not edit too, and the forgotten renames on the lines that it wrote.
    """
    changed = {task.path: task.entry for task in after.tasks if task.path in edits}
    written = {path: edit.written_lines for path, edit in edits.items() if changed[path].language.grammar}
    if not (wanted := wanted_metrics(opened.config)) or not any(map(len, written.values())):
        return after, []
    entries = {entry.path: entry for entry in _parsed_entries(opened, change, after.history)} | changed
    tasks = [Task(entry) for path, entry in entries.items() if path not in changed]
    outcomes = run_tasks_with_cache(tasks, partial(Indexer, opened.root, opened.cache), opened.jobs)
    indexed = partition_outcomes(tasks, outcomes)[0] | {path: after.files[path].indexed for path in changed}

    def is_new(code: Codebase) -> Mask:
        mask = np.zeros(len(code.index), bool)
        for path, lines in written.items():
            start, stop = code.index.file_starts[code.file_number[path] :][:2]
            mask[start:stop] = np.isin(code.index.number[start:stop], lines)
        return mask

    files = [EditedFile(path, changed[path].language, edit.small_hunks) for path, edit in edits.items()]
    edit = Edit(files, sum(edit.diff.hunk_count for edit in edits.values()))
    suspects = _search(opened, wanted, after, entries, dict(sorted(indexed.items())), [edit], is_new)
    if elsewhere := {suspect.path for found in suspects.values() for suspect in found} - after.files.keys():
        tasks = tasks_with_history(opened, map(entries.__getitem__, sorted(elsewhere)), after.history, change.revision)
        (more,) = score_tasks(opened, after.history, tasks)
        after = after._replace(tasks=after.tasks + more.tasks, files=dict(sorted((after.files | more.files).items())))
    return after, list(copy_findings(suspects, after.files, opened.config))


def _search(
    opened: OpenProject,
    wanted: Collection[str],
    scored: ScoredFiles,
    entries: Mapping[str, FileEntry],
    indexed: Mapping[str, IndexedFile],
    edits: Iterable[Edit],
    is_new: Callable[[Codebase], Mask | None] = lambda code: None,
) -> Suspects:
    if not wanted or not any(len(file.lines) for file in indexed.values()):
        return {}
    with closing(FileReader(opened.root)) as reader, closing(Cache(opened.cache)) as cache:

        def functions(path: str) -> Functions:
            if file := scored.files.get(path):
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


def _parsed_entries(opened: OpenProject, change: ChangeSet, history: History) -> Sequence[FileEntry]:
    """Return the product files in parsed languages, as the change leaves them.

    For a change in the work tree, the files that it does not touch are read from git, where they have a cache key.
    """
    parent, blobs = change.parents[0], change.revision.blobs
    in_work_tree = [] if blobs is not None else entries_at(opened, change.revision, parent.files)
    if blobs is None:
        replaced = {*parent.deleted, *parent.files, *map(parent.old_path, parent.files)}
        blobs = {path: blob for path, blob in tree_blobs(opened.root, parent.commit).items() if path not in replaced}
    if history.present is not None:
        blobs = {path: blob for path, blob in blobs.items() if blob in history.present}
    paths = (path for path in blobs if (language := language_of(path)) and language.grammar)
    return [*entries_at(opened, Revision(blobs, is_index=change.revision.is_index), paths), *in_work_tree]
