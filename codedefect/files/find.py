"""List the source files to scan, and those left out with the reason."""

import os
import stat
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache

from codedefect.config import Config
from codedefect.files.kinds import ALL_KINDS, LIKELY_TEST, TESTS, Kinds
from codedefect.files.project import Project, is_within
from codedefect.files.revision import read_attributes, tree_kinds, work_tree_kinds
from codedefect.files.walk import walk
from codedefect.git import fields, git, outside_sparse_checkout
from codedefect.languages import UNSUPPORTED_SUFFIXES, language_of, suffix_of
from codedefect.languages.table import GENERATED, TEST, VENDORED
from codedefect.worker import Task

EXCLUDED, UNSUPPORTED, ABSENT = "excluded", "unsupported language", "not in the work tree"
_MOST_PATHSPECS = 50


@dataclass
class Found:
    tasks: list[Task] = field(default_factory=list)  # without history
    skipped: dict[str, str] = field(default_factory=dict)  # path -> reason


def find_files(project: Project, config: Config) -> Found:
    listed: list[str] = []
    unlisted: dict[str, str] = {}
    if folders := [target for target in project.targets if target not in project.named_files]:
        listed += (walk if project.no_git else _ask_git)(project, folders, unlisted)
    found = sort_out(project, [*listed, *project.named_files], config)
    found.skipped |= unlisted
    return found


def sort_out(
    project: Project, paths: Iterable[str], config: Config, tree: Mapping[str, str] | None = None, staged: bool = False
) -> Found:
    """The files are those of the work tree, or else of `tree`, which has the blob of each."""
    named = project.named_files
    sources = sorted({path for path in paths if is_source(path) or path in named})
    attributes = {} if project.no_git else read_attributes(project.root, sources, staged)
    kinds = work_tree_kinds(project.root, attributes) if tree is None else tree_kinds(tree, attributes)
    folders = project.targets - {".", *sources}

    def wanted(path: str) -> Kinds:
        """Whoever names a file, or a folder of tests or of vendored code, wants it scanned."""
        if path in named:
            return ALL_KINDS
        asked = (kinds.of_folder(folder, language_of(path)) for folder in folders if is_within(path, folder))
        found = kinds.denied(path).union(*asked)
        return found | TESTS if config.include_tests or found & TESTS else found

    @cache
    def is_link(folder: str) -> bool:
        return bool(folder) and (is_link(folder.rpartition("/")[0]) or (project.root / folder).is_symlink())

    found = Found()
    for path in sources:
        task = Task(path, None if tree is None else tree.get(path), kinds.of(path), wanted(path))
        unwanted = task.kinds - task.wanted - {LIKELY_TEST}
        reason = EXCLUDED if path not in named and config.is_excluded(path) else None
        reason = reason or next((kind for kind in (VENDORED, TEST, GENERATED) if kind in unwanted), None)
        reason = reason or (None if language_of(path) else UNSUPPORTED)
        reason = reason or (None if _is_utf8(path) else "name is not UTF-8")
        if reason := reason or (_obstacle(str(project.root), path, is_link) if tree is None else None):
            found.skipped[path] = reason
        elif tree is None or task.blob:
            found.tasks.append(task)
    return found


def is_source(path: str) -> bool:
    return language_of(path) is not None or suffix_of(path) in UNSUPPORTED_SUFFIXES


def gone_files(project: Project, paths: Iterable[str]) -> set[str]:
    """Those that were deleted. A file that a sparse checkout hides, or that cannot be looked at, is not gone."""
    absent = {path for path in paths if _obstacle(str(project.root), path, lambda folder: False) == ABSENT}
    return absent - outside_sparse_checkout(project.root) if absent and not project.no_git else absent


def _is_utf8(path: str) -> bool:
    return path.encode(errors="ignore").decode() == path


def _obstacle(root: str, path: str, is_link: Callable[[str], bool]) -> str | None:
    """Git still lists a file whose folder has become a link, which could lead anywhere."""
    if is_link(path.rpartition("/")[0]):
        return "symbolic link"
    try:
        mode = os.lstat(f"{root}/{path}").st_mode
    except (FileNotFoundError, NotADirectoryError):
        return ABSENT
    except OSError as error:
        return f"unreadable ({error.strerror})"
    return None if stat.S_ISREG(mode) else "symbolic link" if stat.S_ISLNK(mode) else "not a regular file"


def _ask_git(project: Project, folders: list[str], skipped: dict[str, str]) -> Iterator[str]:
    # Git tries every pathspec on every file, so a hook's long list of them is matched here.
    is_long = len(folders) > _MOST_PATHSPECS
    asked = ["."] if is_long else folders
    tracked = (entry.split("\t", 1) for entry in _ls_files(project, asked, "--stage"))
    for about, path in [*tracked, *(("", path) for path in untracked(project, asked))]:
        if is_long and not project.covers(path):
            continue
        if about.startswith("160000"):
            skipped[path] = "submodule"
        elif path.endswith("/"):
            skipped[path[:-1]] = "nested repository"
        else:
            yield path


def untracked(project: Project, folders: Collection[str]) -> list[str]:
    return _ls_files(project, folders, "--others", "--exclude-standard")


def _ls_files(project: Project, folders: Collection[str], *options: str) -> list[str]:
    return fields(git(project.root, "ls-files", "-z", *options, "--", *(f":(literal){path}" for path in folders)))
