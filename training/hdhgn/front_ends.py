"""The paper's front ends: Python's own `ast`, and javalang. Each gives None for a program that it refuses."""

import ast
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import javalang
import numpy as np

from codedefect.classify.hypergraph import Tree, text_hash


def python_tree(source: bytes) -> Tree | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _tree(ast.parse(source), ast.AST, _python_fields)
    except (SyntaxError, ValueError, RecursionError):
        return None


def java_tree(source: bytes) -> Tree | None:
    try:
        root = javalang.parse.parse(source.decode())
    except (javalang.parser.JavaParserBaseException, javalang.tokenizer.LexerError, RecursionError):
        return None
    return _tree(root, javalang.ast.Node, _java_fields)


def _python_fields(node: ast.AST) -> Iterable[tuple[str, Any]]:
    """Without `Load` and `Store`, which are a fifth of all nodes and say nothing that the fields do not."""
    return ((name, value) for name, value in ast.iter_fields(node) if name != "ctx")


def _java_fields(node: Any) -> Iterable[tuple[str, Any]]:
    return ((name, getattr(node, name)) for name in node.attrs if name != "documentation")


def _tree(root: Any, node_class: type, fields_of: Callable[[Any], Iterable[tuple[str, Any]]]) -> Tree:
    """Whatever a field holds that is no node is an identifier."""
    rows: list[tuple[int, int, int, bool]] = []
    waiting: list[tuple[int, str, Any]] = [(0, "", root)]
    while waiting:
        parent, field, item = waiting.pop()
        if isinstance(item, list | set):
            waiting += [(parent, field, each) for each in reversed(sorted(item) if isinstance(item, set) else item)]
        elif item is not None and item != "":
            is_node = isinstance(item, node_class)
            if is_node:
                waiting += reversed([(len(rows), name, value) for name, value in fields_of(item)])
            text = type(item).__name__ if is_node else str(item)
            rows.append((parent, text_hash(field.encode()), text_hash(text.encode(errors="replace")), not is_node))
    parents, fields, values, is_identifier = np.array(rows, np.int64).T
    return Tree(parents, fields, values, is_identifier.astype(bool))
