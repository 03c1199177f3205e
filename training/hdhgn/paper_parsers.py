"""Parse programs into trees with the parsers that the HDHGN paper uses: Python's `ast` module, and javalang."""

import ast
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import javalang
import numpy as np

from codedefect.classify.hypergraph import Tree, text_hash


def python_tree(source: bytes) -> Tree | None:
    """Return the syntax tree of a Python program, or None if it does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return _tree(ast.parse(source), ast.AST, _python_fields)
    except SyntaxError, ValueError, RecursionError:
        return None


def java_tree(source: bytes) -> Tree | None:
    """Return the syntax tree of a Java program, or None if it does not parse."""
    try:
        root = javalang.parse.parse(source.decode())
    except javalang.parser.JavaParserBaseException, javalang.tokenizer.LexerError, RecursionError:
        return None
    return _tree(root, javalang.ast.Node, _java_fields)


def _python_fields(node: ast.AST) -> Iterable[tuple[str, Any]]:
    """Return a node's fields except `ctx`. It only marks a read or a write, which the node's place already shows."""
    return ((name, value) for name, value in ast.iter_fields(node) if name != "ctx")


def _java_fields(node: Any) -> Iterable[tuple[str, Any]]:
    return ((name, getattr(node, name)) for name in node.attrs if name != "documentation")


def _tree(root: Any, node_class: type, fields_of: Callable[[Any], Iterable[tuple[str, Any]]]) -> Tree:
    """Flatten a parser's tree in pre-order. Any field value that is not a `node_class` becomes an identifier leaf."""
    rows: list[tuple[int, int, int, bool]] = []  # parent, field hash, value hash, whether it is an identifier
    stack: list[tuple[int, str, Any]] = [(0, "", root)]
    while stack:
        parent, field, item = stack.pop()
        if isinstance(item, list | set):
            stack += [(parent, field, each) for each in reversed(sorted(item) if isinstance(item, set) else item)]
        elif item is not None and item != "":
            is_node = isinstance(item, node_class)
            if is_node:
                stack += reversed([(len(rows), name, value) for name, value in fields_of(item)])
            text = type(item).__name__ if is_node else str(item)
            rows.append((parent, text_hash(field.encode()), text_hash(text.encode(errors="replace")), not is_node))
    parents, fields, values, is_identifier = np.array(rows, np.int64).T
    return Tree(parents, fields, values, is_identifier.astype(bool))
