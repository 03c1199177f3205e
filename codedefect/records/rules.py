"""The `Rule` type, and how rules are built from the built-in TOML files and from a project's config.

A rule is plain data: a metric of a function, a file or a change, and a limit for that metric.
"""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from codedefect.base import validation
from codedefect.base.errors import RunError
from codedefect.records.levels import LEVELS, Level
from codedefect.records.metrics import FUNCTION_METRICS, HISTORY_METRICS, SCAN_METRICS

RISK = "risk"
FIXES_OF_EDITED_LINES, BRANCHES_ADDED_AT_RISK, CO_CHANGE_SHARE = CHANGE_METRICS = (
    "fixes_of_edited_lines",
    "branches_added_at_risk",
    "co_change_share",
)
UNFIXED_COPIES, FORGOTTEN_RENAMES = COPY_METRICS = "unfixed_copies", "forgotten_renames"
UNTESTED_FIXES, UNCOVERED_LINES = COVERAGE_METRICS = "untested_fixes", "uncovered_lines"
RISK_WITHOUT_AUTHORS, RISK_WITH_ONE_AUTHOR = AUTHOR_METRICS = "risk_without_authors", "risk_with_one_author"
RULE_METRICS = (
    *(*SCAN_METRICS, *HISTORY_METRICS, RISK),
    *(*CHANGE_METRICS, *COPY_METRICS, *COVERAGE_METRICS, *AUTHOR_METRICS),
)
SHARE_METRICS = RISK, CO_CHANGE_SHARE, *AUTHOR_METRICS
"""Their values lie between 0 and 1, and are shown as percentages."""

TUNING = {
    "level": validation.one_of(LEVELS),
    "above": validation.AMOUNT,
    "below": validation.AMOUNT,
    "margin": validation.AMOUNT,
    "blocks": validation.FLAG,
    "full-scan": validation.FLAG,
}
"""The keys that a config may override in any rule, with their types."""
DEFINITION = TUNING | {
    "scope": validation.one_of(("function", "file")),
    **dict.fromkeys(("metric", "name", "message", "why", "advice", "false-alarms"), validation.TEXT),
}


@dataclass(frozen=True)
class Rule:
    """A limit on one metric, with the texts that explain a violation."""

    id: str
    name: str
    metric: str
    blocks: bool  # False: its findings are advisory, and never fail a run
    full_scan: bool = True  # False: it reports only in a scan of a change; for rules on copies
    is_named: bool = False  # True: the user selected it by name, so no report folds its findings away
    scope: str = "function"
    level: Level = "warning"
    above: float | None = None  # a risk rule without a limit reports the units in the model's `high` band
    below: float | None = None
    margin: float | None = None
    message: str = "{name} has a {metric} of {value} (limit {limit})."
    why: str = ""
    advice: str = ""
    false_alarms: str = ""

    @property
    def limit(self) -> float | None:
        return self.below if self.above is None else self.above

    @property
    def is_about_code(self) -> bool:
        """Whether the rule needs only a file's text, and neither history nor the model."""
        return self.metric in SCAN_METRICS

    @property
    def is_about_copies(self) -> bool:
        return self.metric in COPY_METRICS

    @property
    def is_folded(self) -> bool:
        """Whether the short report of a change leaves its findings out, as they only say that the place is risky."""
        is_about_risk = self.metric in (RISK, BRANCHES_ADDED_AT_RISK, FIXES_OF_EDITED_LINES, UNTESTED_FIXES)
        return is_about_risk and self.level == "note" and not (self.blocks or self.is_named)

    @property
    def needs_earlier_scores(self) -> bool:
        """Whether checking a change takes the risk or the history of its files' old versions."""
        return self.metric in (RISK, *HISTORY_METRICS, FIXES_OF_EDITED_LINES, BRANCHES_ADDED_AT_RISK)

    def tuned(self, settings: Mapping[str, Any]) -> Rule:
        """Return a copy with the settings of a config applied, which must be valid."""
        return replace(self, **{key.replace("-", "_"): value for key, value in settings.items()})

    def fails_at(self, level: Level) -> bool:
        """Return whether this rule's findings fail a run with `--fail-on` set to `level`."""
        return self.blocks and LEVELS.index(self.level) >= LEVELS.index(level)

    def excess(self, value: Any) -> Any:
        """Return how far a value is past the limit, negative if it is within it. Also accepts an array."""
        return value - (self.above or 0) if self.below is None else self.below - value

    @property
    def effective_margin(self) -> float:
        """The amount that a known finding may worsen by before it is reported again: `margin`, or limit / 4."""
        return (self.limit or 0) / 4 if self.margin is None else self.margin

    def is_worse(self, value: float, before: float) -> bool:
        return bool(self.excess(value) > self.excess(before))

    def is_clearly_worse(self, value: float, before: float) -> bool:
        """Return whether the value has worsened by more than `effective_margin`. Always false for risk rules."""
        return self.metric != RISK and bool(self.excess(value) - self.excess(before) > self.effective_margin)


def define_rule(rule_id: str, table: Mapping[str, Any], where: str) -> Rule:
    """Build a new rule from its TOML table. Raises a `RunError` that starts with `where` if the table is invalid."""
    validation.check(table, DEFINITION, where, required=["metric"])
    metric = table["metric"]
    validation.require_known(metric, RULE_METRICS, "metric", where)
    if metric != RISK and "above" not in table and "below" not in table:
        raise RunError(f"{where}: give a limit, with `above` or `below`")
    if metric in FUNCTION_METRICS and table.get("scope") == "file":
        raise RunError(f'{where}: a file has no parameters; use `scope = "function"`')
    descriptive_fields = {
        key.replace("-", "_"): " ".join(value.split()) for key, value in table.items() if key not in TUNING
    }
    rule = Rule(rule_id, **{"name": rule_id, **descriptive_fields}, blocks=metric in SCAN_METRICS)  # type: ignore[arg-type]
    return with_settings(rule, {key: value for key, value in table.items() if key in TUNING}, where)


def with_settings(rule: Rule, table: Mapping[str, Any], where: str) -> Rule:
    """Return a copy of `rule` with the settings in `table` applied. Only the keys in `TUNING` are allowed."""
    validation.check(table, TUNING, where)
    if "full-scan" in table and not rule.is_about_copies:
        raise RunError(f"{where}: only the rules on copied code take `full-scan`")
    changed = rule.tuned(table)
    if changed.above is not None and changed.below is not None:
        kept = "below" if rule.below is not None else "above"
        raise RunError(f"{where}: a rule has `above` or `below`, not both; this one takes `{kept}`")
    if rule.metric in SHARE_METRICS and (changed.limit or 0) > 1:
        raise RunError(f"{where}: the limit is {changed.limit}; use a value from 0 to 1")
    return changed


def rule_files() -> list[Path]:
    """Return the TOML files of the built-in rules."""
    return sorted(Path(str(files("codedefect.rules"))).glob("*.toml"))


@cache
def built_in_rules() -> Mapping[str, Rule]:
    """Return the rules that ship with codedefect, by id."""
    found = {}
    for path in rule_files():
        table = validation.load(path, tomllib.loads)
        rule_id = table.pop("id")
        del table["examples"]  # only the tests use them
        found[rule_id] = define_rule(rule_id, table, str(path))
    return found
