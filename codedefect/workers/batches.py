"""Analyse small files of the same language in batches.

For a small file, most of the time goes to the fixed overhead of numpy calls, which a batch pays only once.
"""

import contextlib
import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Protocol, Self

from codedefect.base.cache import Cache
from codedefect.records.scan import Skipped
from codedefect.source.analysis import Analysis, analyse, analyse_syntax
from codedefect.source.file import SourceFile
from codedefect.source.grammar import grammar_version
from codedefect.source.languages import Language
from codedefect.source.syntax import Syntax, join, parse
from codedefect.workers.worker import try_file

_SMALL_BYTES, _BATCH_BYTES = 40_000, 120_000


class Cacheable(Protocol):
    def to_bytes(self) -> bytes: ...
    @classmethod
    def from_bytes(cls, stored: bytes) -> Self: ...


def analyse_files[Result](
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


def analyse_with_cache[Cached: Cacheable](
    sources: Sequence[SourceFile | Skipped],
    split: Callable[[Analysis], Iterable[Cached | None]],
    kind: type[Cached],
    cache: Cache,
) -> list[Cached | Skipped]:
    """Like `analyse_files`, for results of type `kind`, which are cached by the content of their file."""
    keys = [_cache_key(kind, source) if cache.is_on and isinstance(source, SourceFile) else "" for source in sources]
    stored = cache.get_many(filter(None, keys))
    uncached = [number for number, key in enumerate(keys) if key not in stored]
    found = dict(zip(uncached, analyse_files([sources[number] for number in uncached], split), strict=True))
    for number, result in found.items():
        if keys[number] and not isinstance(result, Skipped):
            cache.put(keys[number], result.to_bytes())
    return [found.get(number) or kind.from_bytes(stored[key]) for number, key in enumerate(keys)]


def fill_cache(
    sources: Sequence[SourceFile | Skipped],
    splits: Mapping[type, Callable[[Analysis], Iterable[Cacheable | None]]],
    cache: Cache,
) -> None:
    """Store the results of several kinds for `analyse_with_cache`, from a single analysis of each file."""
    readable = [source for source in sources if isinstance(source, SourceFile)]
    keys = {kind: [_cache_key(kind, source) for source in readable] for kind in splits}
    stored = cache.get_many(chain.from_iterable(keys.values()))
    kinds = [kind for kind in splits if not stored.keys() >= set(keys[kind])]
    uncached = [number for number in range(len(readable)) if any(keys[kind][number] not in stored for kind in kinds)]

    def split_all(analysis: Analysis) -> Iterator[tuple[Cacheable | None, ...]]:
        return zip(*(splits[kind](analysis) for kind in kinds), strict=True)

    for number, results in zip(uncached, analyse_files([readable[each] for each in uncached], split_all), strict=True):
        if not isinstance(results, Skipped):
            for kind, result in zip(kinds, results, strict=True):
                if result:
                    cache.put(keys[kind][number], result.to_bytes())


def _cache_key(kind: type, source: SourceFile) -> str:
    language, digest = source.language, hashlib.sha256(source.text).hexdigest()
    parser = f"{language.parser} {language.grammar} {grammar_version(language)}"
    return f"{kind.__name__} {language.name} {parser} {source.with_inline_tests} {digest}"


def _parse_if_small(source: SourceFile) -> Syntax | None:
    is_small = source.language.grammar and len(source.text) <= _SMALL_BYTES
    return parse(source.text, source.language, source.with_inline_tests) if is_small else None


def _batches(trees: dict[int, Syntax]) -> Iterator[list[int]]:
    """Group the keys of `trees` into batches of one language and of about `_BATCH_BYTES` of source.

    A file with lines that could not be read gets its own batch, because it may end in the middle of a statement.
    """
    waiting: dict[Language, list[int]] = {}
    for number, tree in trees.items():
        if any(tree.unread):
            yield [number]
            continue
        batch = waiting.setdefault(tree.language, [])
        batch.append(number)
        if sum(len(trees[each].source) for each in batch) > _BATCH_BYTES:
            yield waiting.pop(tree.language)
    yield from waiting.values()
