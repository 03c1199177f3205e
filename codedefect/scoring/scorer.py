"""Score one file at a time. Nothing here knows which other files are being scanned."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import orjson

from codedefect.analysis import analyse
from codedefect.files.kinds import keeps_inline_tests
from codedefect.history.features import past_of, unknown_past
from codedefect.history.index import Timeline
from codedefect.history.trace import Versions, trace
from codedefect.languages import language_in
from codedefect.results import ScoredFile, Unit
from codedefect.scoring.model import load_model
from codedefect.scoring.units import score_units
from codedefect.worker import Task, Worker


@dataclass(frozen=True)
class Setup:
    root: Path
    weights: Path | None
    cache: Path | None
    timeline: Timeline | None
    include_tests: bool


class Scorer(Worker[ScoredFile]):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup.root, setup.cache)
        self.setup = setup
        self.model = load_model(setup.weights)
        self.versions = Versions(self.blobs, self.cache)
        columns = vars(setup.timeline).values() if setup.timeline else ()
        self._shared = hashlib.sha256(b"".join([self.model.checksum.encode(), *(part.tobytes() for part in columns)]))

    def result(self, task: Task, source: bytes) -> ScoredFile:
        """The cache's key is all that the result depends on."""
        key = self._shared.copy()
        key.update(repr((task.path, task.history and (task.history.edits, task.history.context.tobytes()))).encode())
        key.update(bytes([self.setup.include_tests]) + source)
        if stored := self.cache.get(key.hexdigest()):
            return _restored(stored)
        scored = self._score(task, source)
        if self.cache.path:
            self.cache.put(key.hexdigest(), orjson.dumps(scored, default=tuple))
        return scored

    def _score(self, task: Task, source: bytes) -> ScoredFile:
        language = language_in(task.path, source)
        analysis = analyse(source, language, keeps_inline_tests(task.path, self.setup.include_tests))
        if task.history and (timeline := self.setup.timeline):
            touches = trace(source, analysis.outline.lines.is_code, task.history.edits, self.versions, language)
            past = past_of(analysis.graph, touches, timeline, task.history.context)
            fixes = np.bincount(touches.line[timeline.is_fix[touches.change]] + 1)
            fixed_lines = list(zip(fixes.nonzero()[0].tolist(), fixes[fixes > 0].tolist(), strict=True))
        else:
            past, fixed_lines = unknown_past(analysis.graph), []
        units = score_units(task.path, analysis, past, self.model)
        return ScoredFile(language.name, language.parser, analysis.outline.syntax.has_error, units, fixed_lines)


def _restored(stored: bytes) -> ScoredFile:
    scored = ScoredFile(*orjson.loads(stored))
    return scored._replace(units=list(map(Unit._make, scored.units)))
