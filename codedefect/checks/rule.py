"""A rule is data: one number that is measured of a function, a file or a change, and a limit for it."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from codedefect import schema
from codedefect.errors import RunError
from codedefect.levels import LEVELS, Level

RISK = "risk"
CODE_METRICS = (
    *("lines", "comment_lines", "blank_lines", "cyclomatic", "cognitive", "nesting", "maintainability"),
    *("parameters", "required_parameters"),
    *(f"halstead_{count}" for count in ("distinct_operators", "distinct_operands", "operators", "operands")),
    *(f"halstead_{name}" for name in ("vocabulary", "length", "estimated_length", "volume", "difficulty")),
    *("halstead_effort", "halstead_time", "halstead_bugs"),
)
HISTORY_METRICS = ("changes", "fixes", "changes_last_year", "fixes_last_year", "authors")
REFIXED, GROWN, LEFT_OUT = CHANGE_METRICS = ("fixes_of_edited_lines", "branches_added_at_risk", "co_change_share")
METRICS = (*CODE_METRICS, *HISTORY_METRICS, RISK, *CHANGE_METRICS)

TUNING = {
    "level": schema.one_of(LEVELS),
    "above": schema.AMOUNT,
    "below": schema.AMOUNT,
    "margin": schema.AMOUNT,
    "blocks": schema.FLAG,
}
"""What a config may change in any rule."""
DEFINITION = TUNING | {
    "scope": schema.one_of(("function", "file")),
    **dict.fromkeys(("metric", "name", "message", "why", "advice", "false-alarms"), schema.TEXT),
}


@dataclass(frozen=True)
class Rule:
    id: str
    name: str
    metric: str
    blocks: bool  # False: its findings advise, and never fail a run
    scope: str = "function"
    level: Level = "warning"
    above: float | None = None  # a rule on risk without a limit finds the weights' `high` band
    below: float | None = None
    margin: float | None = None
    message: str = "{name} has a {metric} of {value} (limit {limit})."
    why: str = ""
    advice: str = ""
    false_alarms: str = ""

    @property
    def limit(self) -> float | None:
        return self.below if self.above is None else self.above

    def excess(self, value: Any) -> Any:
        """How far past the limit a number is, or each of an array."""
        return value - (self.above or 0) if self.below is None else self.below - value

    @property
    def worse_by(self) -> float:
        return (self.limit or 0) / 4 if self.margin is None else self.margin

    def is_clearly_worse(self, value: float, before: float) -> bool:
        return self.metric != RISK and bool(self.excess(value) - self.excess(before) > self.worse_by)


def define(rule_id: str, table: Mapping[str, Any], where: str) -> Rule:
    schema.check(table, DEFINITION, where, required=["metric"])
    metric = table["metric"]
    schema.require_known(metric, METRICS, "metric", where)
    if metric != RISK and "above" not in table and "below" not in table:
        raise RunError(f"{where}: give a limit, with `above` or `below`")
    if metric.endswith("parameters") and table.get("scope") == "file":
        raise RunError(f'{where}: a file has no parameters; use `scope = "function"`')
    described = {key.replace("-", "_"): " ".join(value.split()) for key, value in table.items() if key not in TUNING}
    rule = Rule(rule_id, **{"name": rule_id, **described}, blocks=metric in CODE_METRICS)  # type: ignore[arg-type]
    return tuned(rule, {key: value for key, value in table.items() if key in TUNING}, where)


def tuned(rule: Rule, table: Mapping[str, Any], where: str) -> Rule:
    schema.check(table, TUNING, where)
    changed = replace(rule, **table)
    if changed.above is not None and changed.below is not None:
        kept = "below" if rule.below is not None else "above"
        raise RunError(f"{where}: a rule has `above` or `below`, not both; this one takes `{kept}`")
    if rule.metric in (RISK, LEFT_OUT) and (changed.limit or 0) > 1:
        raise RunError(f"{where}: the limit is {changed.limit}; use a value from 0 to 1")
    return changed


def rule_files() -> list[Path]:
    return sorted(Path(str(files("codedefect.rules"))).glob("*.toml"))


@cache
def built_in_rules() -> Mapping[str, Rule]:
    found = {}
    for path in rule_files():
        table = schema.load(path, tomllib.loads)
        rule_id = table.pop("id")
        del table["examples"]  # for the tests
        found[rule_id] = define(rule_id, table, str(path))
    return found
