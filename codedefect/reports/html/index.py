"""The data of the page, apart from source listings. `scripts/types.d.ts` describes it as `Index`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from codedefect import __version__
from codedefect.base.wording import counted, listed
from codedefect.records.review import Review
from codedefect.records.rules import Rule
from codedefect.records.scan import Finding, Scan, failure_errors
from codedefect.records.trend import Trend
from codedefect.records.unit import Unit
from codedefect.reports import View, copies, phrases, printable, review, rule_help, trend_text
from codedefect.reports.headline import concentration
from codedefect.reports.html.units import unit_data
from codedefect.reports.ranking import most_severe_first
from codedefect.reports.untested import report_notices

_MAX_SPOTS = 10


def index(scan: Scan, view: View) -> dict[str, Any]:
    number_of, subject = {file.path: number for number, file in enumerate(scan.files)}, scan.subject
    rules = {finding.rule.id: finding.rule for finding in scan.findings}
    excerpts = {id(finding): found for finding, found in copies.exhibits(scan) if view.with_source}

    def places(units: Iterable[Unit]) -> list[tuple[int, int]]:
        return [(number_of[unit.path], unit.number) for unit in units]

    def finding_data(finding: Finding) -> dict[str, Any]:
        return {
            "unit": places([finding.unit])[0],
            "rule": finding.rule.id,
            "lines": (finding.start_line, finding.end_line),
            "message": finding.message,
            "excerpts": [excerpt._asdict() for excerpt in excerpts.get(id(finding), ())],
        }

    touched = None if scan.touched is None else [*scan.riskiest_files(), *scan.riskiest_functions()]
    texts = {
        "version": __version__,
        "name": subject.name,
        "commit": subject.commit[:10],
        "date": phrases.date(scan.history.time) if scan.history.time else "",
        "hasEdits": subject.has_edits,
        "hasHistory": bool(scan.editors),
        "withSource": view.with_source,
        "top": view.top,
        "sort": view.sort,
        "headline": [] if scan.review else concentration(scan, replace(view, sort="density")),
        "limits": _limits(scan, view),
        "summary": phrases.summary(scan),
        "notices": [*phrases.notices(scan), *scan.errors],
        "coverage": list(report_notices(scan.coverage)),
        "listed": None if touched is None else places(touched),
        "findings": list(map(finding_data, most_severe_first(scan.findings))),
        "rules": list(map(_rule, rules.values())),
        "review": scan.review and _review(scan.review, number_of),
        "trend": scan.trend and _trend(scan.trend),
        "whyNoTrend": scan.why_no_trend,
    }
    return {key: _as_printable(value) for key, value in texts.items()} | unit_data(scan)


def _as_printable(value: Any) -> Any:
    """Return some data with the control characters of all its strings spelt out."""
    if isinstance(value, dict):
        return {key: _as_printable(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_printable, value))
    return printable(value) if isinstance(value, str) else value


def _limits(scan: Scan, view: View) -> list[str]:
    """Return a sentence for each way in which the page shows less than a reader would assume."""
    limits = []
    if scan.subject.targets:
        limits.append(f"Only these paths were scanned: {listed(scan.subject.targets, 5)}.")
    if scan.review:
        base = f" since commit {scan.subject.base[:10]}" * bool(scan.subject.base)
        limits.append(f"This page covers only the files that were changed{base}.")
    if view.top:
        limits.append(f"Written with --top {view.top}: each ranking stops after {counted(view.top, 'row')}.")
    if scan.files and not scan.editors:
        cause = scan.history.note or "written with --no-history"
        limits.append(f"Scored from the code alone, so there are no past fixes, authors or trend ({cause}).")
    elif scan.history.note:
        limits.append(f"About the history: {scan.history.note}.")
    return limits + [f"{error[0].upper()}{error[1:]}." for error in scan.errors]


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "name": rule.name,
        "level": rule.level,
        "isLikelyBug": rule.is_about_copies,
        "help": rule_help.paragraphs(rule),
    }


def _review(found: Review, number_of: Mapping[str, int]) -> dict[str, Any]:
    spots = review.unshown_spots(found, [])[:_MAX_SPOTS] if not found.is_harmless else []
    asking = f"Apart from its authors, ask {listed(found.reviewers)}." * bool(found.reviewers)
    sentences = [review.verdict(found), review.why(found) if spots and found.reasons else "", asking]
    return {
        "sentences": list(filter(None, sentences)),
        "spots": [
            {"file": number_of[x.path], "line": x.densest_line, "name": x.function, "reasons": x.reasons} for x in spots
        ],
    }


def _trend(trend: Trend) -> dict[str, Any]:
    return {
        "headline": trend_text.headline(trend),
        "key": trend_text.key(trend),
        "notes": [*trend.notes, *failure_errors(trend.skipped)],
        "quarters": [quarter.name for quarter in trend.quarters],
        "columns": [{"title": x.title, "values": x.values, "cells": x.cells} for x in trend_text.columns(trend)],
        "functions": {
            title: [(x.path, x.line, x.name, *trend_text.function_cells(x)) for x in moves]
            for title, moves in trend_text.function_lists(trend).items()
        },
        "folders": {
            **{
                title: [(x.name, *trend_text.folder_cells(x)) for x in moves]
                for title, moves in trend_text.folder_lists(trend).items()
            },
            "Busier folders": [
                (name, f"{earlier} → {later}", "changes in each half of the period; this is not worse code")
                for name, earlier, later in trend.busier_folders
            ],
        },
    }
