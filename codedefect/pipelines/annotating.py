"""The last stage of a scan: classify the riskiest files by purpose, and attach the source that a report quotes."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from codedefect.base.networks import HDHGN, weights_for_scan
from codedefect.pipelines.open_project import OpenProject
from codedefect.records.scan import Order, Scan, failure_errors, sorted_skips
from codedefect.records.unit import Unit
from codedefect.source.file import SourceFile
from codedefect.workers.pool import run_tasks_with_cache
from codedefect.workers.worker import Task, partition_outcomes, try_file
from codedefect.workspace.reader import FileReader

CLASSIFIED_FILES, CLASSIFIED_FOR_PAGE = 20, 500
"""How many of the riskiest files a scan classifies."""
_MAX_SOURCE_CHARACTERS = 25_000_000  # more than a page has room for
_MAX_QUOTED_FUNCTIONS = 2000
_MANY_STATEMENTS = 300_000


class Annotations(NamedTuple):
    """How much of the top of the ranking to classify, and how much to attach source code to."""

    classified_files: int = 0  # how many of the riskiest files get a class
    sources_by: Order | None = None  # the ranking by which source is attached, if any is
    top: int = 0  # how many files and functions of that ranking need it; 0 for all


NO_ANNOTATIONS = Annotations()


def annotate(opened: OpenProject, scan: Scan, tasks: Sequence[Task], wanted: Annotations) -> Scan:
    """Return the scan with the classes and source code that `wanted` asks for.

    `tasks` must be the tasks that the scan was scored from.
    """
    if wanted.sources_by:
        scan = _with_sources(opened, scan, tasks, _paths_to_quote(scan, wanted.sources_by, wanted.top))
    if wanted.classified_files:
        scan = _with_classes(opened, scan, _tasks_of(scan.riskiest_files(wanted.classified_files), tasks))
    return scan


def _tasks_of(units: Iterable[Unit], tasks: Sequence[Task]) -> list[Task]:
    paths = {unit.path for unit in units}
    return [task for task in tasks if task.path in paths]


def _paths_to_quote(scan: Scan, by: Order, top: int) -> Iterable[str]:
    """Take turns among the files, the functions and the findings, so that the head of each list has its source."""
    findings = sorted(scan.findings, key=lambda finding: (not finding.rule.is_about_copies, -finding.unit.risk))
    functions = scan.riskiest_functions(min(top or _MAX_QUOTED_FUNCTIONS, _MAX_QUOTED_FUNCTIONS), by)
    lists = scan.riskiest_files(top, by), functions, (finding.unit for finding in findings)
    spots = [spot.path for spot in scan.review.spots] if scan.review else []
    return dict.fromkeys([*spots, *(unit.path for units in zip_longest(*lists) for unit in units if unit)])


def _with_sources(opened: OpenProject, scan: Scan, tasks: Sequence[Task], paths: Iterable[str]) -> Scan:
    entries, sources, size = {task.path: task.entry for task in tasks}, {}, 0
    with closing(FileReader(opened.root)) as reader:
        for path in paths:
            if size > _MAX_SOURCE_CHARACTERS:
                break
            if isinstance(source := try_file(path, reader.source, entries[path]), SourceFile):
                sources[path] = source.text_in_place.decode()
                size += len(sources[path])
    return replace(scan, sources=sources)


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
