"""Decide whether a scan checked enough for a pass to be trusted. If not, the run exits with 2 after its report."""

from collections import Counter
from collections.abc import Iterator, Mapping

from codedefect.pipelines.open_project import OpenProject
from codedefect.records.scan import Scan
from codedefect.source.analysis import NO_CODE
from codedefect.source.file import NOT_SOURCE
from codedefect.workspace.selection import ABSENT, EXCLUDED, UNSUPPORTED, find_files

_NOT_SOURCE_REASONS = (UNSUPPORTED, NOT_SOURCE, NO_CODE, "submodule", "nested repository")


def run_errors(opened: OpenProject, scan: Scan, is_gate: bool) -> list[str]:
    """Return the errors that make a scan's result untrustworthy.

    A file that failed through an error in codedefect always counts. If the run is a pass-or-fail check (`is_gate`),
    it is also an error when a changed file is missing from the work tree, or when no file was checked although some
    should have been.
    """
    if scan.errors or not is_gate:
        return scan.errors
    for path, reason in scan.skipped if scan.touched is not None else ():
        if reason == ABSENT:
            return [f"{path} is part of the change but not in the work tree; add it with `git sparse-checkout add`"]
    return [] if scan.files else _nothing_checked(opened, scan)


def config_warnings(opened: OpenProject, skipped: Mapping[str, str]) -> Iterator[str]:
    """Yield a warning for each setting that makes the check weaker than the user probably expects."""
    config = opened.config
    if config.include and EXCLUDED in skipped.values():
        whole = find_files(opened.project.whole(), config)
        for glob in config.unused_includes([*(entry.path for entry in whole.entries), *whole.skipped]):
            yield f"`include` has `{glob}`, which matches no source file"
    rules = (rule for rule in config.rules.values() if rule.id in config.selected)
    if config.fail_on and not config.overrides and not any(rule.fails_at(config.fail_on) for rule in rules):
        yield f"this run cannot fail: no selected rule blocks at the level `{config.fail_on}` or higher"


def _nothing_checked(opened: OpenProject, scan: Scan) -> list[str]:
    """Return an error for a scan that scored no file, or an empty list if that is legitimate.

    A change or an explicit list of files may well hold no source code. For those, it is an error only if the config
    excludes every source file in the project.
    """
    project = opened.project
    is_partial = scan.touched is not None or not any((opened.root / target).is_dir() for target in project.targets)
    reasons = Counter(reason.partition(" (")[0] for _, reason in scan.skipped if reason not in _NOT_SOURCE_REASONS)
    if is_partial and EXCLUDED not in reasons:
        return []
    has_source = bool(find_files(project.whole(), opened.config).entries)
    if is_partial and has_source:
        return []
    if not reasons:
        is_elsewhere = has_source and project.targets != {"."}
        return ["nothing was checked: the paths given hold no source file"] if is_elsewhere else []
    advice = "check `include` and `exclude`" if EXCLUDED in reasons else "name the files to scan them"
    counts = ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common())
    return [f"nothing was checked: every source file was left out ({counts}); {advice}"]
