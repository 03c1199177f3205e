"""Score files. No score depends on which other files are being scanned."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from codedefect.batches import analysed
from codedefect.history.features import Past, past_of, unknown_past
from codedefect.history.index import Timeline
from codedefect.history.trace import Trace, Versions, trace
from codedefect.languages import language_in, language_of
from codedefect.results import ScoredFile, Skipped
from codedefect.scoring.facts import Facts, facts_of
from codedefect.scoring.inputs import network_inputs
from codedefect.scoring.memory import Memory
from codedefect.scoring.model import Prediction, load_model
from codedefect.scoring.table import UnitTable
from codedefect.scoring.units import score_units
from codedefect.worker import Task, Worker, attempt, decoded, step


@dataclass(frozen=True)
class Setup:
    root: Path
    weights: Path | None
    cache: Path | None
    timeline: Timeline | None
    include_tests: bool
    replacements: str


class Reading(NamedTuple):
    source: bytes
    facts: Facts
    trace: Trace | None
    past: Past
    prediction: Prediction


class Scorer(Worker[ScoredFile]):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup.root, setup.cache)
        self.setup = setup
        self.model = load_model(setup.weights)
        self.versions = Versions(self.blobs)
        self.memory = Memory(
            self.cache, setup.root, setup.timeline, f"{self.model.checksum} {setup.include_tests} {setup.replacements}"
        )

    def remembered(self, tasks: Sequence[Task]) -> list[ScoredFile | Skipped | None]:
        return self.memory.recall(tasks, lambda task: self.contents([task])[0])

    def results(self, tasks: Sequence[Task]) -> list[ScoredFile | Skipped]:
        contents, misses = self.contents(tasks), self.blobs.misses
        outcomes = step(self.scored, tasks, self.readings(tasks, step(decoded, tasks, contents)))
        if self.blobs.misses == misses:  # a blob that is missing today may be there tomorrow
            for task, content, outcome in zip(tasks, contents, outcomes, strict=True):
                self.memory.keep(task, content, outcome)
        return outcomes

    def readings(self, tasks: Sequence[Task], sources: Sequence[bytes | Skipped]) -> list[Reading | Skipped]:
        files = zip(tasks, sources, self._facts(tasks, sources), strict=True)
        return [
            source if isinstance(source, Skipped) else attempt(partial(self._reading, source), task, facts)
            for task, source, facts in files
        ]

    def _facts(self, tasks: Sequence[Task], sources: Sequence[bytes | Skipped]) -> list[Facts | Skipped]:
        keys = [self._key(*pair) for pair in zip(tasks, sources, strict=True)]
        stored = self.cache.get_many(filter(None, keys))
        new = [number for number, key in enumerate(keys) if key not in stored]
        outcomes = analysed([tasks[at] for at in new], [sources[at] for at in new], self.setup.include_tests, facts_of)
        found = dict(zip(new, outcomes, strict=True))
        for number, facts in found.items():
            if keys[number] and isinstance(facts, Facts):
                self.cache.put(keys[number], facts.to_bytes())
        return [found.get(number) or Facts.from_bytes(stored[key]) for number, key in enumerate(keys)]

    def _key(self, task: Task, source: bytes | Skipped) -> str:
        """The weights' checksum stands for the versions of the grammars."""
        if isinstance(source, Skipped) or not self.cache.path:
            return ""
        language, with_tests = language_in(task.path, source), task.keeps_inline_tests(self.setup.include_tests)
        digest = hashlib.sha256(source).hexdigest()
        return f"facts {self.model.checksum} {language.name} {language.parser} {with_tests} {digest}"

    def _reading(self, source: bytes, task: Task, facts: Facts) -> Reading:
        graph, language = facts.graph, language_of(task.path)
        if task.history and language and (timeline := self.setup.timeline):
            with self.versions.kept_in(self.cache, f"diffs {self.root} {self.setup.replacements} {task.path}"):
                touches = trace(source, graph.line_owner >= 0, task.history.edits, self.versions, language)
            past = past_of(graph, touches, timeline, task.history.context)
        else:
            touches, past = None, unknown_past(graph)
        return Reading(source, facts, touches, past, self.model.predict(network_inputs(graph, past)))

    def scored(self, task: Task, reading: Reading) -> ScoredFile:
        _, facts, touches, past, prediction = reading
        fixes = np.zeros(0, np.intp)
        if touches and (timeline := self.setup.timeline):
            fixes = np.bincount(touches.line[timeline.is_fix[touches.change]] + 1)
        rows, blocks = score_units(facts, past, prediction, self.model.scales(touches is not None))
        units = UnitTable(task.path, facts.labels, rows, blocks, task.history and task.history.present)
        return ScoredFile(units, np.array([fixes.nonzero()[0], fixes[fixes > 0]]))
