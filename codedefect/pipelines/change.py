"""Scan a change, for `--staged`, `--diff` and the hook, by scoring its files before and after it."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from codedefect.base.git import tree_blobs
from codedefect.checks.baseline import baseline_for_change
from codedefect.checks.change_rules import change_findings, missing_partners
from codedefect.checks.earlier import EarlierFindings, entries_of
from codedefect.checks.edits import FileEdit
from codedefect.checks.findings import check_files
from codedefect.checks.matching import key_of
from codedefect.history.reader import no_history
from codedefect.pipelines.annotating import NO_ANNOTATIONS, Annotations, annotate
from codedefect.pipelines.checking import assemble_scan
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.scoring import ScoredFiles, load_history, score_tasks
from codedefect.records.scan import Finding, Scan, Touched, failure_errors, sorted_skips
from codedefect.records.unit import Unit
from codedefect.source.file import FileEntry
from codedefect.source.kinds import ALL_KINDS, TESTS
from codedefect.workers.worker import Task
from codedefect.workspace.changes import ChangeSet
from codedefect.workspace.reader import FileReader
from codedefect.workspace.revisions import Revision
from codedefect.workspace.selection import select_files


def scan_change(opened: OpenProject, change: ChangeSet, annotations: Annotations = NO_ANNOTATIONS) -> Scan:
    """Return a scan of the units that the change touched, with only the findings that it added or made worse."""
    project = opened.project
    baseline = baseline_for_change(opened.baseline(), opened.root, change.base)
    selection = select_files(project, filter(project.covers, change.files), opened.config, change.revision)
    if not selection.entries:
        return assemble_scan(opened, ScoredFiles(no_history(), [], {}, selection.skipped), [], None, touched=[])

    before, after = _score_both_sides(opened, change, selection.entries)
    parents = [before, *_score_merged_branch(opened, change, after)]
    earlier = [_findings_of_parent(opened, parent, after) for parent in parents]
    touched, findings = _check_edits(opened, change, before, after, earlier[0])

    after = after._replace(skipped=selection.skipped | after.skipped)
    scan = assemble_scan(opened, after, findings, baseline, earlier, touched)
    scan = replace(scan, errors=scan.errors or failure_errors(sorted_skips(before.skipped)))
    return annotate(opened, scan, after.tasks, annotations)


def _score_both_sides(opened: OpenProject, change: ChangeSet, entries: Sequence[FileEntry]) -> list[ScoredFiles]:
    """Score the files before and after the change, and return the two results in that order.

    Each side uses its own history, so that the scores after the change agree with a full scan. The old version of a
    renamed file is listed under its new path. Deleted files are scored too, since functions may have moved out of them.
    """
    head = opened.head()
    history = load_history(opened, head)
    base_history = history if change.base == head else load_history(opened, change.base)

    deleted = select_files(opened.project.whole(), change.deleted, opened.config, Revision(change.deleted))
    old_side = [Task(entry, base_history.of(entry.path)) for entry in deleted.entries]
    new_side = []
    for entry in entries:
        path_at_head = entry.path
        if old := change.files[entry.path]:
            old_side.append(Task(_other_version(entry, old[1]), base_history.of(old[0])))
            if history.index and entry.path not in history.index.tree:
                path_at_head = old[0]
        new_side.append(Task(entry, history.of(path_at_head)))

    if base_history is history:
        return score_tasks(opened, history, old_side, new_side)
    return score_tasks(opened, base_history, old_side) + score_tasks(opened, history, new_side)


def _score_merged_branch(opened: OpenProject, change: ChangeSet, after: ScoredFiles) -> list[ScoredFiles]:
    """During a merge, score the other branch's versions of the changed files. Otherwise return an empty list.

    Findings that the other branch already had must not be blamed on the merge.
    """
    if not change.merging:
        return []
    tree = tree_blobs(opened.root, change.merging)
    shared = [task.entry for task in after.tasks if task.path in after.files and task.path in tree]
    return score_tasks(opened, no_history(), [Task(_other_version(entry, tree[entry.path])) for entry in shared])


def _other_version(entry: FileEntry, blob: str) -> FileEntry:
    """Return an entry for another version of the same file.

    That version is scored even if it looks generated or vendored. Otherwise all of the file's current findings would
    look new.
    """
    return entry._replace(blob=blob, allowed_kinds=entry.allowed_kinds | (ALL_KINDS - TESTS))


def _findings_of_parent(opened: OpenProject, parent: ScoredFiles, after: ScoredFiles) -> EarlierFindings:
    """Return the findings of a parent revision, matched to the units as they are after the change."""
    entries = entries_of(check_files(parent.files, opened.config), _units(parent))
    return EarlierFindings.matched_to(_units(after), entries)


def _check_edits(
    opened: OpenProject, change: ChangeSet, before: ScoredFiles, after: ScoredFiles, earlier: EarlierFindings
) -> tuple[list[Touched], list[Finding]]:
    """Return the units that the change touched, and all findings in its files.

    A finding in a touched unit is moved to a changed line, where code review tools can show it.
    """
    old_units = {key_of(unit): unit for unit in _units(before)}
    old_unit_of = {key: old_units[key_of(entry)] for key, entry in earlier.earlier.items()}
    partners = missing_partners(after.files, change, before.history.index)
    touched: list[Touched] = []
    findings: list[Finding] = []
    for path, edit in _edits(opened, before, after):
        touched_in_file = edit.touched(old_unit_of)
        code_findings = check_files({path: after.files[path]}, opened.config)
        edit_findings = change_findings(touched_in_file, opened.config.rules_for(path), partners[path])
        touched += touched_in_file
        findings += map(edit.on_changed_line, (*code_findings, *edit_findings))
    return touched, findings


def _edits(opened: OpenProject, before: ScoredFiles, after: ScoredFiles) -> Iterator[tuple[str, FileEdit]]:
    old_entries = {task.path: task.entry for task in before.tasks if task.path in before.files}
    with closing(FileReader(opened.root)) as reader:
        for task in after.tasks:
            if file := after.files.get(task.path):
                old_text = reader.source(old_entries[task.path]).text if task.path in old_entries else b""
                yield task.path, FileEdit(old_text, reader.source(task.entry), before.files.get(task.path), file)


def _units(scored: ScoredFiles) -> list[Unit]:
    return [unit for file in scored.files.values() for unit in file.units]
