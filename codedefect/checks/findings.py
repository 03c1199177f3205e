"""Hold functions and files against the rules."""

import re
from collections.abc import Iterable, Iterator, Sequence

from codedefect.checks.rule import CHANGE_METRICS, LEFT_OUT, RISK, Rule
from codedefect.results import Finding, Unit


def unit_findings(units: Sequence[Unit], rules: Iterable[Rule]) -> Iterator[Finding]:
    """`units` are those of one file, or some of them."""
    for rule in rules:
        if rule.metric in CHANGE_METRICS:
            continue
        for unit in units:
            if bool(unit.name) == (rule.scope == "function") and (value := _offending_value(rule, unit)) is not None:
                yield finding(rule, unit, value)


def _offending_value(rule: Rule, unit: Unit) -> float | None:
    """A metric that is unknown offends no rule."""
    if rule.limit is None:
        return unit.risk if unit.band == "high" else None
    value = unit.risk if rule.metric == RISK else unit.metrics.get(rule.metric)
    if value is None and unit.history:
        value = unit.history.get(rule.metric)
    return value if value is not None and rule.excess(value) > 0 else None


def finding(rule: Rule, unit: Unit, value: float, other_path: str = "", **more: object) -> Finding:
    shown = percent if rule.metric in (RISK, LEFT_OUT) else amount
    words = {
        "name": unit.name or unit.path,
        "metric": rule.metric,
        "value": shown(value),
        "limit": shown(rule.limit or 0),
        "reasons": ", ".join(unit.reasons),
        "other": other_path,
        **more,
    }
    message = re.sub(r"\{(\w+)\}", lambda field: str(words.get(field[1], field[0])), rule.message)
    return Finding(rule, unit, value, unit.name_line, unit.end_line, unit.end_column, message, other_path)


def percent(share: float) -> str:
    """A prediction is never shown as certain."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.2f}".rstrip("0")
