"""One result for every file of a project, from its text alone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic

from codedefect.config import Config
from codedefect.files.find import find_files
from codedefect.files.project import Project
from codedefect.pool import Progress, work_through
from codedefect.results import Skipped
from codedefect.worker import Result, Worker, in_order, sorted_out


@dataclass(frozen=True)
class Survey(Generic[Result]):
    files: dict[str, Result]  # by path, in order
    skipped: list[Skipped]


def survey(
    project: Project, config: Config, start: Callable[[], Worker[Result]], jobs: int, progress: Progress
) -> Survey[Result]:
    found = find_files(project, config)
    files, skipped = sorted_out(found.tasks, work_through(found.tasks, start, jobs, progress))
    return Survey(files, in_order(found.skipped | skipped))
