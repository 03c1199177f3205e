"""Analyse small files of one language together, since most of their time is the fixed cost of array operations."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence

from codedefect.analysis import Analysis, analyse, analyse_syntax
from codedefect.languages import Language, language_in
from codedefect.results import Skipped
from codedefect.syntax import Syntax, join, parse
from codedefect.worker import Result, Task, attempt, step

_SMALL_BYTES, _BATCH_BYTES = 40_000, 120_000


def analysed(
    tasks: Sequence[Task],
    sources: Sequence[bytes | Skipped],
    include_tests: bool,
    split: Callable[[Analysis], Iterable[Result | None]],
) -> list[Result | Skipped]:
    """`split` gives a result for each file of an analysis, and None for one without code.

    A file that gets no result in a batch is analysed alone, where its own outcome says why.
    """

    def parsed(task: Task, source: bytes) -> Syntax | None:
        language = language_in(task.path, source)
        is_small = language.grammar and len(source) <= _SMALL_BYTES
        return parse(source, language, task.keeps_inline_tests(include_tests)) if is_small else None

    def alone(task: Task, source: bytes) -> Result:
        (result,) = split(analyse(source, language_in(task.path, source), task.keeps_inline_tests(include_tests)))
        assert result
        return result

    trees = {number: tree for number, tree in enumerate(step(parsed, tasks, sources)) if isinstance(tree, Syntax)}
    done: dict[int, Result | None] = {}
    for batch in _batches(trees):
        with contextlib.suppress(Exception):
            done.update(zip(batch, list(split(analyse_syntax(join([trees[number] for number in batch])))), strict=True))
    return [done.get(number) or attempt(alone, task, sources[number]) for number, task in enumerate(tasks)]


def _batches(trees: dict[int, Syntax]) -> Iterator[list[int]]:
    """A broken file stands alone: it may end in the middle of a statement."""
    waiting: dict[Language, list[int]] = {}
    for number, tree in trees.items():
        if any(tree.has_error):
            yield [number]
            continue
        batch = waiting.setdefault(tree.language, [])
        batch.append(number)
        if sum(len(trees[each].source) for each in batch) > _BATCH_BYTES:
            yield waiting.pop(tree.language)
    yield from waiting.values()
