"""Summarise a file as a shallow tree of its words, with those of its path and imports, for the built-in classes.

A file's purpose lies in its words far more than in the shape of its code. So all syntax nodes of one kind are merged,
and hang from the root. Each word keeps its field and the kind of its parent.
"""

import numpy as np

from codedefect.base.arrays import Ints
from codedefect.classify.front_end import ParsedTree
from codedefect.classify.hypergraph import Tree, text_hash
from codedefect.source.graph.tokens import SUBWORD
from codedefect.source.languages import Role
from codedefect.source.syntax import Syntax

_FOLDERS = 3  # the innermost ones


def word_tree(parsed: ParsedTree, path: str, most_words: int) -> ParsedTree:
    """Return a tree with up to `most_words` words of the code, followed by the words of the path and imports."""
    syntax, tree, at = parsed
    code = _sampled_words(tree, most_words)
    context = np.array(_context(path, syntax), np.int64).reshape(-1, 2)
    kinds, holder = np.unique(np.append(tree.value[tree.parent[code]], context[:, 0]), return_inverse=True)
    inner = np.zeros(1 + len(kinds), np.intp)  # the root and the kinds
    summary = Tree(
        parent=np.append(inner, holder + 1),
        field=np.concatenate([inner, tree.field[code], context[:, 0]]),
        value=np.concatenate([[0], kinds, tree.value[code], context[:, 1]]),
        is_identifier=np.arange(len(inner) + len(holder)) >= len(inner),
    )
    return ParsedTree(syntax, summary, np.concatenate([inner, at[code], np.zeros(len(context), np.intp)]))


def _sampled_words(tree: Tree, most_words: int) -> Ints:
    """Return the nodes of the 1st, 2nd, 4th, 8th and so on of each word's occurrences, commonest words first."""
    words = np.flatnonzero(tree.is_identifier)
    words = words[np.argsort(tree.value[words], kind="stable")]
    _, first, counts = np.unique(tree.value[words], return_index=True, return_counts=True)
    occurrence = np.arange(1, len(words) + 1) - first.repeat(counts)
    is_taken = np.bitwise_count(occurrence) == 1
    return words[is_taken][np.lexsort((words[is_taken], -counts.repeat(counts)[is_taken]))[:most_words]]


def _context(path: str, syntax: Syntax) -> list[tuple[int, int]]:
    """Return the words of the path and imports, each with its place. A word that says more is repeated."""
    *folders, name = path.encode(errors="replace").split(b"/")
    imports = np.flatnonzero(syntax.has_role(Role.IMPORT))
    spans = zip(syntax.start[imports].tolist(), syntax.end[imports].tolist(), strict=True)
    places = (  # the place, its text, its most words, and how often each stands
        (b"<file name>", name.rsplit(b".", 1)[0], 8, 4),
        (b"<folders>", b" ".join(folders[::-1][:_FOLDERS]), 10, 2),
        (b"<imports>", b" ".join(syntax.source[start:end] for start, end in spans), 40, 1),
    )
    return [
        (text_hash(place), text_hash(word))
        for place, text, most, repeats in places
        for word in list(dict.fromkeys(map(bytes.lower, SUBWORD.findall(text))))[:most] * repeats
    ]
