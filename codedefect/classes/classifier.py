"""Classify one file at a time, through the cache. The network never sees a path."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import orjson

from codedefect.classes.front_end import head_of
from codedefect.classes.model import load_model
from codedefect.languages import language_in
from codedefect.results import Classification, Skipped
from codedefect.worker import Task, Worker, step


class Classifier(Worker[Classification]):
    def __init__(self, root: Path, cache: Path | None, weights: Path | None) -> None:
        super().__init__(root, cache)
        self.model = load_model(weights)

    def remembered(self, tasks: Sequence[Task]) -> list[Classification | Skipped | None]:
        return step(self._stored, tasks, self.sources(tasks))

    def results(self, tasks: Sequence[Task]) -> list[Classification | Skipped]:
        return step(self._classified, tasks, self.sources(tasks))

    def _classified(self, task: Task, source: bytes) -> Classification:
        language = language_in(task.path, source)
        if not language.grammar:
            return Classification(language.name, None, 0, [])
        if not (found := self._stored(task, source)):
            found = self.model.classify(source, language)
            self.cache.put(self._key(task, source), orjson.dumps(tuple(found)))
        return found

    def _stored(self, task: Task, source: bytes) -> Classification | None:
        stored = self.cache.get(self._key(task, source))
        return Classification(*orjson.loads(stored)) if stored else None

    def _key(self, task: Task, source: bytes) -> str:
        digest = hashlib.sha256(head_of(source)).hexdigest()
        return f"class {self.model.checksum} {language_in(task.path, source).name} {digest}"
