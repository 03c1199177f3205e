"""A scan from end to end: find the files, read their history, score them, and apply the rules."""

import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from codedefect.cache import Cache
from codedefect.checks.baseline import Baseline
from codedefect.checks.findings import unit_findings
from codedefect.checks.known import Known
from codedefect.checks.review import IN_BASELINE, advising_on_risk, misspelt_ignores, sift
from codedefect.config import Config
from codedefect.files.changed import staged_renames
from codedefect.files.find import find_files
from codedefect.files.project import Project
from codedefect.git import commit_named
from codedefect.history.fixes import fix_test
from codedefect.history.repository import History, no_history, read_history
from codedefect.results import Finding, Scan, ScoredFile, Skipped, Touched, Unit
from codedefect.scoring.model import load_model
from codedefect.scoring.pool import Progress, score_all
from codedefect.scoring.scorer import Setup, Task


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Scored(NamedTuple):
    files: dict[str, ScoredFile]
    skipped: dict[str, str]  # path -> reason


@dataclass(frozen=True)
class Scanner:
    project: Project
    config: Config
    baseline: Baseline | None = None
    weights: Path | None = None
    use_history: bool = True
    cache: Path | None = None
    jobs: int = field(default_factory=usable_cores)
    progress: Progress = lambda done, total: None

    def scan(self) -> Scan:
        """Everything in the project's targets, as it is in the work tree."""
        with ThreadPoolExecutor(1) as background:
            finding = background.submit(find_files, self.project, self.config)
            history = self.history_at(self.head())
        found = finding.result()
        renamed = staged_renames(self.project, history.state.head) if history.index else {}
        tasks = [Task(path, None, path in found.wanted, history.of(renamed.get(path, path))) for path in found.paths]
        files, skipped = self.score(history, tasks)[0]
        return self.conclude(history, files, found.skipped | skipped, self.findings_in(files))

    def findings_in(self, files: Mapping[str, ScoredFile]) -> list[Finding]:
        return [item for path, file in files.items() for item in unit_findings(file.units, self.config.rules_for(path))]

    def head(self) -> str:
        return "" if self.project.no_git else commit_named(self.project.root, "HEAD")

    def history_at(self, commit: str) -> History:
        """The weights load meanwhile, so that broken ones fail before any file is scored."""
        with ThreadPoolExecutor(1) as background:
            reading = background.submit(self._read_history, commit)
            load_model(self.weights)
        return reading.result()

    def _read_history(self, commit: str) -> History:
        if not self.use_history:
            return no_history()
        if not commit:
            return no_history(self.project.no_git or "there is no commit yet")
        return read_history(self.project.root, commit, fix_test(self.config.fix_pattern), Cache(self.cache), self.jobs)

    def score(self, history: History, *sides: Sequence[Task]) -> list[Scored]:
        """Each side holds a path at most once. They are scored together, to share the processes."""
        setup = Setup(self.project.root, self.weights, self.cache, history.index.timeline if history.index else None)
        outcomes = iter(score_all([task for side in sides for task in side], setup, self.jobs, self.progress))
        results = [Scored({}, {}) for _ in sides]
        for side, (files, skipped) in zip(sides, results, strict=True):
            for task, outcome in zip(side, outcomes, strict=False):
                if isinstance(outcome, Skipped):
                    skipped[task.path] = outcome.reason
                else:
                    files[task.path] = outcome
        return results

    def conclude(
        self,
        history: History,
        files: Mapping[str, ScoredFile],
        skipped: Mapping[str, str],
        findings: Sequence[Finding],
        known: Iterable[tuple[str, Known]] = (),
        touched: list[Touched] | None = None,
    ) -> Scan:
        weights = load_model(self.weights).checksum
        if self.baseline:
            known = [(IN_BASELINE, self._accepted(self.baseline, files)), *known]
            findings = findings if self.baseline.weights == weights else advising_on_risk(findings)
        kept, hidden = sift(findings, list(known))
        return Scan(
            history=history.state,
            weights=weights,
            files=list(files.values()),
            skipped=[
                Skipped(os.fsencode(path).decode(errors="backslashreplace"), skipped[path]) for path in sorted(skipped)
            ],
            rules=[rule for rule in self.config.rules.values() if rule.id in self.config.selected],
            findings=kept,
            hidden=hidden,
            touched=touched,
            notes=list(misspelt_ignores([file.units[0] for file in files.values()], self.config.rules)),
        )

    def _accepted(self, baseline: Baseline, files: Mapping[str, ScoredFile]) -> Known:
        """An entry is free to match elsewhere only if its file was scanned or is gone."""
        root = self.project.root
        entries = [entry for entry in baseline.entries if entry.path in files or not (root / entry.path).exists()]
        return Known.among(units_of(files), entries)


def units_of(files: Mapping[str, ScoredFile]) -> list[Unit]:
    return [unit for file in files.values() for unit in file.units]
