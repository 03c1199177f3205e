"""The reports of `codedefect classify`, which list each file's purpose, as a terminal table or as JSON."""

from collections import Counter
from collections.abc import Iterator

from codedefect.base.wording import counted, percent
from codedefect.pipelines.per_file import FileResults
from codedefect.records.scan import Classification
from codedefect.reports import View, phrases
from codedefect.reports.json import classification, document
from codedefect.reports.terminal import Cell, TerminalPage


def as_json(survey: FileResults[Classification], weights: str) -> Iterator[bytes]:
    files = [
        {"path": path, "language": found.language, "classification": classification(found)}
        for path, found in survey.files.items()
    ]
    return document({"weights": weights, "files": files}, survey.skipped)


def as_table(survey: FileResults[Classification], view: View) -> str:
    page = TerminalPage(view)
    rows = [_row(path, found) for path, found in survey.files.items()]
    page.section("Classes", "(confidence, and the identifiers that weighed most)", rows)
    labels = Counter(found.label for found in survey.files.values())
    counts = [f"{count:,} {label}" for label, count in labels.most_common() if label]
    counts += [f"{labels[None]:,} of no class"] if labels[None] else []
    read = f"Read {counted(len(survey.files), 'file')}"
    return page.text(f"{read}: {', '.join(counts)}." if counts else f"{read}.", *phrases.left_out(survey.skipped))


def _row(path: str, found: Classification) -> list[Cell]:
    if found.label is None:
        return [("   - no class", "faint"), (path, "place"), ("", "prose")]
    gauge = f"{percent(found.confidence):>4} {found.label}"
    return [(gauge, "strong"), (path, "place"), (", ".join(found.identifiers), "prose")]
