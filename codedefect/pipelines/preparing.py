"""Parse a change's files ahead of time, and leave in the cache what scoring and matching will need of them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from codedefect.checks.versions import FileContents, file_contents
from codedefect.pipelines.open_project import OpenProject
from codedefect.records.scan import Skipped
from codedefect.risk.code_features import CodeFeatures, code_features
from codedefect.source.file import FileEntry
from codedefect.workers.batches import fill_cache
from codedefect.workers.pool import run_tasks
from codedefect.workers.worker import Task, Worker


def parse_into_cache(opened: OpenProject, entries: Sequence[FileEntry], to_score: Sequence[FileEntry]) -> None:
    """Parse each file once for matching, and also for scoring if it is among `to_score`.

    Files that cannot be parsed are left for the later stages to report.
    """
    if opened.cache:
        versions = {(entry.path, entry.blob) for entry in to_score}
        run_tasks(list(map(Task, entries)), partial(_Parser, opened.root, opened.cache, versions), opened.jobs)


class _Parser(Worker[None]):
    def __init__(self, root: Path, cache: Path, to_score: set[tuple[str, str | None]]) -> None:
        super().__init__(root, cache)
        self.to_score = to_score

    def results(self, tasks: Sequence[Task]) -> list[Skipped | None]:
        scored = [task for task in tasks if (task.path, task.entry.blob) in self.to_score]
        others = [task for task in tasks if (task.path, task.entry.blob) not in self.to_score]
        fill_cache(self.sources(scored), {CodeFeatures: code_features, FileContents: file_contents}, self.cache)
        fill_cache(self.sources(others), {FileContents: file_contents}, self.cache)
        return [None] * len(tasks)
