"""Read a CODEOWNERS file as GitHub or GitLab does, and look up a path's owners."""

import glob
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from codedefect.base import validation
from codedefect.base.errors import RunError
from codedefect.workspace.config import path_within

_PLACES = ".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"
_SECTION = re.compile(r"\^?\[([^\]]+)\](?:\[\d+\])?(?:\s+(.*))?")
_ENTRY = re.compile(r"((?:\\.|\S)+)(.*)")
_OWNER = re.compile(r"@@?[\w./-]+|[^@\s]+@[^@\s]+")


class _Rule(NamedTuple):
    pattern: str  # a regular expression for whole paths
    owners: list[str] | None  # None: GitLab's exclusion


class _Section:
    """Some rules, of which the last one that matches decides."""

    def __init__(self, rules: Sequence[_Rule]) -> None:
        exclusions = [rule for rule in rules if rule.owners is None]  # they hold wherever they stand
        self._rules = [*exclusions, *reversed(rules)]
        self._match = re.compile("|".join(f"({rule.pattern})" for rule in self._rules)).match

    def owners_of(self, path: str) -> list[str]:
        found = self._match(path)
        return self._rules[found.lastindex - 1].owners or [] if found and found.lastindex else []


class CodeOwners:
    def __init__(self, text: str, name: str, is_gitlab: bool) -> None:
        self.notes: list[str] = []  # on the lines that are not valid
        rules: dict[str, list[_Rule]] = {}
        section, defaults = "", list[str]()
        for number, line in _entries(text):
            if is_gitlab and (heading := _SECTION.fullmatch(line)):
                section, defaults = heading[1].lower(), _OWNER.findall(heading[2] or "")
            elif rule := _gitlab_rule(line, defaults) if is_gitlab else _github_rule(line):
                rules.setdefault(section, []).append(rule)
            else:
                self.notes.append(f"{name}:{number} is not valid, so it is skipped, as on GitHub")
        self._sections = list(map(_Section, rules.values()))
        named = [owner for section in rules.values() for rule in section for owner in rule.owners or ()]
        self._spellings = {owner.lower(): owner for owner in reversed(named)}  # an owner's case does not count

    def owners_of(self, path: str) -> list[str]:
        owners = (owner for section in self._sections for owner in section.owners_of(path))
        return list(dict.fromkeys(self._spellings[owner.lower()] for owner in owners))


def owners_file(root: Path) -> str:
    """Return the path of the project's CODEOWNERS, or an empty string."""
    return next((name for name in _PLACES if (root / name).is_file()), "")


def read_owners(root: Path) -> CodeOwners:
    """Read the project's CODEOWNERS. Raises `RunError` if it has none."""
    if not (name := owners_file(root)):
        raise RunError("--group-by owner needs a CODEOWNERS file, at the root or in .github/, docs/ or .gitlab/")
    text = validation.load(path_within(root, name, "a link inside it"), str)
    has_sections = any(_SECTION.fullmatch(line) for _, line in _entries(text))
    is_on_gitlab = has_sections or name.startswith(".gitlab") or (root / ".gitlab-ci.yml").exists()
    return CodeOwners(text, name, is_on_gitlab and not name.startswith(".github"))


def _entries(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and not line.startswith("#"):
            yield number, line


def _split(line: str) -> tuple[str, str]:
    """Return an entry's pattern, without the backslashes before spaces, and the rest."""
    entry = _ENTRY.match(line)
    assert entry
    return re.sub(r"\\([ #])", r"\1", entry[1]), entry[2]


def _github_rule(line: str) -> _Rule | None:
    """Patterns are those of `.gitignore`, less `!`, `[` and `\\#`. One ending in `/*` does not reach subfolders."""
    pattern, rest = _split(line)
    owners = rest.partition("#")[0].split()
    if re.match(r"!|\\#|.*(?<!\\)\[", line.split()[0]) or not all(map(_OWNER.fullmatch, owners)):
        return None
    inner = re.sub(r"\\(.)", lambda escaped: glob.escape(escaped[1]), pattern.strip("/"))
    start = inner if "/" in pattern.rstrip("/") else f"**/{inner}".removesuffix("/")
    is_folder, is_flat = pattern.endswith("/"), pattern.endswith("/*")
    return _Rule(_regex(*[start] * (not is_folder), *[f"{start}/**/*"] * (not is_flat)), owners)


def _gitlab_rule(line: str, defaults: list[str]) -> _Rule:
    """A pattern matches at any depth unless it starts with `/`, and takes in a folder only if it ends with one."""
    pattern, rest = _split(line.removeprefix("!"))
    whole = (pattern[1:] if pattern.startswith("/") else f"**/{pattern}") + "**/*" * pattern.endswith("/")
    owners = _OWNER.findall(rest) if rest.strip() else defaults
    return _Rule(_regex(re.sub(r"(?<=/)\*\*$", "*", whole)), None if line.startswith("!") else owners)


def _regex(*patterns: str) -> str:
    return "|".join(glob.translate(each, recursive=True, include_hidden=True, seps="/") for each in patterns)
