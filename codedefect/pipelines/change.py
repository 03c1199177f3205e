"""Scan a change, for `--staged`, `--diff` and the hook, by scoring its files before and after it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from codedefect.base.wording import baseline_command
from codedefect.checks.allowances import Allowances, finding_key
from codedefect.checks.baseline import Baseline
from codedefect.checks.change_rules import change_findings, missing_partners
from codedefect.checks.edits import EditedUnits, FileEdit, edited_units, keys_in
from codedefect.checks.filtering import on_touched_code
from codedefect.checks.findings import check_files
from codedefect.checks.matching import UnitVersion, key_of
from codedefect.checks.versions import all_units, with_findings
from codedefect.history.reader import History, no_history
from codedefect.pipelines.accepting import accepted_in_scan
from codedefect.pipelines.annotating import NO_ANNOTATIONS, Annotations, annotate
from codedefect.pipelines.checking import assemble_scan
from codedefect.pipelines.comparing import (
    ParentComparison,
    compare_with_parent,
    old_entries,
    read_versions,
    require_in_clone,
)
from codedefect.pipelines.copies import ChangeSuspects, copies_in_change, index_project, suspects_of_change
from codedefect.pipelines.covering import cover, with_untested_spots
from codedefect.pipelines.gate import Gate
from codedefect.pipelines.knowing import reviewers
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.preparing import parse_into_cache
from codedefect.pipelines.reviewing import (
    Surroundings,
    read_diffs,
    review_change,
    review_model,
    review_without_files,
    surroundings,
)
from codedefect.pipelines.scoring import ScoredFiles, infer_tasks, load_history, score_tasks
from codedefect.pipelines.stale_baseline import with_baseline_advice
from codedefect.records.scan import Finding, Scan, Touched, failure_errors, sorted_skips
from codedefect.records.unit import Unit
from codedefect.risk.scorer import Inference
from codedefect.source.file import FileEntry
from codedefect.workers.background import in_background
from codedefect.workers.worker import Task
from codedefect.workspace.changes import ChangeSet
from codedefect.workspace.revisions import read_setting_file
from codedefect.workspace.selection import select_files

_FEW_FILES = 10  # once these are parsed, scoring them takes less time than a process pool would save


def scan_change_for_hook(opened: OpenProject, change: ChangeSet) -> Scan:
    """Scan a change without the work for what a hook never prints: folded notes, coverage, and earlier risks."""
    config = replace(opened.config.without_folded_rules(), coverage=())
    is_needed = any(config.rules[rule_id].needs_earlier_scores for rule_id in config.selected)
    return scan_change(replace(opened, config=config), change, with_earlier_scores=is_needed)


def scan_change(
    opened: OpenProject, change: ChangeSet, annotations: Annotations = NO_ANNOTATIONS, with_earlier_scores: bool = True
) -> Scan:
    """Return a scan of the units that the change touched, with only the findings that it added or made worse."""
    project, baseline = opened.project, opened.baseline(change.revision)
    selection = select_files(project, filter(project.covers, change.files), opened.config, change.revision)
    if not selection.entries:
        nothing = ScoredFiles(no_history(), [], {}, selection.skipped)
        scan = assemble_scan(opened, nothing, [], None, {}, touched=[])
        return with_baseline_advice(
            opened, change, baseline, replace(scan, review=review_without_files(opened, change))
        )

    entries, old = selection.entries, old_entries(opened, change.parents[0], selection.entries, change.deleted)
    diffs = read_diffs(opened, change, entries, old)
    old_to_score = old if with_earlier_scores else []

    def work_without_history() -> tuple[ChangeSuspects, Surroundings]:
        parse_into_cache(opened, [*entries, *old], [*entries, *old_to_score])
        index = index_project(opened, change, diffs.files.values())
        return suspects_of_change(opened, diffs.files.values(), index), surroundings(opened, change, diffs, index.files)

    # Reading the history keeps only one core busy. Any files that are left by then are parsed from both ends.
    with in_background(work_without_history, opened.jobs) as result_without_history:
        histories = _histories(opened, change)
        parse_into_cache(opened, [*entries, *old][::-1], [*entries, *old_to_score])
        before, after, inferences = _score_both_sides(opened, change, old_to_score, entries, *histories)
        after = cover(opened, after, change.revision)
        in_files = check_files(after.files, opened.config)
        now, parents = _compare_with_parents(opened, change, before, after, in_files)
        edited = edited_units(now, [compared.comparison for compared in parents])
        edits = {
            path: FileEdit(diffs.files[path], before.files.get(path), file)
            for path, file in after.files.items()
            if path in diffs.files
        }
        touched, findings = _check_edits(opened, change, before, edits, edited, parents[0], in_files)
        gate = Gate(opened, change.revision, baseline, now, parents)
        accepted, inherited = gate.accepted_by_the_change(findings), gate.inherited(findings)
        review_model(opened)  # loads it while the other process may still be busy
        suspects, around = result_without_history()
    lines = {path: edit.in_edited_units(diffs.written[path], edited) for path, edit in edits.items()}
    review, failed = review_change(opened, change, diffs, lines, touched, inferences, around, before.history.index)
    review = with_untested_spots(review, after.files)._replace(reviewers=reviewers(opened, change, after, touched))
    after, copies = copies_in_change(opened, change, after, suspects)
    if baseline and copies:
        accepted = {**accepted, **_accepted_copies(opened, change, baseline, after, copies)}
    after = after._replace(skipped=selection.skipped | after.skipped)
    scan = assemble_scan(opened, after, findings + copies, baseline, accepted, inherited, touched)
    scan = replace(
        scan,
        review=review,
        notes=[*scan.notes, *_notes(opened, change, parents, scan, gate)],
        errors=scan.errors or failure_errors(sorted_skips(before.skipped | failed)),
    )
    scan = with_baseline_advice(opened, change, baseline, scan, map(finding_key, gate.lost_by_the_baseline(in_files)))
    return annotate(opened, scan, after.tasks, annotations)


def _histories(opened: OpenProject, change: ChangeSet) -> tuple[History, History]:
    """Return the history before the change and that after it. They are one object if the parent is HEAD."""
    head, parent = change.revision.commit or opened.head(), change.parents[0].commit
    history = load_history(opened, head)
    return history if parent == head else load_history(opened, parent), history


def _score_both_sides(
    opened: OpenProject,
    change: ChangeSet,
    old: Sequence[FileEntry],
    entries: Sequence[FileEntry],
    base_history: History,
    history: History,
) -> tuple[ScoredFiles, ScoredFiles, dict[str, Inference]]:
    """Score the files before and after the change. Also return the inferences for its review.

    Each side uses its own history, so that the scores after the change agree with a full scan. The review sees the new
    files with the old history. The old version of a renamed file is listed under its new path. Deleted files are scored
    too, since functions may have moved out of them.
    """
    if opened.cache and len(entries) <= _FEW_FILES:
        opened = replace(opened, jobs=1)
    parent = change.parents[0]
    old_side, new_side = ([Task(x, base_history.of(parent.old_path(x.path))) for x in side] for side in (old, entries))
    before = score_tasks(opened, base_history, old_side)
    after, inferences = infer_tasks(opened, base_history, new_side)
    if history is not base_history:
        in_head = history.index.tree if history.index else {}
        tasks = [Task(x, history.of(x.path if x.path in in_head else parent.old_path(x.path))) for x in entries]
        after = score_tasks(opened, history, tasks)
    return before, after, inferences


def _compare_with_parents(
    opened: OpenProject, change: ChangeSet, before: ScoredFiles, after: ScoredFiles, findings: Sequence[Finding]
) -> tuple[list[UnitVersion], list[ParentComparison]]:
    """Return the units of the scored files, and their comparison with each parent."""
    require_in_clone(after.skipped)
    entries = [task.entry for task in after.tasks if task.path in after.files]
    now = with_findings(all_units(read_versions(opened, entries)[0]), findings)
    first, *others = change.parents
    old_findings = check_files(before.files, opened.config)
    return now, [
        compare_with_parent(opened, change.revision, first, entries, now, change.deleted, old_findings),
        *(compare_with_parent(opened, change.revision, parent, entries, now, change.deleted) for parent in others),
    ]


def _check_edits(
    opened: OpenProject,
    change: ChangeSet,
    before: ScoredFiles,
    edits: Mapping[str, FileEdit],
    edited: EditedUnits,
    first_parent: ParentComparison,
    in_files: Sequence[Finding],
) -> tuple[list[Touched], list[Finding]]:
    """Return the units that the change touched, and their findings: those of `in_files` and of the change rules.

    Each finding is moved to a changed line, where code review tools can show it.
    """
    old_numbers = {key: number for file in before.files.values() for number, key in enumerate(keys_in(file.units))}

    def was(unit: Unit) -> Unit | None:
        old = first_parent.comparison.earlier_version.get(key_of(unit))
        return before.files[old.path].units[old_numbers[key_of(old)]] if old and key_of(old) in old_numbers else None

    partners = missing_partners(edits, change.parents[0], before.history.index)
    touched: list[Touched] = []
    findings: list[Finding] = []
    for path, edit in edits.items():
        touched_in_file = edit.touched(edited, was)
        touched += touched_in_file
        findings += change_findings(
            touched_in_file, opened.config.rules_for(path), partners[path], before.history.index
        )
    findings += on_touched_code(in_files, touched)
    return touched, [edits[finding.unit.path].on_changed_line(finding) for finding in findings]


def _accepted_copies(
    opened: OpenProject, change: ChangeSet, baseline: Baseline, after: ScoredFiles, copies: Sequence[Finding]
) -> Allowances:
    """Return the baseline's allowances for findings on copies. Unlike those for metrics, older entries count too."""
    accepted = accepted_in_scan(opened, baseline, change.revision, after, copies)
    return {key: accepted[key] for key in map(finding_key, copies) if key in accepted}


def _notes(
    opened: OpenProject, change: ChangeSet, parents: Sequence[ParentComparison], scan: Scan, gate: Gate
) -> Iterator[str]:
    if paths := {finding.unit.path for finding in scan.findings if gate.has_old_entry(finding)}:
        command = baseline_command(paths, "--again")
        yield f"the baseline's entry is older than this change, so it excuses nothing here; `{command}` renews it"
    for path, reason in parents[0].unreadable.items():
        yield f"the earlier version of {path} cannot be read, so all its code counts as old: {reason}"
    file, revision = opened.baseline_path, change.revision
    if scan.findings and revision.is_index and opened.has_baseline_inside and file.exists():
        staged = read_setting_file(opened.root, revision, file) or b""
        if file.read_bytes().split() != staged.split():
            yield f"{file.name} has changes that are not staged, and they count only after `git add`"
