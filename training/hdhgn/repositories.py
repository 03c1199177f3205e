"""Examples of purposes from repositories, with weak labels."""

import random
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from codedefect.classes.front_end import Source, read, subword_codes
from codedefect.classes.hypergraph import Tree, capped, subtree
from codedefect.errors import Unscannable
from codedefect.files.kinds import TESTS
from codedefect.files.revision import commit_kinds
from codedefect.git import Blobs, tree_blobs
from codedefect.languages import Role, language_in, language_of
from codedefect.worker import Task, decoded

from ..corpus import Repository, clone_of, resolve_head
from .examples import Example
from .weak_labels import OTHER, purposes, weak_label

CLASSES = [*purposes(), OTHER]
HIDDEN_IN_TRAINING = 0.5
"""The share of training files shown without the words that gave their label. Validation and test never show them."""
_MOST_FILES, _MOST_TESTS = 600, 8
_MOST_OF_A_CLASS = 100
"""So that no one repository says what a class is."""


def read_repository(repository: Repository, clones: Path, most_nodes: int) -> list[Example]:
    chance = random.Random(repository.title)
    examples = []
    counts: Counter[str] = Counter()
    for path, is_test, source in _sample(repository, clone_of(repository, clones), chance):
        syntax = source.syntax
        at = np.flatnonzero(syntax.having(Role.IMPORT))
        imports = b"\n".join(syntax.source[syntax.start[each] : syntax.end[each]] for each in at).split(b"\n")
        label = weak_label(repository.title, path, imports, is_test)
        if label and source.tree.is_identifier.any() and counts[label.purpose] < _MOST_OF_A_CLASS:
            counts[label.purpose] += 1
            is_hidden = repository.split != "train" or chance.random() < HIDDEN_IN_TRAINING
            tree = without(source.tree, label.giveaways) if is_hidden else source.tree
            examples.append(Example(capped(tree, most_nodes), CLASSES.index(label.purpose), repository.title))
    return examples


def without(tree: Tree, words: set[bytes]) -> Tree:
    """Their nodes go altogether, since a gap would give the label away too. They are leaves."""
    codes = [code for word in words for code in subword_codes(b"%s %ss" % (word, word))]
    return subtree(tree, np.flatnonzero(~(tree.is_identifier & np.isin(tree.value, codes))))


def _sample(repository: Repository, clone: Path, chance: random.Random) -> Iterator[tuple[str, bool, Source]]:
    tree = tree_blobs(clone, resolve_head(repository, clone))
    paths = [path for path in chance.sample(sorted(tree), len(tree)) if (known := language_of(path)) and known.grammar]
    kinds = commit_kinds(clone, tree)
    products = list(filter(kinds.is_product, paths))
    tests = [path for path in paths if kinds.of(path) and kinds.of(path) <= TESTS]
    with closing(Blobs(clone)) as blobs:
        for path in products[:_MOST_FILES] + tests[:_MOST_TESTS]:
            try:
                source = decoded(Task(path, tree[path], wanted=frozenset()), blobs.read(tree[path]) or b"")
            except Unscannable:
                continue
            yield path, path in tests, read(source, language_in(path, source))
