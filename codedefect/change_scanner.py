"""A scan of a change: score its files before and after, and report only what it touched and made new or worse."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import closing
from dataclasses import replace

from codedefect.checks.known import Known, entries_of
from codedefect.checks.matching import key_of
from codedefect.checks.of_change import change_findings
from codedefect.checks.review import OLDER
from codedefect.checks.touches import FileEdit
from codedefect.files.changed import Changed
from codedefect.files.find import sort_out
from codedefect.files.kinds import ALL_KINDS, TESTS
from codedefect.files.text import read_file, to_utf8
from codedefect.git import Blobs, ask, encoded, index_blobs, tree_blobs
from codedefect.history.partners import Partner, partners_of
from codedefect.history.repository import History, no_history
from codedefect.results import Finding, Scan, ScoredFile, Touched, failures
from codedefect.scanner import Scanner
from codedefect.unit import Unit
from codedefect.worker import Task, in_order


def scan_change(scanner: Scanner, changed: Changed) -> Scan:
    """Each side is scored with the history that it had, so the side after agrees with a full scan."""
    project, config = scanner.project, scanner.config
    tree = index_blobs(project.root) if changed.is_staged else None
    found = sort_out(project, filter(project.covers, changed.files), config, tree, changed.is_staged)
    if not found.tasks:
        return scanner.conclude(no_history(), {}, found.skipped, [], touched=[])
    if _is_baseline_older(scanner, changed):
        scanner = replace(scanner, baseline=None)
    head = scanner.head()
    history = scanner.history_at(head)
    earlier = history if changed.base == head else scanner.history_at(changed.base)

    def task_after(task: Task) -> Task:
        old = changed.files[task.path].old
        is_moved = old and history.index and task.path not in history.index.tree
        return task._replace(history=history.of(old[0] if old and is_moved else task.path))

    # Earlier versions go under today's paths. Deleted files come too, since functions may have moved out of them.
    new_side = list(map(task_after, found.tasks))
    deleted = sort_out(project.whole(), dict(changed.deleted), config, dict(changed.deleted)).tasks
    old_side = [task._replace(history=earlier.of(task.path)) for task in deleted]
    for task in found.tasks:
        if old := changed.files[task.path].old:
            wanted = task.wanted | (ALL_KINDS - TESTS)
            old_side.append(task._replace(blob=old[1], wanted=wanted, history=earlier.of(old[0])))
    (after, skipped), (before, skipped_before) = (
        scanner.score(history, new_side, old_side)
        if earlier is history
        else scanner.score(history, new_side) + scanner.score(earlier, old_side)
    )

    units, old_units = units_of(after), {key_of(unit): unit for unit in units_of(before)}
    older = _known(scanner, units, before)
    was = {key: old_units[key_of(entry)] for key, entry in older.earlier.items()}
    partners = _partners_left_out(after, changed, earlier)
    touched: list[Touched] = []
    findings: list[Finding] = []
    for path, edit in _edits(scanner, changed, before, after):
        here, rules = edit.touched(was), config.rules_for(path)
        touched += here
        keys = {key_of(item.after) for item in here}
        of_code = (item for item in scanner.findings_in({path: after[path]}) if key_of(item.unit) in keys)
        given = (*of_code, *change_findings(here, rules, partners[path]))
        findings += map(edit.on_changed_line, given)

    known = [(OLDER, older)]
    if changed.merging:
        known.append((OLDER, _known(scanner, units, _being_merged(scanner, changed.merging, after))))
    scan = scanner.conclude(history, after, found.skipped | skipped, findings, known, touched)
    scan = replace(scan, errors=scan.errors or failures(in_order(skipped_before)))
    return scanner.annotated(scan, new_side)


def units_of(files: Mapping[str, ScoredFile]) -> list[Unit]:
    return [unit for file in files.values() for unit in file.units]


def _is_baseline_older(scanner: Scanner, changed: Changed) -> bool:
    """A change can accept its findings by renewing the baseline. An older one would only excuse a relapse."""
    root = scanner.project.root
    if not (changed.base and scanner.baseline and (path := scanner.baseline.path.resolve()).is_relative_to(root)):
        return False
    stored = ask(root, "cat-file", "blob", f"{changed.base}:{path.relative_to(root).as_posix()}")
    return encoded(stored).split() == path.read_bytes().split()


def _known(scanner: Scanner, units: list[Unit], files: Mapping[str, ScoredFile]) -> Known:
    return Known.among(units, entries_of(scanner.findings_in(files), units_of(files)))


def _being_merged(scanner: Scanner, commit: str, paths: Collection[str]) -> dict[str, ScoredFile]:
    """What the other branch already had is not the merge's doing."""
    tree = tree_blobs(scanner.project.root, commit)
    return scanner.score(no_history(), [Task(path, tree[path]) for path in paths if path in tree])[0].files


def _edits(
    scanner: Scanner, changed: Changed, before: Mapping[str, ScoredFile], after: Mapping[str, ScoredFile]
) -> Iterator[tuple[str, FileEdit]]:
    with closing(Blobs(scanner.project.root)) as blobs:
        for path, file in after.items():
            blob, old = changed.files[path]
            new_text = blobs.read(blob) if blob else read_file(scanner.project.root, path)
            old_text = blobs.read(old[1]) if old and path in before else b""
            yield path, FileEdit(to_utf8(old_text or b""), to_utf8(new_text or b""), before.get(path), file)


def _partners_left_out(paths: Collection[str], changed: Changed, history: History) -> dict[str, dict[str, Partner]]:
    old_paths = {path: file.old[0] if file.old else path for path, file in changed.files.items()}
    partners = partners_of([old_paths[path] for path in paths], history.index) if history.index else {}
    included = {*old_paths.values(), *(path for path, _ in changed.deleted)}
    return {
        path: {other: how for other, how in partners.get(old_paths[path], {}).items() if other not in included}
        for path in paths
    }
