"""Render findings as GitHub Actions workflow commands, which show as annotations and need no token permissions."""

from codedefect.records.scan import Finding, Scan
from codedefect.reports import View, printable

_COMMAND = {"note": "notice", "warning": "warning", "error": "error"}


def render(scan: Scan, view: View) -> str:
    return "".join(map(_annotation, scan.findings))


def _annotation(finding: Finding) -> str:
    properties = {
        "file": finding.unit.path,
        "line": str(finding.start_line),
        "endLine": str(finding.end_line),
        "title": f"codedefect {finding.rule.id}",
    }
    listed = ",".join(
        f"{name}={_escaped(value).replace(':', '%3A').replace(',', '%2C')}" for name, value in properties.items()
    )
    return f"::{_COMMAND[finding.rule.level]} {listed}::{_escaped(finding.message)}\n"


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
