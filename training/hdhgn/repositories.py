"""Sample source files from repositories, and weakly label them by purpose as training examples for HDHGN."""

import random
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from codedefect.base.errors import Unscannable
from codedefect.base.git import tree_blobs
from codedefect.classify.front_end import ParsedTree, read_tree, subword_hashes
from codedefect.classify.hypergraph import Tree, capped_hypergraph, subtree
from codedefect.source.file import entry_for
from codedefect.source.kinds import TESTS
from codedefect.source.languages import Role
from codedefect.workspace.reader import FileReader
from codedefect.workspace.revisions import commit_kinds

from ..corpus import Repository, clone_of, resolve_head
from .examples import Example
from .weak_labels import OTHER, purposes, weak_label

CLASSES = [*purposes(), OTHER]
HIDDEN_IN_TRAINING = 0.5
"""The fraction of training files stripped of the words behind their label. All validation and test files are."""
_MAX_FILES, _MAX_TESTS = 600, 8
_MAX_PER_CLASS = 100
"""The most examples of one class from one repository, so that no single repository defines a class."""


def read_repository(repository: Repository, clones: Path, most_nodes: int) -> list[Example]:
    """Return weakly labelled examples from a random sample of the repository's files."""
    rng = random.Random(repository.title)
    examples = []
    counts: Counter[str] = Counter()
    for path, is_test, source in _sample(repository, clone_of(repository, clones), rng):
        syntax = source.syntax
        import_nodes = np.flatnonzero(syntax.has_role(Role.IMPORT))
        imports = b"\n".join(syntax.source[syntax.start[each] : syntax.end[each]] for each in import_nodes).split(b"\n")
        label = weak_label(repository.title, path, imports, is_test)
        if label and source.tree.is_identifier.any() and counts[label.purpose] < _MAX_PER_CLASS:
            counts[label.purpose] += 1
            is_hidden = repository.split != "train" or rng.random() < HIDDEN_IN_TRAINING
            tree = without(source.tree, label.leaking_words) if is_hidden else source.tree
            examples.append(
                Example(capped_hypergraph(tree, most_nodes), CLASSES.index(label.purpose), repository.title)
            )
    return examples


def without(tree: Tree, words: set[bytes]) -> Tree:
    """Return `tree` without the identifier leaves that match `words` or their plurals.

    The nodes are removed rather than masked, because a placeholder would leak the label too.
    """
    codes = [code for word in words for code in subword_hashes(b"%s %ss" % (word, word))]
    return subtree(tree, np.flatnonzero(~(tree.is_identifier & np.isin(tree.value, codes))))


def _sample(repository: Repository, clone: Path, rng: random.Random) -> Iterator[tuple[str, bool, ParsedTree]]:
    """Yield (path, whether it is a test, parsed tree) for a random sample of the product files and the test files."""
    tree = tree_blobs(clone, resolve_head(repository, clone))
    shuffled = (entry_for(path, tree[path], allowed_kinds=frozenset()) for path in rng.sample(sorted(tree), len(tree)))
    entries = [entry for entry in shuffled if entry and entry.language.grammar]
    kinds = commit_kinds(clone, tree)
    products = [entry for entry in entries if not kinds.of(entry.path)]
    tests = [entry for entry in entries if kinds.of(entry.path) and kinds.of(entry.path) <= TESTS]
    with closing(FileReader(clone)) as reader:
        for entry in products[:_MAX_FILES] + tests[:_MAX_TESTS]:
            try:
                source = reader.source(entry)
            except Unscannable:
                continue
            yield entry.path, bool(kinds.of(entry.path)), read_tree(source.text, source.language)
