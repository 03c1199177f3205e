"""Parse a change's files ahead of time, and leave in the cache what scoring and matching will need of them."""

from collections.abc import Sequence
from functools import partial

from codedefect.checks.versions import FileContents, file_contents
from codedefect.pipelines.open_project import OpenProject
from codedefect.records.scan import Skipped
from codedefect.risk.code_features import CodeFeatures, code_features
from codedefect.source.file import FileEntry
from codedefect.workers.batches import fill_cache
from codedefect.workers.pool import run_tasks
from codedefect.workers.worker import Task, Worker


def parse_into_cache(opened: OpenProject, entries: Sequence[FileEntry]) -> None:
    """Parse each file once for both uses. Files that cannot be parsed are left for the later stages to report."""
    if opened.cache:
        run_tasks(list(map(Task, entries)), partial(_Parser, opened.root, opened.cache), opened.jobs)


class _Parser(Worker[None]):
    def results(self, tasks: Sequence[Task]) -> list[Skipped | None]:
        fill_cache(self.sources(tasks), {CodeFeatures: code_features, FileContents: file_contents}, self.cache)
        return [None] * len(tasks)
