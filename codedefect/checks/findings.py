"""Check scored functions and files against the rules, and create a finding for each violation."""

import re
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from codedefect.base.wording import amount, percent
from codedefect.records.copies import Evidence
from codedefect.records.rules import (
    AUTHOR_METRICS,
    CHANGE_METRICS,
    COPY_METRICS,
    RISK,
    SHARE_METRICS,
    UNCOVERED_LINES,
    UNTESTED_FIXES,
    Rule,
)
from codedefect.records.scan import Finding, ScoredFile
from codedefect.records.unit import BANDS, Unit
from codedefect.records.unit_table import StackedTables, UnitTable
from codedefect.workspace.config import Config


def check_files(files: Mapping[str, ScoredFile], config: Config) -> list[Finding]:
    """Return every finding in the files, unfiltered."""
    return check_tables((file.units for file in files.values()), config)


def check_tables(tables: Iterable[UnitTable], config: Config) -> list[Finding]:
    """Return every finding in the tables. Those that match the same overrides are checked together, which is faster."""
    groups: dict[tuple[bool, ...], list[UnitTable]] = {}
    for table in tables:
        groups.setdefault(tuple(override.matches(table.path) for override in config.overrides), []).append(table)
    checked = (_unit_findings(StackedTables(group), config.rules_for(group[0].path)) for group in groups.values())
    return [finding for findings in checked for finding in findings]


def _unit_findings(stack: StackedTables, rules: Iterable[Rule]) -> Iterator[Finding]:
    for rule in rules:
        if rule.metric in (*CHANGE_METRICS, *COPY_METRICS, *AUTHOR_METRICS):
            continue
        rows = stack.rows
        # A rule without a limit flags the units in the "high" risk band.
        offends = rows["band"] == BANDS.index("high") if rule.limit is None else rule.excess(rows[rule.metric]) > 0
        for unit in stack.units(np.flatnonzero(offends & (stack.is_file == (rule.scope == "file")))):
            values = {RISK: unit.risk, **unit.metrics, **(unit.history or {})}
            if unit.coverage:
                values |= {UNTESTED_FIXES: unit.coverage.untested_fixes, UNCOVERED_LINES: unit.coverage.uncovered}
            if rule.metric in values:
                yield make_finding(rule, unit, values[rule.metric])


def make_finding(
    rule: Rule, unit: Unit, value: float, evidence: Evidence | None = None, identity: str = "", **more: object
) -> Finding:
    """Create a finding, filling in the placeholders of the rule's message. `more` supplies extra placeholders."""
    format_value = percent if rule.metric in SHARE_METRICS else amount
    placeholders = {
        "name": unit.name or unit.path,
        "metric": rule.metric,
        "value": format_value(value),
        "limit": format_value(rule.limit or 0),
        "reasons": ", ".join(unit.reasons),
        "other": evidence.path if evidence else "",
        **more,
    }
    message = re.sub(r"\{(\w+)\}", lambda field: str(placeholders.get(field[1], field[0])), rule.message)
    return Finding(rule, unit, value, unit.name_line, unit.end_line, unit.end_column, message, evidence, identity)
