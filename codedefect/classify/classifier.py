"""The worker that classifies files one at a time and caches the results."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import orjson

from codedefect.classify.front_end import leading_bytes
from codedefect.classify.model import load_model
from codedefect.records.scan import Classification, Skipped
from codedefect.source.file import SourceFile
from codedefect.workers.worker import Task, Worker, try_file


class Classifier(Worker[Classification]):
    """A worker that turns each task into a `Classification`. A file whose language has no grammar gets no class."""

    def __init__(self, root: Path, cache: Path | None, weights: Path | None) -> None:
        super().__init__(root, cache)
        self.model = load_model(weights)

    def cached(self, tasks: Sequence[Task]) -> list[Classification | Skipped | None]:
        return [try_file(source.path, self._from_cache, source) for source in self.sources(tasks)]

    def results(self, tasks: Sequence[Task]) -> list[Classification | Skipped]:
        return [try_file(source.path, self._classify, source) for source in self.sources(tasks)]

    def _classify(self, source: SourceFile) -> Classification:
        if not source.language.grammar:
            return Classification(source.language.name, None, 0, [])
        if not (found := self._from_cache(source)):
            found = self.model.classify(source.text, source.language, source.path)
            self.cache.put(self._cache_key(source), orjson.dumps(tuple(found)))
        return found

    def _from_cache(self, source: SourceFile) -> Classification | None:
        stored = self.cache.get(self._cache_key(source))
        return Classification(*orjson.loads(stored)) if stored else None

    def _cache_key(self, source: SourceFile) -> str:
        digest = hashlib.sha256(leading_bytes(source.text)).hexdigest()
        return f"class {self.model.checksum} {source.language.name} {digest} {source.path}"
