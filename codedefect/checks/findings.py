"""Hold functions and files against the rules."""

import re
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from codedefect.base.wording import amount, percent
from codedefect.records.rules import CHANGE_METRICS, CO_CHANGE_SHARE, RISK, Rule
from codedefect.records.scan import Finding, ScoredFile
from codedefect.records.unit import BANDS, Unit
from codedefect.records.unit_table import StackedTables, UnitTable
from codedefect.workspace.config import Config


def check_files(files: Mapping[str, ScoredFile], config: Config) -> list[Finding]:
    """Every finding in the files, unfiltered. Files under the same overrides are checked together, which is faster."""
    groups: dict[tuple[bool, ...], list[UnitTable]] = {}
    for path, file in files.items():
        groups.setdefault(tuple(override.matches(path) for override in config.overrides), []).append(file.units)
    checked = (_unit_findings(StackedTables(group), config.rules_for(group[0].path)) for group in groups.values())
    return [finding for findings in checked for finding in findings]


def _unit_findings(stack: StackedTables, rules: Iterable[Rule]) -> Iterator[Finding]:
    for rule in rules:
        if rule.metric in CHANGE_METRICS:
            continue
        rows = stack.rows
        offends = rows["band"] == BANDS.index("high") if rule.limit is None else rule.excess(rows[rule.metric]) > 0
        for unit in stack.units(np.flatnonzero(offends & (stack.is_file == (rule.scope == "file")))):
            known = {RISK: unit.risk, **unit.metrics, **(unit.history or {})}
            if rule.metric in known:
                yield make_finding(rule, unit, known[rule.metric])


def make_finding(rule: Rule, unit: Unit, value: float, other_path: str = "", **more: object) -> Finding:
    shown = percent if rule.metric in (RISK, CO_CHANGE_SHARE) else amount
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
