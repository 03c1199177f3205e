"""Extract the code features and history features that the HAG-SDP network reads, for a file at any revision.

Scans, backtests and training all use `FeatureExtractor`, so features are computed the same way in all three.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from codedefect.base.cache import Cache
from codedefect.history.features import HistoryFeatures, features_without_history, history_features
from codedefect.history.index import Timeline
from codedefect.history.trace import FileVersions, LineHistory, trace_lines
from codedefect.records.scan import Skipped
from codedefect.risk.code_features import CodeFeatures, code_features
from codedefect.risk.inputs import Inputs, network_inputs
from codedefect.source.file import FileEntry, SourceFile
from codedefect.workers.batches import analyse_with_cache
from codedefect.workers.worker import Task, try_file
from codedefect.workspace.reader import FileReader


class FileFeatures(NamedTuple):
    """A file with all that was extracted from its text and its history."""

    source: SourceFile
    code: CodeFeatures
    line_history: LineHistory | None  # None without history
    history: HistoryFeatures

    @property
    def inputs(self) -> Inputs:
        return network_inputs(self.code.graph, self.history)


class FeatureExtractor:
    """Computes the features of files, and caches their code features and diffs."""

    def __init__(self, reader: FileReader, cache: Cache, replace_refs: str = "", diffs_in_memory: int = 0) -> None:
        """Set up the extractor.

        `replace_refs` lists the repository's `git replace` refs. It is part of the cache key for diffs, because those
        refs alter the content that a blob id stands for.
        """
        self.reader = reader
        self.cache = cache
        self.versions = FileVersions(reader.blobs, diffs_in_memory)
        self._replace_refs = replace_refs

    def read(self, entry: FileEntry) -> SourceFile | Skipped:
        return try_file(entry.path, self.reader.source, entry)

    def extract(
        self, tasks: Sequence[Task], sources: Sequence[SourceFile | Skipped], timeline: Timeline | None
    ) -> list[FileFeatures | Skipped]:
        """Return the features of each task's file, or the reason why it was skipped.

        `sources` are the tasks' files, and `timeline` is the table of changes that the tasks' edits refer to.
        """
        files = zip(tasks, sources, self.code_features(sources), strict=True)
        return [try_file(task.path, self._with_history, task, source, code, timeline) for task, source, code in files]

    def code_features(self, sources: Sequence[SourceFile | Skipped]) -> list[CodeFeatures | Skipped]:
        """Return the features that depend only on each file's text. They are cached by content."""
        return analyse_with_cache(sources, code_features, CodeFeatures, self.cache)

    def cached_diffs(self, path: str) -> AbstractContextManager[None]:
        """Return a context in which `versions` loads and saves the diffs of one file."""
        return self.versions.cached_in(self.cache, f"diffs {self.reader.root} {self._replace_refs} {path}")

    def _with_history(
        self, task: Task, source: SourceFile, code: CodeFeatures, timeline: Timeline | None
    ) -> FileFeatures:
        graph = code.graph
        if not (task.history and timeline):
            return FileFeatures(source, code, None, features_without_history(graph))
        with self.cached_diffs(task.path):
            is_code, edits = graph.line_owner >= 0, task.history.edits
            lines = trace_lines(source.text, is_code, edits, timeline.is_fix, self.versions, source.language)
        return FileFeatures(source, code, lines, history_features(graph, lines, timeline, task.history.context))
