"""Read, update and write the baseline file, which lists the findings that a team has accepted.

The file is JSON, sorted, with one function or file on each line.
"""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from codedefect.base import validation
from codedefect.base.errors import RunError
from codedefect.base.git import encode_input, git_or_empty
from codedefect.checks.earlier import EarlierFindings, EarlierUnit, entries_of
from codedefect.checks.matching import key_of
from codedefect.records.metrics import HISTORY_METRICS
from codedefect.records.rules import RISK
from codedefect.records.scan import Scan, ScoredFile
from codedefect.workspace.project import Project
from codedefect.workspace.selection import deleted_files

FORMAT_VERSION = 1
_KEYS = {"format_version": validation.AMOUNT, "weights": validation.TEXT, "entries": validation.TABLES}
_ENTRY_KEYS = {
    **dict.fromkeys(("path", "function", "signature"), validation.TEXT),
    "sketch": validation.ValueType("16 hex digits", lambda value: bool(re.fullmatch("[0-9a-f]{16}", str(value)))),
    "findings": validation.ValueType(
        "a number for each rule",
        lambda value: validation.TABLE.fits(value) and all(map(validation.AMOUNT.fits, value.values())),
    ),
}


@dataclass(frozen=True)
class Baseline:
    """The contents of a baseline file."""

    path: Path
    weights: str  # the checksum of the model that computed its risks
    entries: list[EarlierUnit]


def read_baseline(path: Path) -> Baseline:
    """Read and validate a baseline file. Raise `RunError` if it is invalid or has a newer format."""
    try:
        stored = validation.load(path, json.loads)
        version = stored.get("format_version", 0) if validation.TABLE.fits(stored) else 0
        if not (validation.AMOUNT.fits(version) and version > FORMAT_VERSION):
            validation.check(stored, _KEYS, str(path), required=_KEYS)
            for item in stored["entries"]:
                validation.check(item, _ENTRY_KEYS, str(path), required=_ENTRY_KEYS)
            return Baseline(path, stored["weights"], list(map(_entry, stored["entries"])))
    except RunError as error:
        raise RunError(f"{error}; restore the baseline, or delete it and run `codedefect baseline`") from error
    raise RunError(f"{path} has format {version}, from a later codedefect; upgrade to read it")


def _entry(item: dict[str, Any]) -> EarlierUnit:
    return EarlierUnit(
        item["path"], item["function"], item["signature"], int(str(item["sketch"]), 16), item["findings"]
    )


def baseline_for_change(baseline: Baseline | None, root: Path, base: str) -> Baseline | None:
    """Return the baseline that applies to a change made on top of commit `base`, or None.

    `--staged` and `--diff` ignore the baseline unless the change also updates it. So a change can accept its own
    findings, but a function that was cleaned up cannot grow back. A baseline outside the repository always applies.
    """
    if not (base and baseline and (path := baseline.path.resolve()).is_relative_to(root)):
        return baseline
    at_base = git_or_empty(root, "cat-file", "blob", f"{base}:{path.relative_to(root).as_posix()}")
    return None if encode_input(at_base).split() == path.read_bytes().split() else baseline


def accepted_findings(baseline: Baseline, files: Mapping[str, ScoredFile], project: Project) -> EarlierFindings:
    """Match the baseline's entries to the scanned functions and files.

    An entry whose file still exists but was not scanned is left out, or it could excuse a copy of its function.
    """
    gone = deleted_files(project, {entry.path for entry in baseline.entries}.difference(files))
    entries = [entry for entry in baseline.entries if entry.path in files or entry.path in gone]
    return EarlierFindings.matched_to([unit for file in files.values() for unit in file.units.identities()], entries)


def renewed_entries(earlier: Iterable[EarlierUnit], scan: Scan) -> list[EarlierUnit]:
    """Return the entries of an updated baseline: the scan's findings, plus earlier ones that it could not check.

    It could not check files that it did not read, nor rules that were turned off or that lacked the full history.
    """
    entries = {key_of(entry): entry for entry in entries_of(scan.findings)}
    scanned = {file.path: file for file in scan.files}
    has_history = scan.history.state == "full"
    checked_rules = {rule.id for rule in scan.rules if has_history or rule.metric not in (RISK, *HISTORY_METRICS)}
    for entry in earlier:
        if entry.path not in scanned:
            entries[key_of(entry)] = entry
            continue
        values = {rule: value for rule, value in entry.values.items() if rule not in checked_rules}
        if values and key_of(entry) in map(key_of, scanned[entry.path].units.identities()):
            current = entries.setdefault(key_of(entry), entry._replace(values={}))
            current.values.update(values | current.values)
    return list(entries.values())


def baseline_text(weights: str, entries: Iterable[EarlierUnit]) -> str:
    """Return the text of a baseline file. `weights` is the model's checksum."""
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
