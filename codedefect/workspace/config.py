"""Validate a project's settings and turn them into a `Config`. `config_files.py` finds and reads the files."""

import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from codedefect.base import validation
from codedefect.base.errors import RunError
from codedefect.records.levels import LEVELS, Level
from codedefect.records.rules import Rule, built_in_rules, define_rule, with_settings

BASELINE_FILE = ".codedefect-baseline.json"
Matcher = Callable[[str], bool]

_KEYS = {
    **dict.fromkeys(("include", "exclude", "select", "ignore", "coverage"), validation.TEXTS),
    "include-tests": validation.FLAG,
    "fix-pattern": validation.TEXT,
    "baseline": validation.TEXT,
    "fail-on": validation.one_of(LEVELS),
    "rules": validation.TABLE,
    "overrides": validation.TABLES,
}
_OVERRIDE_KEYS = {"paths": validation.TEXTS, "ignore": validation.TEXTS, "rules": validation.TABLE}


@dataclass(frozen=True)
class Override:
    """An `overrides` entry of the config: the rules to ignore or to adjust for the paths that it matches."""

    matches: Matcher
    ignore: frozenset[str]
    tuning: Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class ConfigFlags:
    """The command-line options that override settings."""

    select: Sequence[str] = ()
    exclude: Sequence[str] = ()
    include_tests: bool = False
    fail_on: Level | None = None
    coverage: Sequence[Path] = ()


NO_FLAGS = ConfigFlags()


@dataclass(frozen=True)
class Config:
    """A project's validated settings."""

    rules: Mapping[str, Rule] = field(default_factory=built_in_rules)  # all rules, selected or not
    selected: frozenset[str] = field(default_factory=lambda: frozenset(built_in_rules()))
    overrides: tuple[Override, ...] = ()
    include: Matcher | None = None
    include_globs: Sequence[str] = ()
    excludes: tuple[Matcher, ...] = ()
    excluded_by_flags: Sequence[str] = ()
    include_tests: bool = False
    fix_pattern: str | None = None
    baseline: str = BASELINE_FILE  # relative to the project's root
    fail_on: Level | None = None
    coverage: Sequence[str] = ()  # reports, relative to the root
    named_coverage: Sequence[Path] = ()  # those that options name, which replace them
    settings: Mapping[str, Any] = field(default_factory=dict)  # as written, for telling whether two configs differ
    path: Path | None = None  # the config file that was read
    is_named: bool = False  # True: given with --config, so the user knows that no other config file is read

    @property
    def file_settings(self) -> str:
        """The settings that choose files, as text for a cache key."""
        return repr((self.include_globs, self.settings.get("exclude"), self.excluded_by_flags, self.include_tests))

    def baseline_in(self, root: Path) -> Path:
        """Return the path of the baseline file. Raises `RunError` if it leads outside `root`."""
        return path_within(root, self.baseline, "--baseline")

    def is_excluded(self, path: str) -> bool:
        return bool(self.include and not self.include(path)) or any(matches(path) for matches in self.excludes)

    def unused_includes(self, paths: Collection[str]) -> list[str]:
        """Return the globs in `include` that match none of `paths`. Negated globs are left out."""
        globs = (glob for glob in self.include_globs if not glob.startswith("!"))
        return [glob for glob in globs if not any(map(_matcher([glob], "include"), paths))]

    def rules_for(self, path: str) -> list[Rule]:
        """Return the selected rules for a file, with the matching overrides applied in order."""
        rules = {rule_id: rule for rule_id, rule in self.rules.items() if rule_id in self.selected}
        for override in self.overrides:
            if override.matches(path):
                rules = {
                    rule_id: rule.tuned(override.tuning.get(rule_id, {}))
                    for rule_id, rule in rules.items()
                    if rule_id not in override.ignore
                }
        return list(rules.values())

    def copy_metrics(self, is_change: bool) -> frozenset[str]:
        """Return the metrics on copies that the selected rules need in a scan of a change, or else in a full scan."""
        rules = (rule for rule in self.rules.values() if rule.is_about_copies and rule.id in self.selected)
        return frozenset(rule.metric for rule in rules if is_change or rule.full_scan)

    def without_folded_rules(self) -> Config:
        """Return a copy without the rules whose findings a hook would not print for any path."""
        tuned = {rule_id for override in self.overrides for rule_id in override.tuning}
        folded = {rule.id for rule in self.rules.values() if rule.is_folded}
        return replace(self, selected=self.selected - (folded - tuned))

    @property
    def has_coverage(self) -> bool:
        return bool(self.named_coverage or self.coverage)

    def with_flags(self, flags: ConfigFlags) -> Config:
        """Return a copy of the config with the command-line options applied."""
        return replace(
            self,
            rules=_with_named(self.rules, flags.select),
            selected=_rule_ids(flags.select, self.rules, "--select") or self.selected,
            excludes=(*self.excludes, _matcher(flags.exclude, "--exclude")) if flags.exclude else self.excludes,
            excluded_by_flags=(*self.excluded_by_flags, *flags.exclude),
            include_tests=flags.include_tests or self.include_tests,
            fail_on=flags.fail_on or self.fail_on,
            named_coverage=flags.coverage,
        )


