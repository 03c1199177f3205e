"""Scores in the cache. Each file has one slot, stamped with all that its scores depend on.

Of history, that is the file's own changes and its context, so a commit spoils only the scores of what it touched.
"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from codedefect.cache import Cache
from codedefect.history.index import Timeline
from codedefect.languages import language_of
from codedefect.packing import pack, unpack
from codedefect.results import FAILED, ScoredFile, Skipped
from codedefect.scoring.table import BLOCK, ROW, Labels, UnitTable
from codedefect.worker import Task


@dataclass(frozen=True)
class Memory:
    cache: Cache
    root: Path
    timeline: Timeline | None
    settings: str

    def recall(
        self, tasks: Sequence[Task], read: Callable[[Task], bytes | Skipped]
    ) -> list[ScoredFile | Skipped | None]:
        slots = list(map(self._slot, tasks))
        stored = self.cache.get_many(slots)
        found: list[ScoredFile | Skipped | None] = []
        for task, slot in zip(tasks, slots, strict=True):
            entry = stored.get(slot)
            stamp = entry and isinstance(content := read(task), bytes) and self._stamp(task, content)
            found.append(_restored(task, entry[len(stamp) :]) if entry and stamp and entry.startswith(stamp) else None)
        return found

    def keep(self, task: Task, content: bytes | Skipped, outcome: ScoredFile | Skipped) -> None:
        if not self.cache.path or isinstance(content, Skipped):
            return
        if isinstance(outcome, ScoredFile):
            packed = pack(outcome.units.labels, [outcome.units.rows, outcome.units.blocks, outcome.past_fixes])
        elif outcome.reason.startswith(FAILED):  # perhaps for lack of memory
            return
        else:
            packed = pack(outcome.reason)
        self.cache.put(self._slot(task), self._stamp(task, content) + packed)

    def _slot(self, task: Task) -> str:
        return f"scores {self.root} {task.blob} {task.history is None} {task.path}"

    def _stamp(self, task: Task, content: bytes) -> bytes:
        language = language_of(task.path)
        kinds = sorted(task.kinds), sorted(task.wanted)
        stamp = hashlib.sha256(f"{self.settings} {kinds} {language and language.parser} {len(content)} ".encode())
        stamp.update(content)
        if task.history and self.timeline:
            edits, context, _ = task.history
            stamp.update(repr([(edit.change < 0, edit.new, edit.old) for edit in edits]).encode() + context.tobytes())
            stamp.update(self.timeline.table[[edit.change for edit in edits if edit.change >= 0]].tobytes())
        return stamp.digest()


def _restored(task: Task, stored: bytes) -> ScoredFile | Skipped:
    about, arrays = unpack(stored)
    if not arrays:
        return Skipped(task.path, about)
    rows, blocks, past_fixes = arrays
    present = task.history and task.history.present
    return ScoredFile(UnitTable(task.path, Labels(*about), rows.view(ROW), blocks.view(BLOCK), present), past_fixes)
