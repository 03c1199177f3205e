"""The pipelines of `codedefect metrics` and `codedefect classify`, which analyse each file without its history."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from codedefect.pipelines.open_project import OpenProject
from codedefect.records.scan import Classification, Skipped, sorted_skips
from codedefect.workers.pool import run_tasks
from codedefect.workers.worker import Task, Worker, partition_outcomes
from codedefect.workspace.selection import find_files

if TYPE_CHECKING:
    from codedefect.workers.measurer import FileMetrics


@dataclass(frozen=True)
class FileResults[Result]:
    """One result for each file that was analysed, and the files that were skipped."""

    files: dict[str, Result]  # by path, in order
    skipped: list[Skipped]


def measure_project(opened: OpenProject, metrics: Collection[str]) -> FileResults[FileMetrics]:
    """Compute the named metrics for every selected file and its functions."""
    from codedefect.workers.measurer import Measurer

    return _run_on_all_files(opened, partial(Measurer, opened.root, metrics))


def classify_project(opened: OpenProject) -> FileResults[Classification]:
    """Classify every selected file by its purpose."""
    from codedefect.classify.classifier import Classifier

    return _run_on_all_files(opened, partial(Classifier, opened.root, opened.cache, opened.weights))


def _run_on_all_files[Result](opened: OpenProject, factory: Callable[[], Worker[Result]]) -> FileResults[Result]:
    selection = find_files(opened.project, opened.config)
    tasks = list(map(Task, selection.entries))
    files, skipped = partition_outcomes(tasks, run_tasks(tasks, factory, opened.jobs, opened.progress))
    return FileResults(files, sorted_skips(selection.skipped | skipped))
