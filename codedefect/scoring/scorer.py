"""Score one file at a time. Nothing here knows which other files are being scanned."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson

from codedefect.analysis import analyse
from codedefect.cache import Cache
from codedefect.errors import Unscannable
from codedefect.files.text import read_file, source_text
from codedefect.git import Blobs
from codedefect.history.features import past_of, unknown_past
from codedefect.history.index import FileHistory, Timeline
from codedefect.history.trace import Versions, trace
from codedefect.languages import language_of
from codedefect.results import ScoredFile, Skipped, Unit
from codedefect.scoring.model import load_model
from codedefect.scoring.units import score_units


class Task(NamedTuple):
    path: str
    blob: str | None  # None: the file in the work tree
    named: bool
    history: FileHistory | None


@dataclass(frozen=True)
class Setup:
    root: Path
    weights: Path | None
    cache: Path | None
    timeline: Timeline | None


class Scorer:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.model = load_model(setup.weights)
        self.cache = Cache(setup.cache)
        self.versions = Versions(Blobs(setup.root), self.cache)
        columns = vars(setup.timeline).values() if setup.timeline else ()
        self._shared = hashlib.sha256(b"".join([self.model.checksum.encode(), *(part.tobytes() for part in columns)]))

    def score(self, tasks: list[Task]) -> list[ScoredFile | Skipped]:
        try:
            return list(map(self._outcome, tasks))
        finally:
            self.cache.close()

    def close(self) -> None:
        self.versions.blobs.close()

    def _outcome(self, task: Task) -> ScoredFile | Skipped:
        try:
            raw = self.versions.blobs.read(task.blob) if task.blob else read_file(self.setup.root / task.path)
            if raw is None:
                raise Unscannable("not in this clone")
            return self._cached(task, source_text(raw, task.named))
        except Unscannable as reason:
            return Skipped(task.path, str(reason))
        except Exception as error:  # one bad file never ends a scan
            return Skipped(task.path, f"failed ({type(error).__name__}: {error})")

    def _cached(self, task: Task, source: bytes) -> ScoredFile:
        """The key is all that the result depends on."""
        key = self._shared.copy()
        key.update(repr((task.path, task.history and (task.history.edits, task.history.context.tobytes()))).encode())
        key.update(source)
        if stored := self.cache.get(key.hexdigest()):
            return _restored(stored)
        scored = self._score(task, source)
        if self.cache.path:
            self.cache.put(key.hexdigest(), orjson.dumps(scored, default=tuple))
        return scored

    def _score(self, task: Task, source: bytes) -> ScoredFile:
        language = language_of(task.path)
        assert language
        analysis = analyse(source, language)
        if task.history and (timeline := self.setup.timeline):
            touches = trace(source, analysis.outline.lines.is_code, task.history.edits, self.versions, language)
            past = past_of(analysis.graph, touches, timeline, task.history.context)
            fixes = np.bincount(touches.line[timeline.is_fix[touches.change]] + 1)
            fixed_lines = list(zip(fixes.nonzero()[0].tolist(), fixes[fixes > 0].tolist(), strict=True))
        else:
            past, fixed_lines = unknown_past(analysis.graph), []
        units = score_units(task.path, analysis, past, self.model)
        return ScoredFile(language.name, analysis.outline.syntax.has_error, units, fixed_lines)


def _restored(stored: bytes) -> ScoredFile:
    scored = ScoredFile(*orjson.loads(stored))
    return scored._replace(units=list(map(Unit._make, scored.units)))
