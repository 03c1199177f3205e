"""Find out which findings the baseline accepts, however their code has been renamed, moved or split since."""

import contextlib
from collections.abc import Collection, Iterable, Sequence

from codedefect.base.errors import MissingVersion
from codedefect.base.git import git_or_empty
from codedefect.checks.allowances import Allowances, Comparison
from codedefect.checks.baseline import Baseline
from codedefect.checks.matching import Key, SimilarityIndex, UnitVersion, key_of
from codedefect.checks.versions import Versions, all_units, bare_versions, with_findings
from codedefect.pipelines.comparing import entries_at, read_versions
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.scoring import ScoredFiles
from codedefect.records.scan import Finding
from codedefect.workspace.config import Config
from codedefect.workspace.revisions import Revision, commit_revision
from codedefect.workspace.selection import deleted_files


def accepted_in_scan(
    opened: OpenProject, baseline: Baseline, revision: Revision, scored: ScoredFiles, findings: Sequence[Finding]
) -> Allowances:
    """Return the baseline's allowances for a scan. Only files that differ from their entries are parsed again."""
    entries = {key_of(entry): entry for entry in baseline.entries}
    paths = {finding.unit.path for finding in findings} | {entry.path for entry in baseline.entries}
    bare = (unit for path, file in scored.files.items() if path in paths for unit in bare_versions(file.units))
    units = _relevant(with_findings(bare, findings), entries)
    differing = {unit.path for unit in units if _differs(unit, entries.get(key_of(unit)), opened.config)}
    read, _ = read_versions(opened, [task.entry for task in scored.tasks if task.path in differing])
    units = [unit for unit in units if unit.path not in read] + with_findings(all_units(read), findings)
    return accepted_by(opened, baseline, revision, units, scored.files.keys())


def accepted_by(
    opened: OpenProject, baseline: Baseline, revision: Revision, units: Iterable[UnitVersion], scanned: Collection[str]
) -> Allowances:
    """Return the baseline's allowances for `units`, which come from the files `scanned`.

    An entry of another file counts only if that file is gone, or shows that the code has left it. Otherwise the entry
    would excuse a copy of its function.
    """
    keys = set(map(key_of, baseline.entries))
    now = _relevant(units, keys)
    others = {entry.path for entry in baseline.entries}.difference(scanned)
    gone = deleted_files(opened.project, others) if revision.blobs is None else others - revision.blobs.keys()
    others -= gone
    comparison = Comparison(now, [entry for entry in baseline.entries if entry.path not in others], opened.config)
    if not comparison.uncovered:
        return comparison.allowances

    entries = _with_words(opened, baseline, revision)
    elsewhere = SimilarityIndex([entry for entry in entries if entry.path in others])
    sources = {entry.path for unit in comparison.uncovered for entry in elsewhere.containing(unit)}
    read, _ = read_versions(opened, entries_at(opened, revision, sources))
    earlier = [entry for entry in entries if entry.path not in others or entry.path in read]
    return Comparison(now + _relevant(all_units(read), keys), earlier, opened.config).allowances


def is_about_code(unit: UnitVersion, config: Config) -> bool:
    """Return whether a unit has a finding from a rule about code. Only such entries store their words."""
    return bool(_code_values(unit, config))


def _code_values(unit: UnitVersion, config: Config) -> dict[str, float]:
    rules = config.rules
    return {rule: value for rule, value in unit.values.items() if rule in rules and rules[rule].is_about_code}


def _differs(unit: UnitVersion, entry: UnitVersion | None, config: Config) -> bool:
    before, now = _code_values(entry, config) if entry else {}, _code_values(unit, config)
    return before != now or bool(entry and before and entry.sketch != unit.sketch)


def _relevant(units: Iterable[UnitVersion], keys: Collection[Key]) -> list[UnitVersion]:
    return [unit for unit in units if unit.values or key_of(unit) in keys]


def _with_words(opened: OpenProject, baseline: Baseline, revision: Revision) -> list[UnitVersion]:
    """Return the entries. Those of format 1 get their words from the commit that wrote the baseline, if any."""
    paths = {entry.path for entry in baseline.entries if not len(entry.words) and is_about_code(entry, opened.config)}
    read: Versions = {}
    if paths and not opened.project.why_no_git:
        path = f":(literal){baseline.path.resolve()}"
        if commit := git_or_empty(opened.root, "rev-list", "-1", revision.commit or "HEAD", "--", path):
            with contextlib.suppress(MissingVersion):
                read, _ = read_versions(opened, entries_at(opened, commit_revision(opened.root, commit), paths))
    words = {(key_of(unit), unit.sketch): unit.words for unit in all_units(read)}
    return [entry._replace(words=words.get((key_of(entry), entry.sketch), entry.words)) for entry in baseline.entries]
