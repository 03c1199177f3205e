"""Carry a file's past edits to the lines that stand there today."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import orjson

from codedefect.base.arrays import Ints, Mask
from codedefect.base.cache import Cache
from codedefect.base.git import BlobReader
from codedefect.base.limits import MAX_BYTES
from codedefect.base.text import to_utf8
from codedefect.history.diff import Diff, Runs, compare
from codedefect.history.index import Edit
from codedefect.source.languages import Language


class FileVersions:
    """Past versions of files, and the differences between them."""

    def __init__(self, blobs: BlobReader, diffs_in_memory: int = 0) -> None:
        self.blobs = blobs
        self._stored: dict[str, Runs] = {}
        self._used: dict[str, Runs] | None = None
        self.text = lru_cache(8)(self._text)
        self.diff = lru_cache(diffs_in_memory)(self._diff)

    @contextmanager
    def cached_in(self, cache: Cache, key: str) -> Iterator[None]:
        """The differences asked for meanwhile, all of one file, share this entry of the cache."""
        self._stored, self._used = orjson.loads(cache.get(key) or b"{}"), {} if cache.is_on else None
        yield
        if self._used and not self._used.keys() <= self._stored.keys():
            cache.put(key, orjson.dumps(self._used))

    def _text(self, blob: str) -> bytes | None:
        raw = self.blobs.read(blob) if blob else None
        return None if raw is None or len(raw) > MAX_BYTES else to_utf8(raw)

    def _diff(self, old: str, new: str, language: Language) -> Diff | None:
        if runs := self._stored.get(key := f"{old} {new}"):
            diff = Diff.from_runs(runs)
        elif (after := self.text(new)) is None or (before := self.text(old)) is None:
            return None
        else:
            diff = compare(before, after, language.no_logic)
        if self._used is not None:
            self._used[key] = runs or diff.to_runs()
        return diff


@dataclass(frozen=True)
class LineHistory:
    change: Ints  # pairs of a change and one of today's lines of code that it touched
    line: Ints
    unplaced: list[int]  # changes to the file that also touched code which is gone, or that cannot be read
    born: Ints  # [lines], the change that added each, or -1 if it is older than the history


def trace_lines(
    source: bytes, is_code: Mask, edits: list[Edit], versions: FileVersions, language: Language
) -> LineHistory:
    today = np.arange(len(is_code))
    places: dict[str, Ints] = {}  # blob -> where today's lines stood in it, or -1
    changes, lines, unplaced = [], [], []
    born = np.full(len(today), -1)
    for change, new, olds in edits:
        at = places.pop(new, None)
        if at is None and (text := versions.text(new)) is not None:
            # The newest version, which uncommitted edits may differ from, or the first after a gap in the clone.
            at = today if text == source else compare(text, source, language.no_logic).older[today]
        diffs = [versions.diff(old, new, language) for old in olds] if at is not None else []
        for old, diff in zip(olds, diffs, strict=False):
            if diff and at is not None:
                older = diff.older[at]
                places[old] = np.where(places[old] < 0, older, places[old]) if old in places else older
        if change < 0:
            continue
        if at is None or None in diffs:
            unplaced.append(change)
            continue
        if diffs and (diff := diffs[0]):
            touched = diff.touched[at].nonzero()[0]
            born[touched[diff.older[at[touched]] < 0]] = change
            if diff.unplaced or len(touched) < np.count_nonzero(diff.touched):
                unplaced.append(change)
        else:
            touched = (at >= 0).nonzero()[0]
            born[touched] = change
        changes.append(change)
        lines.append(touched)
    change_of = np.repeat(np.array(changes, np.intp), list(map(len, lines)))
    line = np.concatenate([today[:0], *lines])
    return LineHistory(change_of[is_code[line]], line[is_code[line]], unplaced, born)
