"""List the source files to scan, and those left out with the reason."""

import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from codedefect.files.kinds import GENERATED, TEST, VENDORED, kind_of
from codedefect.files.project import Project
from codedefect.files.text import to_utf8
from codedefect.git import fields, git
from codedefect.languages import UNSUPPORTED_SUFFIXES, language_of, suffix_of

UNSUPPORTED = "unsupported language"
_ATTRIBUTES = {"linguist-generated": GENERATED, "linguist-vendored": VENDORED}


@dataclass
class Found:
    paths: list[str] = field(default_factory=list)
    named: set[str] = field(default_factory=set)  # those that were given on the command line
    skipped: dict[str, str] = field(default_factory=dict)  # path -> reason


def find_files(project: Project, include_tests: bool, excluded: Callable[[str], bool]) -> Found:
    found = Found(named={target for target in project.targets if not (project.root / target).is_dir()})
    listed: set[str] = set()
    if folders := [target for target in project.targets if target not in found.named]:
        listed.update((_walk if project.no_git else _ask_git)(project, folders, found.skipped))
    sources = [path for path in listed - found.named if language_of(path) or suffix_of(path) in UNSUPPORTED_SUFFIXES]
    marked = {} if project.no_git else _marked(project, sources)
    for path in sorted([*sources, *found.named]):
        kind = None if path in found.named else "excluded" if excluded(path) else marked.get(path) or kind_of(path)
        if kind and not (kind == TEST and include_tests):
            found.skipped[path] = kind
        elif not language_of(path):
            found.skipped[path] = UNSUPPORTED
        elif obstacle := _obstacle(project, path):
            found.skipped[path] = obstacle
        else:
            found.paths.append(path)
    return found


def _obstacle(project: Project, path: str) -> str | None:
    try:
        mode = (project.root / path).lstat().st_mode
    except FileNotFoundError:
        return "not in the work tree"
    except OSError as error:
        return f"unreadable ({error.strerror})"
    return None if stat.S_ISREG(mode) else "symbolic link" if stat.S_ISLNK(mode) else "not a regular file"


def _ask_git(project: Project, folders: list[str], skipped: dict[str, str]) -> Iterator[str]:
    def ls_files(*options: str) -> list[str]:
        return fields(git(project.root, "ls-files", "-z", *options, "--", *(f":(literal){path}" for path in folders)))

    for entry in ls_files("--stage"):
        path = entry.partition("\t")[2]
        if entry.startswith("160000"):
            skipped[path] = "submodule"
        else:
            yield path
    for path in ls_files("--others", "--exclude-standard"):
        if path.endswith("/"):
            skipped[path[:-1]] = "nested repository"
        else:
            yield path


def _marked(project: Project, paths: list[str]) -> dict[str, str]:
    """What `.gitattributes` marks for GitHub's language statistics."""
    question = b"".join(os.fsencode(path) + b"\0" for path in paths)
    answer = fields(git(project.root, "check-attr", "-z", "--stdin", *_ATTRIBUTES, stdin=question))
    rows = zip(answer[0::3], answer[1::3], answer[2::3], strict=True)
    return {path: _ATTRIBUTES[name] for path, name, value in rows if value in ("set", "true")}


def _walk(project: Project, folders: list[str], skipped: dict[str, str]) -> Iterator[str]:
    """Without git, `.gitignore` files are read here."""
    from pathspec import GitIgnoreSpec

    def within(path: str, folder: str) -> bool:
        return folder == "." or f"{path}/".startswith(f"{folder}/")

    pending: list[tuple[str, list[tuple[str, GitIgnoreSpec]]]] = [("", [])]
    while pending:
        prefix, ignores = pending.pop()
        try:
            entries = list(os.scandir(project.root / prefix))
            if any(entry.name == ".gitignore" and entry.is_file(follow_symlinks=False) for entry in entries):
                text = to_utf8((project.root / prefix / ".gitignore").read_bytes()).decode()
                ignores = [(prefix, GitIgnoreSpec.from_lines(text.split("\n"))), *ignores]
        except (OSError, ValueError) as error:
            skipped[prefix.rstrip("/") or "."] = f"unreadable ({getattr(error, 'strerror', error)})"
            continue
        for entry in entries:
            path, is_folder = prefix + entry.name, entry.is_dir(follow_symlinks=False)
            if entry.name == ".git" or not any(within(path, folder) or within(folder, path) for folder in folders):
                continue
            verdicts = (spec.check_file(path[len(base) :] + "/" * is_folder).include for base, spec in ignores)
            if next((verdict for verdict in verdicts if verdict is not None), False):
                continue
            if is_folder:
                pending.append((f"{path}/", ignores))
            else:
                yield path
