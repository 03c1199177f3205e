"""Look around in the work tree or in a stored tree, to tell what its files are."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from codedefect.files.kinds import Attributes, FileKinds
from codedefect.git import encoded, fields, git
from codedefect.languages import language_of
from codedefect.languages.table import GENERATED, VENDORED

_ATTRIBUTES = {"linguist-generated": GENERATED, "linguist-vendored": VENDORED}


def work_tree_kinds(root: Path, attributes: Attributes) -> FileKinds:
    def names_in(folder: str) -> list[str]:
        try:
            return os.listdir(root / folder)  # noqa: PTH208
        except OSError:
            return []

    return FileKinds(names_in, attributes)


def tree_kinds(paths: Iterable[str], attributes: Attributes) -> FileKinds:
    """`paths` are all the files of a commit or of the index."""
    children: dict[str, set[str]] = {}
    for path in paths:
        is_new = True
        while path and is_new:
            path, _, name = path.rpartition("/")
            is_new = path not in children
            children.setdefault(path, set()).add(name)
    return FileKinds(lambda folder: children.get(folder, ()), attributes)


def read_attributes(root: Path, paths: Collection[str], staged: bool = False) -> Attributes:
    """Like the config, these come from the checkout, whichever commit the paths are from."""
    question = b"".join(encoded(path) + b"\0" for path in paths)
    answer = fields(git(root, "check-attr", "-z", "--stdin", *["--cached"] * staged, *_ATTRIBUTES, stdin=question))
    found: dict[str, dict[str, bool]] = {}
    for path, name, value in zip(answer[0::3], answer[1::3], answer[2::3], strict=True):
        if value != "unspecified":
            found.setdefault(path, {})[_ATTRIBUTES[name]] = value in ("set", "true")
    return found


def commit_kinds(root: Path, tree: Collection[str]) -> FileKinds:
    return tree_kinds(tree, read_attributes(root, list(filter(language_of, tree))))
