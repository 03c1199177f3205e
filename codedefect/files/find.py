"""List the source files to scan, and those left out with the reason."""

import os
import stat
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

from codedefect.config import Config
from codedefect.files.kinds import GENERATED, TEST, VENDORED, kind_of
from codedefect.files.project import Project, is_within
from codedefect.files.walk import walk
from codedefect.git import fields, git
from codedefect.languages import UNSUPPORTED_SUFFIXES, language_of, suffix_of

EXCLUDED, UNSUPPORTED = "excluded", "unsupported language"
_MOST_PATHSPECS = 50
_ATTRIBUTES = {"linguist-generated": GENERATED, "linguist-vendored": VENDORED}


@dataclass
class Found:
    paths: list[str] = field(default_factory=list)
    wanted: set[str] = field(default_factory=set)  # to be scanned even if their text looks generated
    skipped: dict[str, str] = field(default_factory=dict)  # path -> reason


def find_files(project: Project, config: Config) -> Found:
    listed: list[str] = []
    unlisted: dict[str, str] = {}
    if folders := [target for target in project.targets if target not in project.named_files]:
        listed += (walk if project.no_git else _ask_git)(project, folders, unlisted)
    found = sort_out(project, [*listed, *project.named_files], config)
    found.skipped |= unlisted
    return found


def sort_out(project: Project, paths: Iterable[str], config: Config, in_work_tree: bool = True) -> Found:
    named = project.named_files
    sources = sorted(
        {path for path in paths if language_of(path) or suffix_of(path) in UNSUPPORTED_SUFFIXES or path in named}
    )
    marks = {} if project.no_git else _marks(project, sources)
    found = Found(wanted={*named, *(path for (path, kind), is_so in marks.items() if kind == GENERATED and not is_so)})

    # Whoever names a folder of tests or of vendored code wants it scanned.
    asked_for = {folder: kind for folder in project.targets - {*sources} if (kind := kind_of(f"{folder}/"))}

    def cause_to_leave(path: str) -> str | None:
        if config.is_excluded(path):
            return EXCLUDED
        folder = next((folder for folder in asked_for if is_within(path, folder)), None)
        marked = next((kind for kind in _ATTRIBUTES.values() if marks.get((path, kind))), None)
        kind = marked or kind_of(path.removeprefix(f"{folder}/") if folder else path)
        is_wanted = (folder and kind == asked_for[folder]) or (kind == TEST and config.include_tests)
        return kind if kind and not is_wanted and marks.get((path, kind), True) else None

    @cache
    def is_link(folder: str) -> bool:
        return bool(folder) and (is_link(folder.rpartition("/")[0]) or (project.root / folder).is_symlink())

    for path in sources:
        reason = None if path in named else cause_to_leave(path)
        reason = reason or (None if language_of(path) else UNSUPPORTED)
        reason = reason or (None if _is_utf8(path) else "name is not UTF-8")
        if reason := reason or (_obstacle(str(project.root), path, is_link) if in_work_tree else None):
            found.skipped[path] = reason
        else:
            found.paths.append(path)
    return found


def _is_utf8(path: str) -> bool:
    return path.encode(errors="ignore").decode() == path


def _obstacle(root: str, path: str, is_link: Callable[[str], bool]) -> str | None:
    """Git still lists a file whose folder has become a link, which could lead anywhere."""
    if is_link(path.rpartition("/")[0]):
        return "symbolic link"
    try:
        mode = os.lstat(f"{root}/{path}").st_mode
    except FileNotFoundError:
        return "not in the work tree"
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


def _marks(project: Project, paths: list[str]) -> dict[tuple[str, str], bool]:
    """Whether `.gitattributes` says that a path is, or is not, of a kind."""
    question = b"".join(os.fsencode(path) + b"\0" for path in paths)
    answer = fields(git(project.root, "check-attr", "-z", "--stdin", *_ATTRIBUTES, stdin=question))
    rows = zip(answer[0::3], answer[1::3], answer[2::3], strict=True)
    return {(path, _ATTRIBUTES[name]): value in ("set", "true") for path, name, value in rows if value != "unspecified"}
