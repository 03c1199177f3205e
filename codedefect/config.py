"""A project's settings: `--config FILE`, or else `.codedefect.toml` or `pyproject.toml` at its root."""

import os
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from codedefect import schema
from codedefect.checks.rule import Rule, built_in_rules, define, tuned
from codedefect.errors import RunError
from codedefect.files.project import Project
from codedefect.levels import LEVELS, Level

BASELINE_FILE = ".codedefect-baseline.json"
_OUR_NAME = "codedefect"
_NAMES = ".codedefect.toml", "pyproject.toml"
Matcher = Callable[[str], bool]

_KEYS = {
    **dict.fromkeys(("include", "exclude", "select", "ignore"), schema.TEXTS),
    "include-tests": schema.FLAG,
    "fix-pattern": schema.TEXT,
    "baseline": schema.TEXT,
    "fail-on": schema.one_of(LEVELS),
    "rules": schema.TABLE,
    "overrides": schema.TABLES,
}
_OVERRIDE_KEYS = {"paths": schema.TEXTS, "ignore": schema.TEXTS, "rules": schema.TABLE}


@dataclass(frozen=True)
class Override:
    matches: Matcher
    ignore: frozenset[str]
    tuning: Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class Config:
    rules: Mapping[str, Rule] = field(default_factory=built_in_rules)  # all that exist, selected or not
    selected: frozenset[str] = field(default_factory=lambda: frozenset(built_in_rules()))
    overrides: tuple[Override, ...] = ()
    include: Matcher | None = None
    excludes: tuple[Matcher, ...] = ()
    include_tests: bool = False
    fix_pattern: str | None = None
    baseline: str = BASELINE_FILE  # from the root
    fail_on: Level | None = None
    path: Path | None = None  # the file that was read
    is_named: bool = False  # by the user, who then knows that no other is read

    def baseline_in(self, root: Path) -> Path:
        return within(root, self.baseline, "--baseline")

    def is_excluded(self, path: str) -> bool:
        return bool(self.include and not self.include(path)) or any(matches(path) for matches in self.excludes)

    def rules_for(self, path: str) -> list[Rule]:
        rules = {rule_id: rule for rule_id, rule in self.rules.items() if rule_id in self.selected}
        for override in self.overrides:
            if override.matches(path):
                rules = {
                    rule_id: replace(rule, **override.tuning.get(rule_id, {}))
                    for rule_id, rule in rules.items()
                    if rule_id not in override.ignore
                }
        return list(rules.values())

    def with_flags(
        self, select: Sequence[str], exclude: Sequence[str], include_tests: bool, fail_on: Level | None
    ) -> "Config":
        return replace(
            self,
            selected=_rule_ids(select, self.rules, "--select") or self.selected,
            excludes=(*self.excludes, _matcher(exclude, "--exclude")) if exclude else self.excludes,
            include_tests=include_tests or self.include_tests,
            fail_on=fail_on or self.fail_on,
        )


def within(root: Path, name: str, option: str) -> Path:
    """A file that the checkout chooses. Through a link or `..` it could be any of the user's."""
    if not Path(os.path.realpath(root / name)).is_relative_to(root):
        raise RunError(f"{root / name} leads out of the project; to use that file, name it with {option}")
    return root / name


def load_config(project: Project, named: Path | None = None) -> Config:
    if named:
        return replace(_config(_settings_in(named), str(named)), path=named, is_named=True)
    root = project.root
    folders = project.targets - project.named_files
    for ignored in _configs_below_root(root, (f"{folder}/" for folder in folders)):
        raise RunError(f"{_unread(ignored)}, or pass it with --config")
    path = next((within(root, name, "--config") for name in _NAMES if (root / name).is_file()), None)
    return replace(_config(_settings_in(path), str(path)), path=path) if path else Config()


def unread_configs(root: Path, scanned: Iterable[str], config: Config) -> list[str]:
    """A notice for each file with settings that seem meant for the scanned files, and that were not used."""
    if config.is_named:
        return []
    beside = [
        name for name in (_NAMES[1], "codedefect.toml") if root / name != config.path and _has_settings(root / name)
    ]
    read = config.path.name if config.path else _NAMES[0]
    notices = [f"the settings in {name} are not used; move them into {read}" for name in beside]
    return notices + list(map(_unread, _configs_below_root(root, scanned)))


def _unread(path: str) -> str:
    return f"the settings in {path} are not used, as only the root's count; move them there, under `overrides`"


def _configs_below_root(root: Path, paths: Iterable[str]) -> list[str]:
    """Those in the folders that hold the paths."""
    folders = {".", ""}
    for path in paths:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    candidates = (f"{folder}/{name}" for folder in sorted(folders - {".", ""}) for name in _NAMES)
    return [path for path in candidates if _has_settings(root / path)]


