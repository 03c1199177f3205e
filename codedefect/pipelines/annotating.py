"""The last stage of a scan: classify the riskiest files by purpose, and attach the source that a report quotes."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from codedefect.base.networks import HDHGN, weights_for_scan
from codedefect.pipelines.open_project import OpenProject
from codedefect.records.scan import Scan, failure_errors, sorted_skips
from codedefect.records.unit import Unit
from codedefect.source.file import SourceFile
from codedefect.workers.pool import run_tasks_with_cache
from codedefect.workers.worker import Task, partition_outcomes, try_file
from codedefect.workspace.reader import FileReader

CLASSIFIED_FILES = 20
"""How many of the riskiest files a scan classifies by default."""
_MANY_STATEMENTS = 300_000


class Annotations(NamedTuple):
    """How much of the top of the ranking to classify, and how much to attach source code to."""

    classified_files: int = 0  # how many of the riskiest files get a class
    quoted_functions: int = 0  # how many of the riskiest functions have their file's source attached


NO_ANNOTATIONS = Annotations()


def annotate(opened: OpenProject, scan: Scan, tasks: Sequence[Task], wanted: Annotations) -> Scan:
    """Return the scan with the classes and source code that `wanted` asks for.

    `tasks` must be the tasks that the scan was scored from.
    """
    if wanted.quoted_functions:
        scan = _with_sources(opened, scan, _tasks_of(scan.riskiest_functions(wanted.quoted_functions), tasks))
    if wanted.classified_files:
        scan = _with_classes(opened, scan, _tasks_of(scan.riskiest_files(wanted.classified_files), tasks))
    return scan


def _tasks_of(units: Iterable[Unit], tasks: Sequence[Task]) -> list[Task]:
    paths = {unit.path for unit in units}
    return [task for task in tasks if task.path in paths]


def _with_sources(opened: OpenProject, scan: Scan, tasks: Sequence[Task]) -> Scan:
    with closing(FileReader(opened.root)) as reader:
        sources = [try_file(task.path, reader.source, task.entry) for task in tasks]
    return replace(
        scan, sources={each.path: each.text_in_place.decode() for each in sources if isinstance(each, SourceFile)}
    )


def _with_classes(opened: OpenProject, scan: Scan, tasks: Sequence[Task]) -> Scan:
    from codedefect.classify.classifier import Classifier  # the hook never classifies, and must start fast

    factory = partial(Classifier, opened.root, opened.cache, weights_for_scan(opened.weights, HDHGN))
    # After a large scan this process holds much memory, and a few files are not worth forking it.
    is_large = sum(len(file.units.blocks) for file in scan.files) > _MANY_STATEMENTS
    jobs = 1 if is_large and len(tasks) <= CLASSIFIED_FILES else opened.jobs
    classes, failed = partition_outcomes(tasks, run_tasks_with_cache(tasks, factory, jobs))
    notes = [f"did not classify {path}: {reason}" for path, reason in failed.items()]
    errors = scan.errors or failure_errors(sorted_skips(failed))
    return replace(scan, classes=classes, notes=scan.notes + notes, errors=errors)
