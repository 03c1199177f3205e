"""Render findings as a GitLab Code Quality report."""

from codedefect.records.scan import Scan
from codedefect.reports import View, phrases, printable
from codedefect.reports.json import dumps

_SEVERITY = {"note": "info", "warning": "minor", "error": "major"}


def render(scan: Scan, view: View) -> str:
    return dumps(
        [
            {
                "description": printable(finding.message),
                "check_name": finding.rule.id,
                "fingerprint": phrases.fingerprint(finding),
                "severity": _SEVERITY[finding.rule.level],
                "location": {"path": finding.unit.path, "lines": {"begin": finding.start_line}},
            }
            for finding in scan.findings
        ]
    )
