"""The worker that scores files: it extracts their features, runs the network and caches the results.

A file's score never depends on which other files are being scanned.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Ints, distinct
from codedefect.history.index import Timeline
from codedefect.history.trace import LineHistory
from codedefect.records.copies import NOT_INDEXED, Hunk
from codedefect.records.rules import FORGOTTEN_RENAMES, UNFIXED_COPIES
from codedefect.records.scan import ScoredFile, Skipped
from codedefect.records.unit_table import LINE_COLUMNS, UnitTable
from codedefect.risk.features import FeatureExtractor, FileFeatures
from codedefect.risk.model import Prediction, load_model
from codedefect.risk.score_cache import ScoreCache
from codedefect.risk.scores import blocks_of_lines, score_units
from codedefect.source.file import SourceFile, source_file
from codedefect.source.graph import Graph
from codedefect.source.lexer import index_text, set_owners
from codedefect.workers.worker import Task, Worker, try_file


@dataclass(frozen=True)
class ScorerSettings:
    """Everything that a worker process needs to construct its `Scorer`."""

    root: Path
    weights: Path | None
    cache: Path | None
    timeline: Timeline | None  # None without history
    replace_refs: str
    copy_metrics: frozenset[str]  # the searches for copies that will use the results


class Inference(NamedTuple):
    """The network's input and output for one file."""

    features: FileFeatures
    prediction: Prediction


class Scorer(Worker[ScoredFile]):
    """A worker that turns each task into a `ScoredFile`."""

    def __init__(self, settings: ScorerSettings) -> None:
        super().__init__(settings.root, settings.cache)
        self.timeline, self.copy_metrics = settings.timeline, settings.copy_metrics
        self.model = load_model(settings.weights)
        self.extractor = FeatureExtractor(self.reader, self.cache, settings.replace_refs)
        other_inputs = f"{self.model.checksum} {settings.replace_refs}"
        self.scores = ScoreCache(self.cache, self.root, self.timeline, other_inputs, sorted(self.copy_metrics))

    def cached(self, tasks: Sequence[Task]) -> list[ScoredFile | Skipped | None]:
        return self.scores.get(tasks, self._raw)

    def results(self, tasks: Sequence[Task]) -> list[ScoredFile | Skipped]:
        contents, misses = list(map(self._raw, tasks)), self.reader.blobs.misses
        sources = [try_file(task.path, source_file, task.entry, raw) for task, raw in zip(tasks, contents, strict=True)]
        inferred = zip(tasks, self.infer(tasks, sources), strict=True)
        outcomes = [try_file(task.path, self.scored_file, task, inference) for task, inference in inferred]
        if self.reader.blobs.misses == misses:  # cache nothing if a blob was missing: it may be fetched later
            for task, raw, outcome in zip(tasks, contents, outcomes, strict=True):
                self.scores.put(task, raw, outcome)
        return outcomes

    def infer(self, tasks: Sequence[Task], sources: Sequence[SourceFile | Skipped]) -> list[Inference | Skipped]:
        """Extract each file's features and run the network on them."""
        extracted = zip(tasks, self.extractor.extract(tasks, sources, self.timeline), strict=True)
        return [try_file(task.path, self._predict, features) for task, features in extracted]

    def scored_file(self, task: Task, inference: Inference) -> ScoredFile:
        """Turn the network's output into the records of the file and its functions."""
        source, code, lines, history = inference.features
        rows, blocks = score_units(code, history, inference.prediction, self.model.scales(lines is not None))
        # If the parsed text was derived from the file, map its line numbers back to the file's own.
        for records, columns in (rows, LINE_COLUMNS), (blocks, ("start_line", "end_line")):
            for column in columns if source.line_map is not None else ():
                records[column] = source.original_line_numbers(records[column])
        text = code.text._replace(unread_lines=source.original_ranges(code.text.unread_lines))
        units = UnitTable(task.path, text, rows, blocks, task.history and task.history.head)
        indexed = index_text(source.language, source.text_in_place) if self.copy_metrics else NOT_INDEXED
        if FORGOTTEN_RENAMES in self.copy_metrics:
            set_owners(indexed.lines, task.path, text.names, rows)
        standing = lines.fixes if lines and UNFIXED_COPIES in self.copy_metrics else []
        fixes = [fix._replace(hunks=_in_place(fix.hunks, source)) for fix in standing]
        numbers, block_of = blocks_of_lines(code.graph)
        code_lines = np.array([source.original_line_numbers(numbers), block_of])
        past_fixes = self._past_fixes(source, lines)
        return ScoredFile(units, past_fixes, indexed, fixes, code_lines, *self._edits_and_fixes(code.graph, lines))

    def _past_fixes(self, source: SourceFile, lines: LineHistory | None) -> Ints:
        if not (lines and self.timeline):
            return np.zeros((3, 0), np.intp)
        is_fix = self.timeline.is_fix[lines.change]
        # The history lists the newest change first, so a line's first entry is its latest fix.
        numbers = source.original_line_numbers(lines.line[is_fix] + 1)
        fixed, latest, counts = np.unique(numbers, return_index=True, return_counts=True)
        return np.array([fixed, counts, lines.change[is_fix][latest]])

    def _edits_and_fixes(self, graph: Graph, lines: LineHistory | None) -> tuple[Ints, Ints]:
        """Return `unit_edits` and `unit_fixes`. The file also has the fixes that none of its lines stems from."""
        if not (lines and self.timeline):
            return np.zeros((2, 0), np.intp), np.zeros((2, 0), np.intp)
        units = graph.unit.take(graph.line_owner[lines.line])
        changes = np.concatenate([lines.change, lines.change, np.array(lines.unplaced, np.intp)])
        owners, is_fix = np.append(units, np.zeros(len(changes) - len(units), np.intp)), self.timeline.is_fix[changes]
        return _distinct_pairs(units[units > 0], lines.edit[units > 0]), _distinct_pairs(
            owners[is_fix], changes[is_fix]
        )

    def _raw(self, task: Task) -> bytes | Skipped:
        return try_file(task.path, self.reader.raw, task.entry)

    def _predict(self, features: FileFeatures) -> Inference:
        return Inference(features, self.model.predict(features.inputs))


def _distinct_pairs(first: Ints, second: Ints) -> Ints:
    pairs = distinct(first.astype(np.int64) << 32 | second)
    return np.array([pairs >> 32, pairs & 0xFFFFFFFF])


def _in_place(hunks: list[Hunk], source: SourceFile) -> list[Hunk]:
    """Return the hunks with the line numbers that a user sees in the file."""
    if source.line_map is None:
        return hunks
    ranges = source.original_ranges([(hunk.first_line, hunk.last_line) for hunk in hunks])
    return [Hunk(first, last, hunk.removed) for (first, last), hunk in zip(ranges, hunks, strict=True)]


class InferenceKeeper(Worker[tuple[ScoredFile, Inference]]):
    """A worker that scores files and also returns the network's input and output, which the cache does not hold."""

    def __init__(self, settings: ScorerSettings) -> None:
        self.scorer = Scorer(settings)
        self.root, self.reader, self.cache = self.scorer.root, self.scorer.reader, self.scorer.cache

    def results(self, tasks: Sequence[Task]) -> list[tuple[ScoredFile, Inference] | Skipped]:
        inferred = zip(tasks, self.scorer.infer(tasks, self.sources(tasks)), strict=True)
        return [try_file(task.path, self._with_scores, task, inference) for task, inference in inferred]

    def _with_scores(self, task: Task, inference: Inference) -> tuple[ScoredFile, Inference]:
        return self.scorer.scored_file(task, inference), inference
