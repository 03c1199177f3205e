"""What scoring, classifying and measuring share: each takes a file's text to a result, or to the reason why not."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from codedefect.cache import Cache
from codedefect.errors import Unscannable
from codedefect.files.text import read_file, source_text
from codedefect.git import Blobs
from codedefect.results import Skipped

if TYPE_CHECKING:
    from codedefect.history.index import FileHistory

Result = TypeVar("Result")
_Step = TypeVar("_Step")


class Task(NamedTuple):
    path: str
    blob: str | None  # None: the file in the work tree
    named: bool
    history: "FileHistory | None" = None


class Worker(ABC, Generic[Result]):
    def __init__(self, root: Path, cache: Path | None) -> None:
        self.root = root
        self.blobs = Blobs(root)
        self.cache = Cache(cache)

    @abstractmethod
    def result(self, task: Task, source: bytes) -> Result: ...

    def outcomes(self, tasks: Sequence[Task]) -> list[Result | Skipped]:
        try:
            return [self.attempt(self.result, task) for task in tasks]
        finally:
            self.cache.close()

    def close(self) -> None:
        self.blobs.close()

    def attempt(self, work: Callable[[Task, bytes], _Step], task: Task) -> _Step | Skipped:
        try:
            raw = self.blobs.read(task.blob) if task.blob else read_file(self.root / task.path)
            if raw is None:
                raise Unscannable("not in this clone")
            return work(task, source_text(raw, task.named))
        except Unscannable as reason:
            return Skipped(task.path, str(reason))
        except Exception as error:  # one bad file never ends a scan
            return Skipped(task.path, f"failed ({type(error).__name__}: {error})")


def sorted_out(tasks: Sequence[Task], outcomes: Sequence[Result | Skipped]) -> tuple[dict[str, Result], dict[str, str]]:
    """By path: the results, and the reasons for the rest."""
    pairs = list(zip(tasks, outcomes, strict=True))
    results = {task.path: outcome for task, outcome in pairs if not isinstance(outcome, Skipped)}
    return results, {task.path: outcome.reason for task, outcome in pairs if isinstance(outcome, Skipped)}


def in_order(skipped: Mapping[str, str]) -> list[Skipped]:
    return [Skipped(os.fsencode(path).decode(errors="backslashreplace"), skipped[path]) for path in sorted(skipped)]
