"""The baseline file: the findings that a team has accepted, sorted, one function or file to a line."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from codedefect import schema
from codedefect.checks.known import Entry, entries_of
from codedefect.checks.matching import key_of
from codedefect.checks.rule import HISTORY_METRICS, RISK
from codedefect.errors import RunError
from codedefect.results import Scan

FORMAT_VERSION = 1
_KEYS = {"format_version": schema.AMOUNT, "weights": schema.TEXT, "entries": schema.TABLES}
_ENTRY_KEYS = {
    **dict.fromkeys(("path", "function", "signature"), schema.TEXT),
    "sketch": schema.Kind("16 hex digits", lambda value: bool(re.fullmatch("[0-9a-f]{16}", str(value)))),
    "findings": schema.Kind(
        "a number for each rule",
        lambda value: schema.TABLE.fits(value) and all(map(schema.AMOUNT.fits, value.values())),
    ),
}


@dataclass(frozen=True)
class Baseline:
    path: Path
    weights: str  # the checksum of those that gave its risks
    entries: list[Entry]


def read_baseline(path: Path) -> Baseline:
    try:
        stored = schema.load(path, json.loads)
        version = stored.get("format_version", 0) if schema.TABLE.fits(stored) else 0
        if not (schema.AMOUNT.fits(version) and version > FORMAT_VERSION):
            schema.check(stored, _KEYS, str(path), required=_KEYS)
            for item in stored["entries"]:
                schema.check(item, _ENTRY_KEYS, str(path), required=_ENTRY_KEYS)
            return Baseline(path, stored["weights"], list(map(_entry, stored["entries"])))
    except RunError as error:
        raise RunError(f"{error}; restore the baseline, or delete it and run `codedefect baseline`") from error
    raise RunError(f"{path} has format {version}, from a later codedefect; upgrade to read it")


def _entry(item: dict[str, Any]) -> Entry:
    return Entry(item["path"], item["function"], item["signature"], int(str(item["sketch"]), 16), item["findings"])


def renewed_entries(earlier: Iterable[Entry], scan: Scan) -> list[Entry]:
    """The scan's findings, and the earlier entries that it could not judge.

    Those are the entries of files that it did not read, and the findings that take a history which it lacked.
    """
    entries = {key_of(entry): entry for entry in entries_of(scan.findings)}
    scanned = {file.path: file for file in scan.files}
    blind = {rule.id for rule in scan.rules if rule.metric in (RISK, *HISTORY_METRICS) and scan.history.state != "full"}
    for entry in earlier:
        if entry.path not in scanned:
            entries[key_of(entry)] = entry
            continue
        values = {rule: value for rule, value in entry.values.items() if rule in blind}
        if values and key_of(entry) in map(key_of, scanned[entry.path].units.identities()):
            current = entries.setdefault(key_of(entry), entry._replace(values={}))
            current.values.update(values | current.values)
    return list(entries.values())


def baseline_text(weights: str, entries: Iterable[Entry]) -> str:
    rows = (
        {
            "path": entry.path,
            "function": entry.name,
            "signature": entry.signature,
            "sketch": f"{entry.sketch:016x}",
            "findings": {rule: round(value, 2) for rule, value in sorted(entry.values.items())},
        }
        for entry in sorted(entries, key=key_of)
    )
    listed = ",".join(f"\n    {json.dumps(row, ensure_ascii=False)}" for row in rows)
    return f'{{\n  "format_version": {FORMAT_VERSION},\n  "weights": "{weights}",\n  "entries": [{listed}\n  ]\n}}\n'