def _has_settings(path: Path) -> bool:
    try:
        return path.is_file() and (path.name != _NAMES[1] or b"tool.codedefect" in path.read_bytes())
    except OSError:
        return False


def _settings_in(path: Path) -> dict[str, Any]:
    """Settings can stand under `[tool.codedefect]`, and in a file of our own at the top level too."""
    is_shared = path.name == _NAMES[1]

    def parse(text: str) -> dict[str, Any]:
        """Someone else's broken pyproject.toml is no reason to stop, unless it is meant for us."""
        is_for_us = not is_shared or any(map(_is_like_our_name, set(re.findall(r"(?i)\bco[\w-]+", text))))
        return tomllib.loads(text) if is_for_us else {}

    table = schema.load(path, parse)
    tools = table.pop("tool", {})
    tools = tools if schema.TABLE.fits(tools) else {}
    misspelt = [f"tool.{name}" for name in tools if name != _OUR_NAME and _is_like_our_name(name)]
    misspelt += [name for name in table if _is_like_our_name(name)]
    misspelt += [f"tools.{_OUR_NAME}"] * (schema.TABLE.fits(table.get("tools")) and _OUR_NAME in table["tools"])
    if misspelt:
        raise RunError(f"{path}: unknown table `[{misspelt[0]}]`; did you mean `[tool.{_OUR_NAME}]`?")
    is_shared = is_shared or "project" in table or "build-system" in table
    return _merged({} if is_shared else table, tools.get(_OUR_NAME, {}), str(path))  # type: ignore[no-any-return]


def _is_like_our_name(name: str) -> bool:
    return SequenceMatcher(None, name.lower(), _OUR_NAME).ratio() >= 0.87


def _merged(top: Any, nested: Any, where: str, key: str = "") -> Any:
    if schema.TABLE.fits(top) and schema.TABLE.fits(nested):
        both = {name: _merged(top[name], nested[name], where, f"{key}.{name}") for name in top.keys() & nested.keys()}
        return top | nested | both
    if key == ".overrides" and schema.TABLES.fits(top) and schema.TABLES.fits(nested):
        return top + nested
    if key and top != nested:
        raise RunError(
            f"{where}: `{key[1:]}` has one value at the top and another under `[tool.{_OUR_NAME}]`; keep one"
        )
    return nested


def _config(table: Mapping[str, Any], where: str) -> Config:
    schema.check(table, _KEYS, where)
    rules = dict(built_in_rules())
    for rule_id, settings in table.get("rules", {}).items():
        here = f"{where}, rule {rule_id}"
        if schema.TABLE.fits(settings) and "metric" in settings:
            if not re.fullmatch(r"[\w.-]+", rule_id):
                raise RunError(f"{here}: an id holds only letters, digits, dots and dashes")
            rules[rule_id] = define(rule_id, settings, here)
        else:
            schema.require_known(rule_id, rules, "rule", where, " A rule of your own needs a `metric`.")
            rules[rule_id] = tuned(rules[rule_id], settings, here)
    schema.require_pattern(table.get("fix-pattern", ""), f"{where}: `fix-pattern`")
    return Config(
        rules=rules,
        selected=_rule_ids(table.get("select", rules), rules, where) - _rule_ids(table.get("ignore", ()), rules, where),
        overrides=tuple(_override(item, rules, f"{where}, overrides") for item in table.get("overrides", ())),
        include=_matcher(table["include"], where) if table.get("include") else None,
        excludes=(_matcher(table["exclude"], where),) if table.get("exclude") else (),
        include_tests=table.get("include-tests", False),
        fix_pattern=table.get("fix-pattern"),
        baseline=table.get("baseline", BASELINE_FILE),
        fail_on=table.get("fail-on"),
    )


def _override(table: Mapping[str, Any], rules: Mapping[str, Rule], where: str) -> Override:
    schema.check(table, _OVERRIDE_KEYS, where, required=["paths"])
    tuning = table.get("rules", {})
    for rule_id in _rule_ids(tuning, rules, where):
        tuned(rules[rule_id], tuning[rule_id], f"{where}, rule {rule_id}")
    return Override(_matcher(table["paths"], where), _rule_ids(table.get("ignore", ()), rules, where), tuning)


def _rule_ids(ids: Sequence[str], rules: Mapping[str, Rule], where: str) -> frozenset[str]:
    for rule_id in ids:
        schema.require_known(rule_id, rules, "rule", where)
    return frozenset(ids)


def _matcher(globs: Sequence[str], where: str) -> Matcher:
    """Globs read as the lines of a `.gitignore` at the root."""
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(re.sub(r"^\./", "/", glob) for glob in globs).match_file
    except ValueError as error:
        raise RunError(f"{where}: {error}") from error
