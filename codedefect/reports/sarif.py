"""Render a scan as SARIF 2.1.0 for GitHub code scanning: a single run, which sets no category of its own."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from codedefect import __version__
from codedefect.records.copies import Evidence
from codedefect.records.rules import Rule
from codedefect.records.scan import Finding, Scan
from codedefect.reports import View, phrases, printable, ranking
from codedefect.reports.json import classification, dumps
from codedefect.reports.rule_help import help_markdown, help_text, trigger

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_SEVERITY = {"note": "recommendation", "warning": "warning", "error": "error"}
_LONGEST_DESCRIPTION, _LONGEST_NAME = 1024, 255
MAX_RESULTS = 25_000  # GitHub rejects a run with more


def render(scan: Scan, view: View) -> str:
    index = {rule.id: number for number, rule in enumerate(scan.rules)}
    driver = {"name": "codedefect", "semanticVersion": __version__, "rules": list(map(_rule, scan.rules))}
    notices = [*phrases.notices(scan), *own_notices(scan)]
    notifications = [{"level": "warning", "message": _message(notice)} for notice in notices]
    run: dict[str, Any] = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": not scan.errors, "toolExecutionNotifications": notifications}],
        "columnKind": "utf16CodeUnits",
        "results": [_result(finding, index[finding.rule.id], scan) for finding in _within_limit(scan.findings)],
    }
    if classified := [path for path, found in scan.classes.items() if found.label]:
        run["artifacts"] = [{"location": _location(path), **_class_of(path, scan)} for path in classified]
    return dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def own_notices(scan: Scan) -> list[str]:
    """Return a warning if the report leaves findings out, or an empty list."""
    if (cut := len(scan.findings) - MAX_RESULTS) <= 0:
        return []
    return [f"GitHub takes {MAX_RESULTS:,} results, so the SARIF report leaves out the {cut:,} least severe"]


def _within_limit(findings: Sequence[Finding]) -> Sequence[Finding]:
    return findings if len(findings) <= MAX_RESULTS else ranking.most_severe_first(findings)[:MAX_RESULTS]


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "name": ("".join(re.findall(r"[^\W_]+", rule.name.title())) or "Rule")[:_LONGEST_NAME],
        "shortDescription": {"text": (rule.name or rule.id)[:_LONGEST_DESCRIPTION]},
        "fullDescription": {"text": f"{trigger(rule)} {rule.why}".strip()[:_LONGEST_DESCRIPTION]},
        "help": {"text": help_text(rule), "markdown": help_markdown(rule)},
        "defaultConfiguration": {"level": rule.level},
        "properties": {
            "tags": ["maintainability" if rule.blocks and not rule.is_about_copies else "reliability"],
            "precision": "high" if rule.blocks else "medium",
            "problem.severity": _SEVERITY[rule.level],
        },
    }


def _result(finding: Finding, rule_index: int, scan: Scan) -> dict[str, Any]:
    region = {
        "startLine": finding.start_line,
        "startColumn": 1,
        "endLine": finding.end_line,
        "endColumn": finding.end_column,
    }
    location = {"artifactLocation": _location(finding.unit.path), "region": region}
    return {
        "ruleId": finding.rule.id,
        "ruleIndex": rule_index,
        "level": finding.rule.level,
        "message": _message(finding.message or finding.rule.id),
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"primaryLocationLineHash": f"{phrases.fingerprint(finding)}:1"},
        **({"relatedLocations": [_related(finding.evidence)]} if finding.evidence else {}),
        **_class_of(finding.unit.path, scan),
    }


def _related(evidence: Evidence) -> dict[str, Any]:
    place = {"artifactLocation": _location(evidence.path), "region": {"startLine": evidence.line}}
    fix = evidence.fix
    about = f"Fixed in {fix.commit[:7]} on {phrases.date(fix.time)}: {fix.subject}" if fix else "The other place"
    return {"id": 1, "physicalLocation": place, "message": _message(about)}


def _location(path: str) -> dict[str, str]:
    return {"uri": quote(path), "uriBaseId": "%SRCROOT%"}


def _class_of(path: str, scan: Scan) -> dict[str, Any]:
    found = classification(scan.classes.get(path))
    return {"properties": {"classification": found}} if found else {}


def _message(text: str) -> dict[str, str]:
    """Return a SARIF message, escaping square brackets (which mark links) and braces (which mark placeholders)."""
    escaped = re.sub(r"[\[\]\\]", r"\\\g<0>", printable(text))
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", escaped)}
