"""Read files of repositories that are labelled by purpose, as examples for HDHGN."""

import csv
import random
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from codedefect.base.errors import RunError, Unscannable
from codedefect.base.git import tree_blobs
from codedefect.base.text import to_utf8
from codedefect.classify.front_end import read_tree
from codedefect.classify.hypergraph import hypergraph, text_hash
from codedefect.classify.word_tree import word_tree
from codedefect.source.file import entry_for
from codedefect.source.graph.tokens import SUBWORD
from codedefect.source.kinds import TESTS
from codedefect.workspace.reader import FileReader
from codedefect.workspace.revisions import commit_kinds

from ..corpus import Repository, clone_of, resolve_head
from .examples import Example

CLASSES = [
    *("parsing", "serialization", "network", "storage", "concurrency", "security", "cli", "config", "telemetry"),
    *("files", "math", "ui", "errors", "test", ""),
]
"""The last is for code that has none of the purposes."""
_NONE = "none"  # its name in a file of labels
TESTS_PER_REPOSITORY = 10
"""Labels are for product code, so each training repository also gives so many of its tests."""


MAX_WORDS = 300


class Labelled(NamedTuple):
    examples: list[Example]
    spellings: dict[int, str]  # the words in them, by hash


def read_labels(files: Iterable[Path], repositories: Iterable[Repository]) -> dict[Repository, dict[str, int]]:
    """Return the index of each labelled file's class, by repository and path. Other repositories' rows are unused."""
    labels: dict[str, dict[str, int]] = {}
    for file in files:
        rows = csv.reader(to_utf8(file.read_bytes()).decode().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
        for line, row in enumerate(rows, 1):
            if line == 1 or not row:
                continue
            if len(row) != 3 or row[2] not in (*CLASSES[:-1], _NONE):
                raise RunError(f"{file}:{line} needs a repository, a path and a built-in class or none, parted by tabs")
            labels.setdefault(row[0], {})[row[1]] = CLASSES.index("" if row[2] == _NONE else row[2])
    return {repository: labels[repository.name] for repository in repositories if repository.name in labels}


def read_repository(repository: Repository, labels: Mapping[str, int], clones: Path) -> Labelled:
    """Return an example for each labelled file that can be parsed, and in the training split for a few tests."""
    clone, examples, words = clone_of(repository, clones), [], set()
    blobs = tree_blobs(clone, resolve_head(repository, clone))
    if missing := sorted(labels.keys() - blobs.keys()):
        raise RunError(f"{repository.title} has no file {missing[0]}, which has a label")
    if repository.split == "train":
        kinds = commit_kinds(clone, blobs)
        parsed = (path for path in sorted(blobs) if (entry := entry_for(path)) and entry.language.grammar)
        tests = [path for path in parsed if kinds.of(path) and kinds.of(path) <= TESTS]
        drawn = random.Random(repository.title).sample(tests, min(len(tests), TESTS_PER_REPOSITORY))
        labels = dict.fromkeys(drawn, CLASSES.index("test")) | dict(labels)
    with closing(FileReader(clone)) as reader:
        for path, label in labels.items():
            with suppress(Unscannable):
                if (entry := entry_for(path, blobs[path])) and (source := reader.source(entry)).language.grammar:
                    syntax, tree, _ = word_tree(read_tree(source.text, source.language), path, MAX_WORDS)
                    examples.append(Example(hypergraph(tree), label, repository.title))
                    words.update(SUBWORD.findall(path.encode(errors="replace") + b" " + syntax.source))
    return Labelled(examples, {text_hash(word): word.decode(errors="replace") for word in map(bytes.lower, words)})
