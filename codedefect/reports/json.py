"""Render a scan as JSON, and provide the helpers that the other JSON reports share.

The report is written field by field, and not dumped from the records, because other programs depend on its schema.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import orjson

from codedefect import __version__
from codedefect.checks.matching import key_of
from codedefect.records.authors import MAX_AUTHORS, Author
from codedefect.records.copies import Evidence, Fix
from codedefect.records.coverage import Coverage, ReportUse
from codedefect.records.review import Review
from codedefect.records.scan import Classification, Finding, Scan, Skipped
from codedefect.records.unit import Unit
from codedefect.reports import View, phrases, printable, ranking
from codedefect.reports.groups import UNOWNED, Group, folder_fields, groups

SCHEMA_VERSION = 1
_ITEMS_AT_ONCE = 200


def render(scan: Scan, view: View) -> Iterator[bytes]:
    files = scan.files_by_path
    earlier = ranking.units_before_change(scan)
    outside = {item.after.path: item.line_outside_functions for item in ranking.edits_outside_functions(scan, View())}

    def scores(unit: Unit) -> dict[str, Any]:
        shown = {
            **unit_scores(unit),
            "latest_fix": (fix := scan.fixes.get(unit.latest_fix)) and fix_fields(fix),
            "authors": author_fields(scan.authors(unit)),
        }
        if scan.touched is not None:
            before = earlier[key_of(unit)]
            shown["before"] = before and _measures(before)
            if not unit.name:
                shown["edit_outside_functions"] = outside.get(unit.path)
        return shown

    report: dict[str, Any] = {
        "weights": scan.weights,
        "history": {"state": scan.history.state, "head": scan.history.head or None, "note": scan.history.note or None},
        **({"change": _change(scan.review, view)} if scan.review else {}),
        "files": (
            {
                "path": unit.path,
                "language": files[unit.path].language,
                "parser": files[unit.path].parser,
                "syntax_error": bool(files[unit.path].unread_lines),
                "unread_lines": files[unit.path].unread_lines,
                "classification": classification(scan.classes.get(unit.path)),
                **({"owners": scan.owners[unit.path]} if scan.owners else {}),
                **scores(unit),
            }
            for unit in scan.riskiest_files(view.top, view.sort)
        ),
        "functions": (
            {
                "path": unit.path,
                "name": unit.name,
                "start_line": unit.start_line,
                "end_line": unit.end_line,
                **scores(unit),
            }
            for unit in scan.riskiest_functions(view.top, view.sort)
        ),
        "findings": list(map(_finding, scan.findings)),
        "hidden_findings": scan.hidden,
    }
    if scan.coverage:
        report["coverage_reports"] = list(map(_report_use, scan.coverage))
    if view.group_by:
        report[f"{view.group_by}s"] = [_group(group, view.group_by) for group in groups(scan, view)]
    return document(report, scan.skipped)


def document(fields: Mapping[str, Any], skipped: Sequence[Skipped]) -> Iterator[bytes]:
    """Yield a JSON document in chunks: `fields`, plus the versions and skipped files that every command reports.

    A field that is an iterator is written as a list, of which only a part is in memory at a time.
    """
    left_out = [{"path": path, "reason": reason} for path, reason in skipped]
    whole = {"schema_version": SCHEMA_VERSION, "version": __version__, **fields, "skipped": left_out}
    opening = b"{\n"
    for name, value in whole.items():
        yield opening
        yield from _streamed_list_field(name, value) if isinstance(value, Iterator) else [_field(name, value)]
        opening = b",\n"
    yield b"\n}\n"


def _field(name: str, value: object) -> bytes:
    """Return one indented `"name": value` pair, without the braces around it."""
    return orjson.dumps({name: value}, option=orjson.OPT_INDENT_2)[len("{\n") : -len("\n}")]


def _streamed_list_field(name: str, items: Iterator[object]) -> Iterator[bytes]:
    """Yield a field whose value is a list, serialising a batch of items at a time."""
    head, tail = _field(name, []).removesuffix(b"]"), b"\n  ]"
    opening = head
    while part := list(islice(items, _ITEMS_AT_ONCE)):
        yield opening + _field(name, part)[len(head) : -len(tail)]
        opening = b","
    yield head + b"]" if opening == head else tail


def classification(found: Classification | None) -> dict[str, Any] | None:
    """Return a file's class as a JSON object, or None if it has no class."""
    if found is None or found.label is None:
        return None
    return {"label": found.label, "confidence": found.confidence, "identifiers": found.identifiers}


