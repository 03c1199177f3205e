"""Load HDHGN's weights, and name the class of one file."""

import hashlib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from codedefect.base.arrays import Floats, Ints, distinct
from codedefect.base.networks import HDHGN, NetworkFiles, open_weights
from codedefect.classify.front_end import read_tree
from codedefect.classify.hypergraph import hypergraph, nodes_to_keep, subtree
from codedefect.classify.vocabulary import Vocabulary
from codedefect.records.scan import Classification
from codedefect.source.languages import Language, Role
from codedefect.source.syntax import Syntax, grammar_versions

HYPERGRAPH_VERSION = 1
"""Raise it when the same source gives another hypergraph."""
MAX_IDENTIFIERS = 5


def input_versions() -> dict[str, Any]:
    """What weights must have been trained with to mean anything here."""
    return {"hypergraph_version": HYPERGRAPH_VERSION, "grammars": grammar_versions()}


@dataclass(frozen=True)
class Naming:
    """From the network's chances to a class, or to none."""

    classes: list[str]  # "" is the class of all other code
    threshold: float = 0
    least_words: int = 1  # different ones; a shorter file gets no class

    def best(self, chances: Floats) -> tuple[str | None, float]:
        named = np.where(list(map(bool, self.classes)), chances, 0)
        chance = float(named.max())
        return self.classes[named.argmax()] if chance >= self.threshold else None, chance


@dataclass(frozen=True)
class Model:
    checksum: str
    naming: Naming
    most_nodes: int
    vocabulary: Vocabulary
    stored: NetworkFiles

    @cached_property
    def session(self) -> Any:
        """A scan that finds its classes in the cache needs none."""
        return self.stored.session()

    def classify(self, source: bytes, language: Language) -> Classification:
        syntax, tree, at = read_tree(source, language)
        if len(distinct(tree.value[tree.is_identifier])) < self.naming.least_words:
            return Classification(language.name, None, 0, [])
        kept = nodes_to_keep(tree, self.most_nodes)
        inputs = self.vocabulary.inputs(hypergraph(subtree(tree, kept)))
        chances, attention = self.session.run(None, inputs)
        label, confidence = self.naming.best(chances)
        is_known = inputs["value"] > len(self.vocabulary.kinds)
        heaviest = at[kept[is_known]][np.argsort(-attention[is_known], kind="stable")]
        return Classification(language.name, label, round(confidence, 3), _identifiers(syntax, heaviest))


def _identifiers(syntax: Syntax, leaves: Ints) -> list[str]:
    """Names only: a literal might be a secret."""
    found: dict[str, None] = {}
    for leaf in leaves:
        if syntax.roles[leaf] & Role.NAME_TOKEN:
            found[syntax.source[syntax.start[leaf] : syntax.end[leaf]].decode(errors="replace")] = None
            if len(found) == MAX_IDENTIFIERS:
                break
    return list(found)


@cache
def load_model(weights: Path | None = None) -> Model:
    with open_weights(HDHGN, weights, input_versions()) as stored:
        manifest = stored.manifest
        naming = Naming(list(map(str, manifest["classes"])), float(manifest["threshold"]), int(manifest["least_words"]))
        vocabulary = Vocabulary(*(np.array(manifest["vocabulary"][name], np.int64) for name in Vocabulary._fields))
        checksum = hashlib.sha256(f"{manifest['sha256']}{naming}{manifest['most_nodes']}".encode()).hexdigest()[:16]
        return Model(checksum, naming, int(manifest["most_nodes"]), vocabulary, stored)
