"""What scoring, classifying and measuring share: each takes files to results, or to the reasons why not."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from codedefect.cache import Cache
from codedefect.errors import Unscannable
from codedefect.files.kinds import ALL_KINDS, TESTS, Kinds, kinds_in_text
from codedefect.files.text import read_file, source_text
from codedefect.git import Blobs, encoded
from codedefect.languages import language_of
from codedefect.limits import MOST_LINES, require_at_most
from codedefect.results import FAILED, Skipped

if TYPE_CHECKING:
    from codedefect.history.index import FileHistory

Result = TypeVar("Result")
_Given = TypeVar("_Given")


class Task(NamedTuple):
    path: str
    blob: str | None  # None: the file in the work tree
    kinds: Kinds = frozenset()  # by its path
    wanted: Kinds = ALL_KINDS  # it is left out if its text shows any other
    history: "FileHistory | None" = None

    def keeps_inline_tests(self, include_tests: bool) -> bool:
        """A test file that was asked for is read with the tests within."""
        return include_tests or bool(self.kinds & self.wanted & TESTS)


def attempt(work: Callable[[Task, _Given], Result], task: Task, given: _Given | Skipped) -> Result | Skipped:
    """One step for one file, unless an earlier step has given it up."""
    try:
        return given if isinstance(given, Skipped) else work(task, given)
    except Unscannable as reason:
        return Skipped(task.path, str(reason))
    except Exception as error:  # one bad file never ends a scan
        return Skipped(task.path, f"{FAILED} ({type(error).__name__}: {error})")


def step(
    work: Callable[[Task, _Given], Result], tasks: Sequence[Task], given: Sequence[_Given | Skipped]
) -> list[Result | Skipped]:
    return [attempt(work, task, each) for task, each in zip(tasks, given, strict=True)]


def decoded(task: Task, raw: bytes) -> bytes:
    source = source_text(raw)
    if language := language_of(task.path):
        for kind in kinds_in_text(task.path, task.kinds, language, source):
            if kind not in task.wanted:
                raise Unscannable(kind)
    require_at_most(MOST_LINES, source.count(b"\n"), "lines")
    return source


class Worker(ABC, Generic[Result]):
    def __init__(self, root: Path, cache: Path | None) -> None:
        self.root = root
        self.blobs = Blobs(root)
        self.cache = Cache(cache)

    @abstractmethod
    def results(self, tasks: Sequence[Task]) -> list[Result | Skipped]: ...

    def remembered(self, tasks: Sequence[Task]) -> list[Result | Skipped | None]:
        """The outcomes that the cache has."""
        return [None] * len(tasks)

    def outcomes(self, tasks: Sequence[Task]) -> list[Result | Skipped]:
        try:
            return self.results(tasks)
        finally:
            self.cache.close()

    def close(self) -> None:
        self.cache.close()
        self.blobs.close()

    def contents(self, tasks: Sequence[Task]) -> list[bytes | Skipped]:
        return [attempt(self._content, task, task.blob) for task in tasks]

    def sources(self, tasks: Sequence[Task]) -> list[bytes | Skipped]:
        return step(decoded, tasks, self.contents(tasks))

    def _content(self, task: Task, blob: str | None) -> bytes:
        if (raw := self.blobs.read(blob) if blob else read_file(self.root, task.path)) is None:
            raise Unscannable("not in this clone")
        return raw


class Quoter(Worker[str]):
    def results(self, tasks: Sequence[Task]) -> list[str | Skipped]:
        return step(lambda task, source: source.decode(), tasks, self.sources(tasks))


def sorted_out(tasks: Sequence[Task], outcomes: Sequence[Result | Skipped]) -> tuple[dict[str, Result], dict[str, str]]:
    """By path: the results, and the reasons for the rest."""
    pairs = list(zip(tasks, outcomes, strict=True))
    results = {task.path: outcome for task, outcome in pairs if not isinstance(outcome, Skipped)}
    return results, {task.path: outcome.reason for task, outcome in pairs if isinstance(outcome, Skipped)}


def in_order(skipped: Mapping[str, str]) -> list[Skipped]:
    return [Skipped(encoded(path).decode(errors="backslashreplace"), skipped[path]) for path in sorted(skipped)]