def dumps(content: object) -> str:
    return orjson.dumps(content, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode()


def _report_use(use: ReportUse) -> dict[str, Any]:
    return {
        "path": printable(use.path),
        "files": use.files,
        "matched": use.matched,
        "ambiguous": use.ambiguous,
        "outdated": [path for path, _ in use.outdated],
        "problem": use.problem or None,
    }


def _group(group: Group, by: str) -> dict[str, Any]:
    return {
        **(folder_fields(group.name) if by == "folder" else {"owner": None if group.name == UNOWNED else group.name}),
        "files": group.files,
        "lines": group.lines,
        "expected_fixes": group.expected_fixes,
        "share": group.share,
        "density": group.density,
        "untested_fixes": group.untested_fixes,
        "riskiest_file": group.riskiest_file,
    }


def author_fields(authors: Sequence[Author] | None) -> list[dict[str, Any]] | None:
    if authors is None:
        return None
    return [
        {"name": name, "commits": commits, "last_active": phrases.date(last_active), "is_active": is_active}
        for (name, last_active, is_active), commits in authors[:MAX_AUTHORS]
    ]


def _coverage(coverage: Coverage) -> dict[str, Any]:
    return {
        "lines": coverage.lines,
        "uncovered": coverage.uncovered,
        "uncovered_ranges": coverage.uncovered_ranges,
        "untested_fixes": coverage.untested_fixes,
    }


def _change(review: Review, view: View) -> dict[str, Any]:
    spots = [
        {
            "path": spot.path,
            "start_line": spot.start_line,
            "end_line": spot.end_line,
            "function": spot.function or None,
            "density": spot.density,
            "reasons": spot.reasons,
        }
        for spot in review.spots[: view.top or None]
    ]
    verdict = {"risk": review.risk, "percentile": review.percentile, "reasons": review.reasons}
    return verdict | {"reviewers": review.reviewers, "spots": spots}


def unit_scores(unit: Unit) -> dict[str, Any]:
    return {
        **_measures(unit),
        "history": unit.history,
        "reasons": unit.reasons,
        "coverage": unit.coverage and _coverage(unit.coverage),
        "hottest_lines": unit.hottest_lines,
        "blocks": [{"start_line": first, "end_line": last, "density": heat} for first, last, heat in unit.blocks],
    }


def fix_fields(fix: Fix) -> dict[str, Any]:
    return {"commit": fix.commit, "date": phrases.date(fix.time), "subject": fix.subject}


def _measures(unit: Unit) -> dict[str, Any]:
    return {
        "risk": unit.risk,
        "band": unit.band,
        "density": unit.density,
        "expected_fixes": unit.expected_fixes,
        "metrics": unit.metrics,
    }


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule.id,
        "level": finding.rule.level,
        "blocks": finding.rule.blocks,
        "path": finding.unit.path,
        "function": finding.unit.name or None,
        "start_line": finding.start_line,
        "end_line": finding.end_line,
        "value": finding.value,
        "message": finding.message,
        "evidence": finding.evidence and _evidence(finding.evidence),
    }


def _evidence(evidence: Evidence) -> dict[str, Any]:
    shown: dict[str, Any] = {"path": evidence.path, "line": evidence.line}
    if fix := evidence.fix:
        shown |= fix_fields(fix)
    if evidence.found:
        shown |= {"found": evidence.found, "suggested": evidence.suggested}
    elif evidence.lines:
        shown |= {"removed": evidence.removed, "added": evidence.lines}
    return shown
