"""A scan from end to end: find the files, read their history, score them, and apply the rules."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from codedefect.cache import Cache
from codedefect.checks.baseline import Baseline
from codedefect.checks.findings import unit_findings
from codedefect.checks.known import Known
from codedefect.checks.review import IN_BASELINE, advising_on_risk, misspelt_ignores, sift
from codedefect.config import Config, unread_configs
from codedefect.files.changed import staged_renames
from codedefect.files.find import EXCLUDED, UNSUPPORTED, Found, find_files, gone_files
from codedefect.files.project import Project
from codedefect.git import commit_named
from codedefect.history.fixes import fix_test
from codedefect.history.repository import History, no_history, read_history
from codedefect.networks import HAG_SDP, HDHGN, for_scan
from codedefect.pool import Progress, recall_or_work, usable_cores, work_through
from codedefect.results import Finding, Scan, ScoredFile, Touched, failures
from codedefect.scoring.model import load_model
from codedefect.scoring.scorer import Scorer, Setup
from codedefect.scoring.table import Stack, UnitTable
from codedefect.worker import Quoter, Task, in_order, sorted_out

MOST_CLASSIFIED = 20
_NO_SOURCE = (UNSUPPORTED, "no code", "submodule", "nested repository")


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
    most_classified: int = 0  # files
    most_quoted: int = 0  # functions
    cache: Path | None = None
    jobs: int = field(default_factory=usable_cores)
    progress: Progress = lambda done, total: None

    @cached_property
    def _risk_weights(self) -> Path | None:
        return for_scan(self.weights, HAG_SDP)

    def scan(self) -> Scan:
        """Everything in the project's targets, as it is in the work tree."""
        with ThreadPoolExecutor(1) as background:
            finding = background.submit(find_files, self.project, self.config)
            history = self.history_at(self.head())
        found = finding.result()
        tasks = self.tasks(found, history)
        files, skipped = self.score(history, tasks)[0]
        return self.annotated(self.conclude(history, files, found.skipped | skipped, self.findings_in(files)), tasks)

    def unchecked(self, scan: Scan, is_partial: bool) -> list[str]:
        """An error if a run that could fail has read nothing, though the project has source files.

        A change, or a list of files, may well hold no source. That is an error only if the settings leave none at all.
        """
        if scan.files or (is_partial and all(reason != EXCLUDED for _, reason in scan.skipped)):
            return []
        whole = find_files(self.project.whole(), self.config)
        reasons = Counter(reason.partition(" (")[0] for _, reason in scan.skipped if reason not in _NO_SOURCE)
        if is_partial and whole.tasks:
            return []
        if not reasons:
            is_elsewhere = self.project.targets != {"."} and whole.tasks
            return ["nothing was checked: the paths given hold no source file"] if is_elsewhere else []
        cure = "check `include` and `exclude`" if EXCLUDED in reasons else "name the files to scan them"
        counts = ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common())
        return [f"nothing was checked: every source file was left out ({counts}); {cure}"]

    def tasks(self, found: Found, history: History) -> list[Task]:
        """For files of the work tree."""
        renamed = staged_renames(self.project, history.state.head) if history.index else {}
        return [task._replace(history=history.of(renamed.get(task.path, task.path))) for task in found.tasks]

    def scorer(self, history: History) -> Callable[[], Scorer]:
        timeline = history.index.timeline if history.index else None
        setup = Setup(
            self.project.root, self._risk_weights, self.cache, timeline, self.config.include_tests, history.replacements
        )
        return partial(Scorer, setup)

    def findings_in(self, files: Mapping[str, ScoredFile]) -> list[Finding]:
        """Files under the same overrides are checked together."""
        config = self.config
        groups: dict[tuple[bool, ...], list[UnitTable]] = {}
        for path, file in files.items():
            groups.setdefault(tuple(each.matches(path) for each in config.overrides), []).append(file.units)
        checked = (unit_findings(Stack(group), config.rules_for(group[0].path)) for group in groups.values())
        return [finding for findings in checked for finding in findings]

    def head(self) -> str:
        return "" if self.project.no_git else commit_named(self.project.root, "HEAD")

    def history_at(self, commit: str) -> History:
        """The weights load meanwhile, so that broken ones fail before any file is scored."""
        with ThreadPoolExecutor(1) as background:
            reading = background.submit(self._read_history, commit)
            load_model(self._risk_weights)
        return reading.result()

    def _read_history(self, commit: str) -> History:
        if not self.use_history:
            return no_history()
        if not commit:
            return no_history(self.project.no_git or "there is no commit yet")
        return read_history(self.project.root, commit, fix_test(self.config.fix_pattern), Cache(self.cache), self.jobs)

    def score(self, history: History, *sides: Sequence[Task]) -> list[Scored]:
        """Each side holds a path at most once. They are scored together, to share the processes."""
        tasks = [task for side in sides for task in side]
        outcomes = iter(recall_or_work(tasks, self.scorer(history), self.jobs, self.progress))
        return [Scored(*sorted_out(side, [next(outcomes) for _ in side])) for side in sides]

    def annotated(self, scan: Scan, tasks: Sequence[Task]) -> Scan:
        """With the classes of its riskiest files, and the source of its riskiest functions."""
        if self.most_quoted:
            quoted = {unit.path for unit in scan.riskiest_functions(self.most_quoted)}
            chosen = [task for task in tasks if task.path in quoted]
            sources, _ = sorted_out(chosen, work_through(chosen, partial(Quoter, self.project.root, None), 1))
            scan = replace(scan, sources=sources)
        if not self.most_classified:
            return scan
        from codedefect.classes.classifier import Classifier

        riskiest = {unit.path for unit in scan.riskiest_files(self.most_classified)}
        tasks = [task for task in tasks if task.path in riskiest]
        start = partial(Classifier, self.project.root, self.cache, for_scan(self.weights, HDHGN))
        classes, failed = sorted_out(tasks, recall_or_work(tasks, start, self.jobs))
        notes = [f"did not classify {path}: {reason}" for path, reason in failed.items()]
        return replace(
            scan, classes=classes, notes=scan.notes + notes, errors=scan.errors or failures(in_order(failed))
        )

    def conclude(
        self,
        history: History,
        files: Mapping[str, ScoredFile],
        skipped: Mapping[str, str],
        findings: Sequence[Finding],
        known: Iterable[tuple[str, Known]] = (),
        touched: list[Touched] | None = None,
    ) -> Scan:
        weights = load_model(self._risk_weights).checksum
        if self.baseline:
            known = [(IN_BASELINE, self._accepted(self.baseline, files)), *known]
            findings = findings if self.baseline.weights == weights else advising_on_risk(findings)
        ignoring = [file.units[0] for file in files.values() if file.units.labels.ignored_rules]
        kept, hidden = sift(findings, list(known))
        return Scan(
            history=history.state,
            weights=weights,
            files=list(files.values()),
            skipped=in_order(skipped),
            rules=[rule for rule in self.config.rules.values() if rule.id in self.config.selected],
            findings=kept,
            hidden=hidden,
            touched=touched,
            notes=[
                *unread_configs(self.project.root, files, self.config),
                *misspelt_ignores(ignoring, self.config.rules),
            ],
            errors=failures(in_order(skipped)),
        )

    def _accepted(self, baseline: Baseline, files: Mapping[str, ScoredFile]) -> Known:
        """An entry is free to match elsewhere only if its file was scanned or is gone."""
        gone = gone_files(self.project, {entry.path for entry in baseline.entries}.difference(files))
        entries = [entry for entry in baseline.entries if entry.path in files or entry.path in gone]
        return Known.among([unit for file in files.values() for unit in file.units.identities()], entries)