def path_within(root: Path, name: str, option: str) -> Path:
    """Return `root / name`, or raise `RunError` if it leads outside the project.

    The scanned repository controls this path, so a symbolic link or `..` could point it at any of the user's files.
    `option` is the flag that the error message suggests instead.
    """
    if not Path(os.path.realpath(root / name)).is_relative_to(root):
        raise RunError(f"{root / name} leads out of the project; to use that file, name it with {option}")
    return root / name


def config_from(table: Mapping[str, Any], where: str) -> Config:
    """Validate a parsed TOML table and build a `Config` from it. `where` names the file in error messages."""
    validation.check(table, _KEYS, where)
    rules = dict(built_in_rules())
    for rule_id, settings in table.get("rules", {}).items():
        here = f"{where}, rule {rule_id}"
        if validation.TABLE.fits(settings) and "metric" in settings:
            if not re.fullmatch(r"[\w.-]+", rule_id):
                raise RunError(f"{here}: an id holds only letters, digits, dots and dashes")
            rules[rule_id] = define_rule(rule_id, settings, here)
        else:
            validation.require_known(rule_id, rules, "rule", where, " A rule of your own needs a `metric`.")
            rules[rule_id] = with_settings(rules[rule_id], settings, here)
    validation.require_pattern(table.get("fix-pattern", ""), f"{where}: `fix-pattern`")
    return Config(
        rules=_with_named(rules, table.get("select", ())),
        selected=_rule_ids(table.get("select", rules), rules, where) - _rule_ids(table.get("ignore", ()), rules, where),
        overrides=tuple(_override(item, rules, f"{where}, overrides") for item in table.get("overrides", ())),
        include=_matcher(table["include"], where) if table.get("include") else None,
        include_globs=table.get("include", ()),
        excludes=(_matcher(table["exclude"], where),) if table.get("exclude") else (),
        include_tests=table.get("include-tests", False),
        fix_pattern=table.get("fix-pattern"),
        baseline=table.get("baseline", BASELINE_FILE),
        fail_on=table.get("fail-on"),
        coverage=table.get("coverage", ()),
        settings=table,
    )


def _with_named(rules: Mapping[str, Rule], named: Collection[str]) -> dict[str, Rule]:
    """Return the rules, of which those that the user selected by name are heard in every scan and report."""
    return {key: replace(rule, full_scan=True, is_named=True) if key in named else rule for key, rule in rules.items()}


def _override(table: Mapping[str, Any], rules: Mapping[str, Rule], where: str) -> Override:
    validation.check(table, _OVERRIDE_KEYS, where, required=["paths"])
    tuning = table.get("rules", {})
    for rule_id in _rule_ids(tuning, rules, where):
        with_settings(rules[rule_id], tuning[rule_id], f"{where}, rule {rule_id}")
    return Override(_matcher(table["paths"], where), _rule_ids(table.get("ignore", ()), rules, where), tuning)


def _rule_ids(ids: Sequence[str], rules: Mapping[str, Rule], where: str) -> frozenset[str]:
    for rule_id in ids:
        validation.require_known(rule_id, rules, "rule", where)
    return frozenset(ids)


def _matcher(globs: Sequence[str], where: str) -> Matcher:
    """Return a predicate that matches paths against globs, read like the lines of a `.gitignore` at the root."""
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(re.sub(r"^\./", "/", glob) for glob in globs).match_file
    except ValueError as error:
        raise RunError(f"{where}: {error}") from error
