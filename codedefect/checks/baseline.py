"""Read, update and write the baseline file, which lists the findings that a team has accepted.

The file is JSON, sorted, with one function or file on each line. Format 2 is format 1 with two keys added.
"""

import base64
import json
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from codedefect.base import validation
from codedefect.base.errors import RunError
from codedefect.checks.matching import UnitVersion, key_of
from codedefect.records.metrics import HISTORY_METRICS
from codedefect.records.rules import AUTHOR_METRICS, COVERAGE_METRICS, RISK, UNFIXED_COPIES
from codedefect.records.scan import Scan

FORMAT_VERSION = 2
_KEYS = {"format_version": validation.AMOUNT, "weights": validation.TEXT, "entries": validation.TABLES}
_REQUIRED_ENTRY_KEYS = {
    **dict.fromkeys(("path", "function", "signature"), validation.TEXT),
    "sketch": validation.ValueType("16 hex digits", lambda value: bool(re.fullmatch("[0-9a-f]{16}", str(value)))),
    "findings": validation.ValueType(
        "a number for each rule",
        lambda value: validation.TABLE.fits(value) and all(map(validation.AMOUNT.fits, value.values())),
    ),
}
_ENTRY_KEYS = _REQUIRED_ENTRY_KEYS | {"words": validation.TEXT, "renewals": validation.AMOUNT}


@dataclass(frozen=True)
class Baseline:
    """The contents of a baseline file."""

    path: Path
    weights: str  # the checksum of the model that computed its risks
    entries: list[UnitVersion]


def read_baseline(path: Path, content: bytes | None = None) -> Baseline:
    """Read a baseline from `content`, or else from its file. Raise `RunError` if it is invalid or too new."""
    try:
        stored = validation.load(path, json.loads, content)
        version = stored.get("format_version", 0) if validation.TABLE.fits(stored) else 0
        if not (validation.AMOUNT.fits(version) and version > FORMAT_VERSION):
            validation.check(stored, _KEYS, str(path), required=_KEYS)
            return Baseline(path, stored["weights"], [_entry(item, str(path)) for item in stored["entries"]])
    except RunError as error:
        advice = "after a merge conflict or other damage, delete the baseline and run `codedefect baseline`"
        raise RunError(f"{error}; {advice}") from error
    raise RunError(f"{path} has format {version}, from a later codedefect; upgrade to read it")


def _entry(item: dict[str, Any], where: str) -> UnitVersion:
    validation.check(item, _ENTRY_KEYS, where, required=_REQUIRED_ENTRY_KEYS)
    try:
        words = np.frombuffer(base64.b64decode(item.get("words", ""), validate=True), "<u4")
    except ValueError as error:
        raise RunError(f"{where}: the `words` of {item['function'] or item['path']} are damaged") from error
    sketch = int(str(item["sketch"]), 16)
    key = item["path"], item["function"], item["signature"]
    return UnitVersion(*key, sketch, item["findings"], words, int(item.get("renewals", 0)))


def renewed_entries(earlier: Iterable[UnitVersion], units: Collection[UnitVersion], scan: Scan) -> list[UnitVersion]:
    """Return the entries of an updated baseline: the scan's findings, plus earlier ones that it could not check.

    `units` are the scanned functions and files, with their findings. The scan could not check files that it did not
    read, nor rules that were turned off or that lacked the full history or a coverage report.
    """
    entries = {key_of(unit): unit for unit in units}
    scanned = {unit.path for unit in units}
    unknown = [RISK, *HISTORY_METRICS, UNFIXED_COPIES, *AUTHOR_METRICS] * (scan.history.state != "full")
    unknown += COVERAGE_METRICS * (not scan.coverage or any(use.problem or use.outdated for use in scan.coverage))
    checked_rules = {rule.id for rule in scan.rules if rule.full_scan and rule.metric not in unknown}
    for entry in earlier:
        unchecked = {rule: value for rule, value in entry.values.items() if rule.partition(":")[0] not in checked_rules}
        if entry.path not in scanned:
            entries[key_of(entry)] = entry
        elif unchecked and (unit := entries.get(key_of(entry))):
            words = unit.words if len(unit.words) else entry.words
            entries[key_of(entry)] = unit._replace(values=unchecked | unit.values, words=words)
    return [entry for entry in entries.values() if entry.values]


def with_renewals(
    entries: Iterable[UnitVersion], earlier: Iterable[UnitVersion], again: Collection[str]
) -> list[UnitVersion]:
    """Return the entries with the earlier counts of renewals, raised by one in the files `again`."""
    counts = {key_of(entry): entry.renewals for entry in earlier}
    return [entry._replace(renewals=counts.get(key_of(entry), 0) + (entry.path in again)) for entry in entries]


def baseline_text(weights: str, entries: Iterable[UnitVersion]) -> str:
    """Return the text of a baseline file. `weights` is the model's checksum."""
    rows = (json.dumps(_row(entry), ensure_ascii=False) for entry in sorted(entries, key=key_of))
    listed = ",".join(f"\n    {row}" for row in rows)
    return f'{{\n  "format_version": {FORMAT_VERSION},\n  "weights": "{weights}",\n  "entries": [{listed}\n  ]\n}}\n'


def _row(entry: UnitVersion) -> dict[str, Any]:
    optional = {"renewals": entry.renewals, "words": base64.b64encode(entry.words.astype("<u4").tobytes()).decode()}
    return {
        "path": entry.path,
        "function": entry.name,
        "signature": entry.signature,
        "sketch": f"{entry.sketch:016x}",
        "findings": {rule: round(value, 2) for rule, value in sorted(entry.values.items())},
        **{key: value for key, value in optional.items() if value},
    }
