"""Describe the revision that files are read from (the work tree, git's index or a commit), and classify its files."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from codedefect.base.errors import MissingVersion
from codedefect.base.git import GitError, encode_input, git, index_blobs, split_fields, tree_blobs
from codedefect.source.kinds import Attributes, FileKinds
from codedefect.source.languages import language_of
from codedefect.source.languages.table import GENERATED, TEST, VENDORED
from codedefect.workspace.project import Project

_ATTRIBUTES = {"linguist-generated": GENERATED, "linguist-vendored": VENDORED}


@dataclass(frozen=True)
class Revision:
    """One version of a project's files: the work tree, the index or a commit."""

    blobs: Mapping[str, str] | None = None  # the blob of each path; None for the work tree
    commit: str = ""  # empty for the work tree and the index, whose history is HEAD's
    is_index: bool = False


WORK_TREE = Revision()


def index_revision(root: Path) -> Revision:
    return Revision(index_blobs(root), is_index=True)


def commit_revision(root: Path, commit: str) -> Revision:
    return Revision(tree_blobs(root, commit), commit)


def settings_revision(root: Path, commit: str, *files: Path) -> Revision:
    """Return a commit's revision with only the given files in it, which is faster than listing them all."""
    return Revision(tree_blobs(root, commit, *(_tracked_name(root, file) for file in files)), commit)


def _tracked_name(root: Path, path: Path) -> str:
    return path.resolve().relative_to(root).as_posix()


def read_setting_file(root: Path, revision: Revision, path: Path) -> bytes | None:
    """Return the content of a config or baseline file in the index or at a commit, or None if it is not there.

    `path` is where the file lies in the work tree. If that is a symbolic link, the file that it leads to is read.
    """
    name = _tracked_name(root, path)
    if not (blob := (revision.blobs or {}).get(name)):
        return None
    try:
        return git(root, "cat-file", "blob", blob)
    except GitError as error:
        raise MissingVersion(name) from error


def file_kinds(project: Project, revision: Revision, paths: Collection[str]) -> FileKinds:
    """Return a `FileKinds`, which recognises the tests, vendored code and generated files of a revision.

    `.gitattributes` is looked up only for `paths`.
    """
    attributes = {} if project.why_no_git else _read_attributes(project.root, paths, revision.is_index)
    if revision.blobs is None:
        return FileKinds(partial(_list_folder, project.root), attributes)
    folders = _folders_of(revision.blobs)
    return FileKinds(lambda folder: folders.get(folder, ()), attributes)


def commit_kinds(root: Path, tree: Mapping[str, str]) -> FileKinds:
    """Return a `FileKinds` that tells a commit's product code from the rest. `tree` maps each path to its blob hash."""
    folders = _folders_of(tree)
    by_name = FileKinds(lambda folder: folders.get(folder, ()), {})
    # No attribute makes product code of a test, and tests are often most of the files.
    candidates = [path for path in tree if TEST not in by_name.of_folder(path.rpartition("/")[0], None)]
    attributes = _read_attributes(root, list(filter(language_of, candidates)), from_index=False)
    return FileKinds(lambda folder: folders.get(folder, ()), attributes) if attributes else by_name


def _list_folder(root: Path, folder: str) -> list[str]:
    try:
        return os.listdir(root / folder)  # noqa: PTH208
    except OSError:
        return []


def _folders_of(paths: Iterable[str]) -> dict[str, set[str]]:
    """Return the names of the files and subfolders in each folder. The root is ""."""
    folders: dict[str, set[str]] = {}
    for path in paths:
        is_new = True
        while path and is_new:
            path, _, name = path.rpartition("/")
            is_new = path not in folders
            folders.setdefault(path, set()).add(name)
    return folders


def _read_attributes(root: Path, paths: Collection[str], from_index: bool) -> Attributes:
    """Return, by path, whether `.gitattributes` marks a file as generated or vendored.

    Attributes are settings, like the config, so they are read from the checkout even for a past commit.
    """
    request = b"".join(encode_input(path) + b"\0" for path in paths)
    fields = split_fields(
        git(root, "check-attr", "-z", "--stdin", *["--cached"] * from_index, *_ATTRIBUTES, stdin=request)
    )
    found: dict[str, dict[str, bool]] = {}
    for path, name, value in zip(fields[0::3], fields[1::3], fields[2::3], strict=True):
        if value != "unspecified":
            found.setdefault(path, {})[_ATTRIBUTES[name]] = value in ("set", "true")
    return found
