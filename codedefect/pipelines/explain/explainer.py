"""Build an `Explanation`: score one file as a scan does, but keep the network's intermediate results."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from codedefect.base.errors import RunError
from codedefect.history.changes import Change
from codedefect.history.partners import partners_of
from codedefect.history.reader import History
from codedefect.pipelines.covering import cover
from codedefect.pipelines.explain.attention import attended_links, attended_statements
from codedefect.pipelines.explain.fix_edits import fix_edits
from codedefect.pipelines.explain.leads import leads
from codedefect.pipelines.explain.peers import percentiles
from codedefect.pipelines.explain.record import Effect, Explanation
from codedefect.pipelines.explain.target import find_unit
from codedefect.pipelines.knowing import earlier_authors
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.scoring import ScoredFiles, load_history, scorer_factory, tasks_with_history
from codedefect.records.reasons import signal_fact
from codedefect.records.scan import ScoredFile, Skipped
from codedefect.records.unit import SIGNALS
from codedefect.records.unit_table import UnitTable
from codedefect.risk.model import Model
from codedefect.risk.scorer import Inference
from codedefect.risk.scores import ablated_fix_counts, risks_from_counts
from codedefect.workers.worker import Task
from codedefect.workspace.revisions import WORK_TREE
from codedefect.workspace.selection import find_files

_MIN_SHARED_CHANGES, _MAX_PARTNERS = 3, 5
_SIGNALS_WITHOUT_HISTORY = "complexity", "code"


def explain(opened: OpenProject, wanted: str) -> Explanation:
    """Explain the risk of a function in the one file that `opened` targets, or of that whole file.

    `wanted` is a line number or a function's name, or is empty for the whole file.
    """
    (path,) = opened.project.named_files
    selection = find_files(opened.project, opened.config)
    if path in selection.skipped:
        raise RunError(f"cannot explain {path}: {selection.skipped[path]}")
    history = load_history(opened, opened.head())
    (task,) = tasks_with_history(opened, selection.entries, history, WORK_TREE)
    found = explain_task(opened, history, task, wanted)
    covered = cover(opened, ScoredFiles(history, [task], {path: found.file}, {}), WORK_TREE)
    file, is_old = covered.files[path], history.state.state == "full" and task.history and not task.history.edits
    return replace(
        found,
        file=file,
        unit=file.units[found.unit.number],
        coverage=covered.coverage,
        earlier_authors=earlier_authors(opened, history, path) if is_old else [],
        percentiles=percentiles(found.unit, opened.with_targets(opened.project.whole())),
    )


def explain_task(opened: OpenProject, history: History, task: Task, wanted: str, diffed_fixes: int = 0) -> Explanation:
    """Explain one file that is already selected, or a function in it, without comparing it with others.

    The newest `diffed_fixes` of its fixes get a diff.
    """
    path, changes = task.path, history.index.changes if history.index else []
    with closing(scorer_factory(opened, history)()) as scorer:
        (inference,) = scorer.infer([task], scorer.sources([task]))
        if isinstance(inference, Skipped):
            raise RunError(f"cannot explain {path}: {inference.reason}")
        file = scorer.scored_file(task, inference)
        number = find_unit(list(file.units), wanted)
        fix_numbers = _fixes(file, number, changes)
        edits = fix_edits(scorer.extractor, task, inference.features, number, fix_numbers, diffed_fixes)
    fixes = [changes[fix] for fix in fix_numbers]
    rewritten = {fix: edit.lines for fix, edit in zip(fixes, edits, strict=True)}
    partners = partners_of([path], history.index, _MIN_SHARED_CHANGES)[path] if history.index else {}
    editors = history.editors(task.history)
    return Explanation(
        unit=file.units[number],
        file=file,
        source=inference.features.source.text_in_place.decode(),
        history=history.state,
        authors=file.authors(number, editors),
        file_authors=file.authors(0, editors),
        effects=_effects(inference, file.units, number, scorer.model),
        fixes=fixes,
        diffs=["\n".join(edit.hunks) for edit in edits[:diffed_fixes]],
        leads=leads(inference.features, number, rewritten, history.index),
        statements=attended_statements(inference, number),
        links=attended_links(inference, number),
        partners=dict(sorted(partners.items(), key=lambda item: -item[1].together)[:_MAX_PARTNERS]),
    )


def _effects(inference: Inference, file: UnitTable, unit: int, model: Model) -> list[Effect]:
    """Return each signal's effect on the unit's expected fixes, strongest first.

    Without history, only the signals that need none are included.
    """
    scales = model.scales(inference.features.line_history is not None)
    counts = ablated_fix_counts(inference.features.code, inference.prediction, scales)
    factors, risks = counts[unit, 0] / counts[unit, 1:], risks_from_counts(counts, scales)[unit, 1:]
    facts, reasons = (signal_fact(signal, file.row(unit), file) for signal in SIGNALS), file[unit].reasons
    effects = map(Effect, SIGNALS, factors.tolist(), risks.tolist(), (x * (x in reasons) for x in facts), strict=True)
    known = (
        effect for effect in effects if inference.features.line_history or effect.signal in _SIGNALS_WITHOUT_HISTORY
    )
    return sorted(known, key=lambda effect: -effect.factor)


def _fixes(file: ScoredFile, unit: int, changes: Sequence[Change]) -> list[int]:
    """Return the indices of the past fixes that touched the unit, newest first."""
    units, fixes = file.unit_fixes
    return sorted(fixes[units == unit].tolist(), key=lambda number: (changes[number].time, number), reverse=True)
