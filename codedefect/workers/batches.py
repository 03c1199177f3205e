"""Analyse small files of the same language in batches.

For a small file, most of the time goes to the fixed overhead of numpy calls, which a batch pays only once.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence

from codedefect.records.scan import Skipped
from codedefect.source.analysis import Analysis, analyse, analyse_syntax
from codedefect.source.file import SourceFile
from codedefect.source.languages import Language
from codedefect.source.syntax import Syntax, join, parse
from codedefect.workers.worker import Result, try_file

_SMALL_BYTES, _BATCH_BYTES = 40_000, 120_000


def analyse_files(
    sources: Sequence[SourceFile | Skipped], split: Callable[[Analysis], Iterable[Result | None]]
) -> list[Result | Skipped]:
    """Analyse the files, in batches where possible, and return a result or a `Skipped` for each, in order.

    `split` turns the analysis of a batch into one result per file, with None for a file without code. A file that gets
    no result in a batch is analysed again alone, which gives its result or the reason to skip it.
    """

    def analyse_alone(source: SourceFile) -> Result:
        (result,) = split(analyse(source.text, source.language, source.with_inline_tests))
        assert result
        return result

    parsed = (try_file(source.path, _parse_if_small, source) for source in sources)
    trees = {number: tree for number, tree in enumerate(parsed) if isinstance(tree, Syntax)}
    done: dict[int, Result | None] = {}
    for batch in _batches(trees):
        with contextlib.suppress(Exception):
            done.update(zip(batch, list(split(analyse_syntax(join([trees[number] for number in batch])))), strict=True))
    return [done.get(number) or try_file(source.path, analyse_alone, source) for number, source in enumerate(sources)]


def _parse_if_small(source: SourceFile) -> Syntax | None:
    is_small = source.language.grammar and len(source.text) <= _SMALL_BYTES
    return parse(source.text, source.language, source.with_inline_tests) if is_small else None


def _batches(trees: dict[int, Syntax]) -> Iterator[list[int]]:
    """Group the keys of `trees` into batches of one language and of about `_BATCH_BYTES` of source.

    A file with a syntax error gets its own batch, because it may end in the middle of a statement.
    """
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
