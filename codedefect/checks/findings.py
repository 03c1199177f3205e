"""Hold functions and files against the rules."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from codedefect.checks.rule import CHANGE_METRICS, LEFT_OUT, RISK, Rule
from codedefect.results import Finding
from codedefect.scoring.table import Stack
from codedefect.unit import BANDS, Unit


def unit_findings(stack: Stack, rules: Iterable[Rule]) -> Iterator[Finding]:
    for rule in rules:
        if rule.metric in CHANGE_METRICS:
            continue
        rows = stack.rows
        offends = rows["band"] == BANDS.index("high") if rule.limit is None else rule.excess(rows[rule.metric]) > 0
        for unit in stack.units(np.flatnonzero(offends & (stack.is_file == (rule.scope == "file")))):
            known = {RISK: unit.risk, **unit.metrics, **(unit.history or {})}
            if rule.metric in known:
                yield finding(rule, unit, known[rule.metric])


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
