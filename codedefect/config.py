"""A project's settings: `--config FILE`, or else `.codedefect.toml` or `pyproject.toml` at its root."""

import os
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from codedefect import schema
from codedefect.checks.rule import Rule, built_in_rules, define, tuned
from codedefect.errors import RunError
from codedefect.levels import LEVELS, Level

BASELINE_FILE = ".codedefect-baseline.json"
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


def load_config(root: Path, named: Path | None = None) -> Config:
    names = ".codedefect.toml", "pyproject.toml"
    path = named or next((within(root, name, "--config") for name in names if (root / name).is_file()), None)
    if path is None:
        return Config()
    # Someone else's broken pyproject.toml is no reason to stop, unless it is meant for us.
    is_shared = path.name == "pyproject.toml"
    table = schema.load(path, lambda text: {} if is_shared and "codedefect" not in text else tomllib.loads(text))
    if is_shared or "tool" in table:
        tools = table.get("tool", {})
        table = tools.get("codedefect", {}) if schema.TABLE.fits(tools) else {}
    return _config(table, str(path))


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
