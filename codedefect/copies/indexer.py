"""The worker that indexes files which are not being scored, so that a change can be compared with all other code."""

from collections.abc import Sequence

import numpy as np

from codedefect.base.errors import Unscannable
from codedefect.records.copies import LINE, NOT_INDEXED, OPERAND, IndexedFile
from codedefect.records.scan import Skipped
from codedefect.source.file import source_file
from codedefect.source.lexer import index_text
from codedefect.workers.worker import Task, Worker, try_file


class Indexer(Worker[IndexedFile]):
    """Indexes files without parsing them. A file that is read from git is cached by its blob."""

    def cached(self, tasks: Sequence[Task]) -> list[IndexedFile | Skipped | None]:
        keys = list(map(_key, tasks))
        stored = self.cache.get_many(filter(None, keys))
        return [_from_bytes(stored[key]) if key in stored else None for key in keys]

    def results(self, tasks: Sequence[Task]) -> list[IndexedFile | Skipped]:
        return [try_file(task.path, self._index, task) for task in tasks]

    def _index(self, task: Task) -> IndexedFile:
        raw = self.reader.raw(task.entry)
        try:
            source = source_file(task.entry, raw)
            indexed = index_text(source.language, source.text_in_place)
        except Unscannable:  # for its content, as when it is generated, so this can be cached too
            indexed = NOT_INDEXED
        if key := _key(task):
            self.cache.put(key, len(indexed.lines).to_bytes(4) + indexed.lines.tobytes() + indexed.operands.tobytes())
        return indexed


def _key(task: Task) -> str:
    entry = task.entry
    return f"index {entry.blob} {sorted(entry.kinds)} {sorted(entry.allowed_kinds)} {entry.path}" if entry.blob else ""


def _from_bytes(stored: bytes) -> IndexedFile:
    lines = np.frombuffer(stored, LINE, int.from_bytes(stored[:4]), 4)
    return IndexedFile(lines, np.frombuffer(stored, OPERAND, offset=4 + lines.nbytes))
