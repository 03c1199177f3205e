"""Compute line history: which changes touched each line of a file's current text."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import orjson

from codedefect.base.arrays import Ints, Mask
from codedefect.base.cache import Cache
from codedefect.base.errors import Unscannable
from codedefect.base.git import BlobReader
from codedefect.base.limits import MAX_BYTES
from codedefect.base.text import to_utf8
from codedefect.history.diff import Diff, Runs, checksum, compare
from codedefect.history.index import Edit
from codedefect.records.copies import FileFix, Hunk
from codedefect.source.languages import Language


class FileVersions:
    """Reads earlier versions of files by blob id, and computes and caches the diffs between them.

    `text(blob, language)` and `diff(old, new, language)` return None if a blob is missing or unreadable.
    """

    def __init__(self, blobs: BlobReader, diffs_in_memory: int = 0) -> None:
        self.blobs = blobs
        self._stored: dict[str, Runs] = {}
        self._used: dict[str, Runs] | None = None
        self.text = lru_cache(8)(self._text)
        self.diff = lru_cache(diffs_in_memory)(self._diff)

    @contextmanager
    def cached_in(self, cache: Cache, key: str) -> Iterator[None]:
        """Load and save the diffs requested inside the `with` block, all of one file, as the cache entry `key`."""
        self._stored, self._used = orjson.loads(cache.get(key) or b"{}"), {} if cache.is_on else None
        yield
        if self._used and not self._used.keys() <= self._stored.keys():
            cache.put(key, orjson.dumps(self._used))

    def _text(self, blob: str, language: Language) -> bytes | None:
        raw = self.blobs.read(blob) if blob else None
        if raw is not None and len(raw) <= MAX_BYTES:
            with suppress(Unscannable):
                return language.extract(to_utf8(raw)).text if language.extract else to_utf8(raw)
        return None

    def _diff(self, old: str, new: str, language: Language) -> Diff | None:
        if runs := self._stored.get(key := f"{old} {new}"):
            diff = Diff.from_runs(runs)
        elif (after := self.text(new, language)) is None or (before := self.text(old, language)) is None:
            return None
        else:
            diff = compare(before, after, language)
        if self._used is not None:
            self._used[key] = runs or diff.to_runs()
        return diff


@dataclass(frozen=True)
class LineHistory:
    """The changes that touched each current line of a file. Lines are numbered from 0."""

    change: Ints  # parallel to `line`: change[i] touched the line of code line[i]
    line: Ints
    edit: Ints  # likewise parallel: the index among the file's edits
    unplaced: list[int]  # changes that also touched code which has since been removed, or whose diff cannot be read
    added_by: Ints  # [lines], the change that added each line, or -1 if the line is older than the history
    fixes: list[FileFix]  # the fixes with a small hunk that still stands; their lines are numbered from 1


def trace_lines(
    source: bytes, is_code: Mask, edits: list[Edit], is_fix: Mask, versions: FileVersions, language: Language
) -> LineHistory:
    """Return the line history of `source`, by following its lines back through `edits`, which are newest first.

    `is_fix` is indexed by change.
    """
    placed, lines, unplaced, fixes = [], [], [], []
    text_lines = source.split(b"\n") if edits else []
    added_by = np.full(len(is_code), -1)
    for number, (edit, positions, diffs) in enumerate(follow_lines(source, len(is_code), edits, versions, language)):
        if (change := edit.change) < 0:
            continue
        if positions is None or None in diffs:
            unplaced.append(change)
            continue
        if diffs and (diff := diffs[0]):
            touched = diff.touched[positions].nonzero()[0]
            is_added = diff.older[positions[touched]] < 0
            added_by[touched[is_added]] = change
            if diff.unplaced or len(touched) < np.count_nonzero(diff.touched):
                unplaced.append(change)
            if is_fix[change] and (hunks := list(_standing_hunks(diff, positions, text_lines, is_code))):
                fixes.append(FileFix(change, diff.hunk_count, hunks))
        else:
            touched = (positions >= 0).nonzero()[0]
            added_by[touched] = change
        placed.append((change, number))
        lines.append(touched)
    line = np.concatenate([added_by[:0], *lines])
    is_kept = is_code[line]
    change_of, edit_of = np.array(placed, np.intp).reshape(-1, 2).repeat(list(map(len, lines)), 0)[is_kept].T
    return LineHistory(change_of, line[is_kept], edit_of, unplaced, added_by, fixes)


def follow_lines(
    source: bytes, count: int, edits: list[Edit], versions: FileVersions, language: Language
) -> Iterator[tuple[Edit, Ints | None, list[Diff | None]]]:
    """Yield each edit with its diffs, and with where each of the `count` lines of `source` stood after it, or -1.

    The positions are None if that version cannot be read.
    """
    current = np.arange(count)
    in_blob: dict[str, Ints] = {}  # blob -> the position of each current line in that blob, or -1
    for edit in edits:
        new, olds = edit.new, edit.old
        positions = in_blob.pop(new, None)
        if positions is None and (text := versions.text(new, language)) is not None:
            # No later edit leads here. This is the newest version, which may differ from `source` by uncommitted edits,
            # or the first readable one after a gap in the clone.
            positions = current if text == source else compare(text, source, language).older[current]
        diffs = [versions.diff(old, new, language) for old in olds] if positions is not None else []
        for old, diff in zip(olds, diffs, strict=False):
            if diff and positions is not None:
                older = diff.older[positions]
                # If several children lead to the same version, each fills in the lines that the others lack.
                in_blob[old] = np.where(in_blob[old] < 0, older, in_blob[old]) if old in in_blob else older
        yield edit, positions, diffs


def _standing_hunks(diff: Diff, positions: Ints, lines: list[bytes], is_code: Mask) -> Iterator[Hunk]:
    """Yield the diff's small hunks whose new text is still among today's `lines`, at the place where it was written."""
    for start, stop, written, removed in diff.small_hunks:
        first = int((positions == start).argmax())
        now = slice(first, first + stop - start)
        if checksum(lines[now]) == written and is_code[now].any():
            yield Hunk(first + 1, now.stop, removed)
