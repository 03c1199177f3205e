"""Cache the scores of files between scans.

Each file has one cache entry (its slot), which starts with a hash (its stamp) of everything that the scores depend on.
Of the history, that is only the file's own changes and its context features, so a commit usually invalidates only the
files that it touched.
"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from codedefect.base.cache import Cache
from codedefect.base.packing import pack, unpack
from codedefect.history.index import Timeline
from codedefect.records.copies import LINE, OPERAND, FileFix, Hunk, IndexedFile
from codedefect.records.scan import FAILED, ScoredFile, Skipped
from codedefect.records.unit_table import BLOCK, ROW, TextFields, UnitTable
from codedefect.workers.worker import Task


@dataclass(frozen=True)
class ScoreCache:
    """Stores and retrieves the result of scoring each file."""

    cache: Cache
    root: Path
    timeline: Timeline | None
    settings: str  # anything else that the scores depend on, such as the model's checksum
    copy_metrics: list[str]  # the searches for copies that the entries hold data for

    def get(self, tasks: Sequence[Task], read: Callable[[Task], bytes | Skipped]) -> list[ScoredFile | Skipped | None]:
        """Return each task's cached result, or None if it is missing or stale. `read` gives a file's content."""
        slots = list(map(self._slot, tasks))
        stored = self.cache.get_many(slots)
        found: list[ScoredFile | Skipped | None] = []
        for task, slot in zip(tasks, slots, strict=True):
            entry = stored.get(slot)
            stamp = entry and isinstance(content := read(task), bytes) and self._stamp(task, content)
            found.append(
                _decode_entry(task, entry[len(stamp) :]) if entry and stamp and entry.startswith(stamp) else None
            )
        return found

    def put(self, task: Task, content: bytes | Skipped, outcome: ScoredFile | Skipped) -> None:
        """Store a file's scores, or the reason why it was skipped. Unexpected failures are not stored."""
        if not self.cache.is_on or isinstance(content, Skipped):
            return
        if isinstance(outcome, ScoredFile):
            units, past_fixes, indexed, fixes, *by_line = outcome
            packed = pack((units.text, fixes), [units.rows, units.blocks, past_fixes, *indexed, *by_line])
        elif outcome.reason.startswith(FAILED):  # it may be temporary, such as running out of memory
            return
        else:
            packed = pack(outcome.reason)
        self.cache.put(self._slot(task), self._stamp(task, content) + packed)

    def _slot(self, task: Task) -> str:
        return f"scores {self.root} {task.entry.blob} {task.history is None} {self.copy_metrics} {task.path}"

    def _stamp(self, task: Task, content: bytes) -> bytes:
        entry = task.entry
        options = (
            entry.language.name,
            entry.language.parser,
            sorted(entry.kinds),
            sorted(entry.allowed_kinds),
            entry.with_inline_tests,
        )
        stamp = hashlib.sha256(f"{self.settings} {options} {len(content)} ".encode())
        stamp.update(content)
        if task.history and self.timeline:
            edits, context, _ = task.history
            stamp.update(repr([(edit.change < 0, edit.new, edit.old) for edit in edits]).encode() + context.tobytes())
            stamp.update(self.timeline.table[[edit.change for edit in edits if edit.change >= 0]].tobytes())
        return stamp.digest()


def _decode_entry(task: Task, stored: bytes) -> ScoredFile | Skipped:
    """Decode a cache entry. One without arrays holds the reason why the file was skipped."""
    header, arrays = unpack(stored)
    if not arrays:
        return Skipped(task.path, header)
    (text, fixes), (rows, blocks, past_fixes, lines, operands, *by_line) = header, arrays
    head = task.history and task.history.head
    return ScoredFile(
        UnitTable(task.path, TextFields(*text), rows.view(ROW), blocks.view(BLOCK), head),
        past_fixes,
        IndexedFile(lines.view(LINE), operands.view(OPERAND)),
        [FileFix(change, count, list(map(Hunk._make, hunks))) for change, count, hunks in fixes],
        *by_line,
    )
