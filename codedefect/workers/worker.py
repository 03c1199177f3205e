"""The base class of the workers that score, classify and measure files, and their per-file error handling."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from codedefect.base.cache import Cache
from codedefect.base.errors import Unscannable
from codedefect.records.scan import FAILED, Skipped
from codedefect.source.file import FileEntry, SourceFile
from codedefect.workspace.reader import FileReader

if TYPE_CHECKING:
    from codedefect.history.index import FileHistory


class Task(NamedTuple):
    """One file for a worker, with its history if the job needs that."""

    entry: FileEntry
    history: FileHistory | None = None

    @property
    def path(self) -> str:
        return self.entry.path


def try_file[Result](path: str, work: Callable[..., Result], *inputs: object) -> Result | Skipped:
    """Call `work(*inputs)` for one file, and turn any error into the reason for skipping that file.

    An input that is itself `Skipped` means that an earlier step skipped the file. It is returned unchanged.
    """
    try:
        return next((given for given in inputs if isinstance(given, Skipped)), None) or work(*inputs)
    except Unscannable as reason:
        return Skipped(path, str(reason))
    except Exception as error:  # one bad file never ends a scan
        return Skipped(path, f"{FAILED} ({type(error).__name__}: {error})")


class Worker[Result](ABC):
    """A job that gives a result or a `Skipped` for each file. Each process has one worker, and feeds it chunks."""

    def __init__(self, root: Path, cache: Path | None) -> None:
        self.root = root
        self.reader = FileReader(root)
        self.cache = Cache(cache)

    @abstractmethod
    def results(self, tasks: Sequence[Task]) -> list[Result | Skipped]:
        """Run the job, and return a result or a `Skipped` for each task, in order."""

    def cached(self, tasks: Sequence[Task]) -> list[Result | Skipped | None]:
        """Return the cached result of each task, or None for a task that has none."""
        return [None] * len(tasks)

    def run_chunk(self, tasks: Sequence[Task]) -> list[Result | Skipped]:
        """Return `results(tasks)`, and write the new cache entries to disk."""
        try:
            return self.results(tasks)
        finally:
            self.cache.close()

    def sources(self, tasks: Sequence[Task]) -> list[SourceFile | Skipped]:
        """Read and decode the file of each task. A file that cannot be used gives a `Skipped`."""
        return [try_file(task.path, self.reader.source, task.entry) for task in tasks]

    def close(self) -> None:
        self.cache.close()
        self.reader.close()


def partition_outcomes[Result](
    tasks: Sequence[Task], outcomes: Sequence[Result | Skipped]
) -> tuple[dict[str, Result], dict[str, str]]:
    """Split outcomes into the results and the reasons for skipping, both by path."""
    pairs = list(zip(tasks, outcomes, strict=True))
    results = {task.path: outcome for task, outcome in pairs if not isinstance(outcome, Skipped)}
    return results, {task.path: outcome.reason for task, outcome in pairs if isinstance(outcome, Skipped)}
