"""Load the weights of HDHGN, the network that classifies source files, and run it on one file."""

import hashlib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from codedefect.base.arrays import Floats, Ints, distinct
from codedefect.base.networks import GRAMMARS, HDHGN, NetworkFiles, open_weights
from codedefect.classify.front_end import pruned, read_tree
from codedefect.classify.hypergraph import Hypergraph, hypergraph
from codedefect.classify.vocabulary import Vocabulary
from codedefect.classify.word_tree import word_tree
from codedefect.records.scan import Classification
from codedefect.source.grammar import grammar_versions
from codedefect.source.languages import Language, Role
from codedefect.source.syntax import Syntax

HYPERGRAPH_VERSION = 1
"""Increase this when a change to the code makes the same source give a different hypergraph."""
MAX_IDENTIFIERS = 5


def input_versions() -> dict[str, Any]:
    """Return the hypergraph and grammar versions that a set of weights must have been trained with to be usable."""
    return {"hypergraph_version": HYPERGRAPH_VERSION, GRAMMARS: grammar_versions()}


@dataclass(frozen=True)
class Naming:
    """The class names, and the thresholds that decide whether a file gets a class at all."""

    # The repr goes into the model checksum that users see. Renaming the class or changing its fields alters it.
    classes: list[str]  # "" is the class of all other code
    threshold: float = 0  # the lowest probability at which a class is reported
    least_words: int = 1  # a file with fewer distinct sub-words gets no class
    is_by_purpose: bool = False  # whether these are the built-in classes, which are read from a `word_tree`

    def has_enough_words(self, graph: Hypergraph) -> bool:
        return len(distinct(graph.value[graph.is_identifier])) >= self.least_words

    def best(self, chances: Floats) -> tuple[str | None, float]:
        """Return the most probable class other than "" (None if it is below the threshold), and its probability."""
        named = np.where(list(map(bool, self.classes)), chances, 0)
        chance = float(named.max())
        return self.classes[named.argmax()] if chance >= self.threshold else None, chance


@dataclass(frozen=True)
class Model:
    """The classifier's network, with its vocabulary and class names."""

    checksum: str
    naming: Naming
    most_nodes: int
    vocabulary: Vocabulary
    stored: NetworkFiles

    @cached_property
    def session(self) -> Any:
        """Return the inference session. It is created on first use, since a fully cached scan does not need it."""
        return self.stored.session()

    def classify(self, source: bytes, language: Language, path: str) -> Classification:
        """Return the file's class, the confidence, and the identifiers that the network paid most attention to."""
        parsed = read_tree(source, language)
        most = self.most_nodes
        syntax, tree, at = word_tree(parsed, path, most) if self.naming.is_by_purpose else pruned(parsed, most)
        if not self.naming.has_enough_words(graph := hypergraph(tree)):
            return Classification(language.name, None, 0, [])
        inputs = self.vocabulary.inputs(graph)
        probabilities, attention = self.session.run(None, inputs)
        label, confidence = self.naming.best(probabilities)
        is_known = inputs["value"] > len(self.vocabulary.kinds)  # identifiers that are in the vocabulary
        by_attention = at[is_known][np.argsort(-attention[is_known], kind="stable")]
        return Classification(language.name, label, round(confidence, 3), _identifiers(syntax, by_attention))


def _identifiers(syntax: Syntax, leaves: Ints) -> list[str]:
    """Return the first few distinct names among `leaves`. Literals are left out, since they might be secrets."""
    found: dict[str, None] = {}
    for leaf in leaves:
        if syntax.roles[leaf] & Role.NAME_TOKEN:
            found[syntax.source[syntax.start[leaf] : syntax.end[leaf]].decode(errors="replace")] = None
            if len(found) == MAX_IDENTIFIERS:
                break
    return list(found)


@cache
def load_model(weights: Path | None = None) -> Model:
    """Load the model from `weights`, or the bundled one by default. Each is loaded once per process."""
    with open_weights(HDHGN, weights, input_versions()) as stored:
        manifest = stored.manifest
        limits = float(manifest["threshold"]), int(manifest["least_words"])
        naming = Naming(list(map(str, manifest["classes"])), *limits, bool(manifest.get("is_by_purpose")))
        vocabulary = Vocabulary(*(np.array(manifest["vocabulary"][name], np.int64) for name in Vocabulary._fields))
        checksum = hashlib.sha256(f"{manifest['sha256']}{naming}{manifest['most_nodes']}".encode()).hexdigest()[:16]
        return Model(checksum, naming, int(manifest["most_nodes"]), vocabulary, stored)
