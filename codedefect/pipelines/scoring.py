"""The scoring stage of a scan: select a revision's files, attach their history, and run the risk network on each."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from codedefect.base.networks import HAG_SDP, weights_for_scan
from codedefect.history.reader import History
from codedefect.pipelines.open_project import OpenProject
from codedefect.records.authors import Editors
from codedefect.records.coverage import ReportUse
from codedefect.records.scan import ScoredFile
from codedefect.risk.model import Model, load_model
from codedefect.risk.scorer import Inference, InferenceKeeper, Scorer, ScorerSettings
from codedefect.source.file import FileEntry
from codedefect.workers.pool import run_tasks, run_tasks_with_cache
from codedefect.workers.worker import Task, partition_outcomes
from codedefect.workspace.changes import staged_renames
from codedefect.workspace.revisions import Revision
from codedefect.workspace.selection import find_files


class ScoredFiles(NamedTuple):
    """The result of scoring a set of files, before any rule is applied."""

    history: History
    tasks: list[Task]  # one for each file that was attempted, whether or not it got a score
    files: dict[str, ScoredFile]  # by path
    skipped: dict[str, str]  # the reason for each path that has no score
    coverage: Sequence[ReportUse] = ()

    def editors(self) -> Editors:
        return {task.path: self.history.editors(task.history) for task in self.tasks if task.history}


def score_revision(opened: OpenProject, revision: Revision) -> ScoredFiles:
    """Score the project's targets as they are in the work tree, in the index or at a commit."""
    with ThreadPoolExecutor(1) as background:
        listing = background.submit(find_files, opened.project, opened.config, revision)
        history = load_history(opened, revision.commit or opened.head())
    selection = listing.result()
    tasks = tasks_with_history(opened, selection.entries, history, revision)
    scored = score_tasks(opened, history, tasks, copy_metrics=opened.config.copy_metrics(is_change=False))
    return scored._replace(skipped=selection.skipped | scored.skipped)


def load_history(opened: OpenProject, commit: str) -> History:
    """Read a commit's history while the weights load, so that broken weights fail before any file is scored."""
    with ThreadPoolExecutor(1) as background:
        reading = background.submit(opened.history_at, commit)
        risk_model(opened)
    return reading.result()


def tasks_with_history(
    opened: OpenProject, entries: Iterable[FileEntry], history: History, revision: Revision
) -> list[Task]:
    """Pair each file with its history. A file whose rename is staged gets the history of its path at HEAD."""
    renamed = staged_renames(opened.project, history.state.head) if history.index and not revision.commit else {}
    return [Task(entry, history.of(renamed.get(entry.path, entry.path))) for entry in entries]


def score_tasks(
    opened: OpenProject, history: History, tasks: list[Task], copy_metrics: frozenset[str] = frozenset()
) -> ScoredFiles:
    """Score the tasks, among which no path may occur twice."""
    start = scorer_factory(opened, history, copy_metrics)
    outcomes = run_tasks_with_cache(tasks, start, opened.jobs, opened.progress)
    return ScoredFiles(history, tasks, *partition_outcomes(tasks, outcomes))


def infer_tasks(opened: OpenProject, history: History, tasks: list[Task]) -> tuple[ScoredFiles, dict[str, Inference]]:
    """Score the tasks afresh, and also return the network's input and output for each path."""
    start = partial(InferenceKeeper, _scorer_settings(opened, history, frozenset()))
    results, skipped = partition_outcomes(tasks, run_tasks(tasks, start, opened.jobs, opened.progress))
    scored = ScoredFiles(history, tasks, {path: file for path, (file, _) in results.items()}, skipped)
    return scored, {path: inference for path, (_, inference) in results.items()}


def scorer_factory(
    opened: OpenProject, history: History, copy_metrics: frozenset[str] = frozenset()
) -> Callable[[], Scorer]:
    """Return a picklable function that creates a `Scorer`, so that each worker process can build its own."""
    return partial(Scorer, _scorer_settings(opened, history, copy_metrics))


def _scorer_settings(opened: OpenProject, history: History, copy_metrics: frozenset[str]) -> ScorerSettings:
    timeline = history.index.timeline if history.index else None
    weights = weights_for_scan(opened.weights, HAG_SDP)
    return ScorerSettings(opened.root, weights, opened.cache, timeline, history.replace_refs, copy_metrics)


def risk_model(opened: OpenProject) -> Model:
    return load_model(weights_for_scan(opened.weights, HAG_SDP))
