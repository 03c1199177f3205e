"""Measure a repository's recent changes, among which a new one is ranked."""

from collections.abc import Mapping
from contextlib import closing
from itertools import batched

import orjson

from codedefect.base.cache import Cache
from codedefect.base.git import git, present_objects, replace_refs
from codedefect.history.changes import SWEEP_FILES
from codedefect.review.main_line import MainLine
from codedefect.review.written import ChangeSize, change_size, written_lines
from codedefect.workspace.config import Config
from codedefect.workspace.project import Project

MIN_CHANGES, _CHANGES = 20, 100
"""A change is ranked among the last `_CHANGES` that wrote code. With fewer than `MIN_CHANGES` it has no percentile."""
_COMMITS_AT_ONCE, _MAX_COMMITS = 50, 1000


def first_parents(project: Project, head: str, count: int = _MAX_COMMITS) -> list[tuple[str, str]]:
    """Return the newest commits of the main line up to `head`, each with its first parent."""
    listed = git(project.root, "rev-list", "--first-parent", "--parents", f"--max-count={count}", head, "--")
    return [(line[0], line[1]) for line in map(str.split, listed.decode().splitlines()) if len(line) > 1]


def recent_sizes(project: Project, config: Config, head: str, cache: Cache) -> list[ChangeSize]:
    """Return the sizes of the newest changes up to `head` that wrote code. A partial clone gives none."""
    if present_objects(project.root) is not None:
        return []
    attributes = git(project.root, "ls-files", "--stage", "--", "*.gitattributes")
    key = f"sizes {project.root} {replace_refs(project.root)} {config.file_settings} {attributes!r}"
    stored = {commit: ChangeSize(*size) for commit, size in orjson.loads(cache.get(key) or b"{}").items()}
    used: dict[str, ChangeSize] = {}
    for batch in batched(first_parents(project, head), _COMMITS_AT_ONCE, strict=False):
        if sum(bool(size.lines) for size in used.values()) < _CHANGES:
            unknown = {commit: parent for commit, parent in reversed(batch) if commit not in stored}
            sizes = stored | _measure(project, config, unknown) if unknown else stored
            used |= {commit: sizes[commit] for commit, _ in batch}
    if not used.keys() <= stored.keys():
        cache.put(key, orjson.dumps(used, default=tuple))
    return [size for size in used.values() if size.lines][:_CHANGES]


def _measure(project: Project, config: Config, parents: Mapping[str, str]) -> dict[str, ChangeSize]:
    """Return the size of each commit. Of a sweep, only the first files are read, which already make it large."""
    sizes = {}
    with closing(MainLine(project.whole(), config, parents)) as main:
        for commit in parents:
            diffs = list(main.diffs(main.scanned_files(commit)[:SWEEP_FILES]).values())
            sizes[commit] = change_size(diffs, written_lines(diffs), main.has_tests(commit))
    return sizes
