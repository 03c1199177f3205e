"""Compare a function's or file's metrics with those of the other functions or files in its repository."""

import hashlib
import zlib
from contextlib import closing, suppress
from functools import partial

import orjson

from codedefect.base.cache import Cache
from codedefect.base.errors import Unscannable
from codedefect.base.text import read_file
from codedefect.pipelines.explain.record import Percentiles
from codedefect.pipelines.open_project import OpenProject
from codedefect.records.unit import Unit
from codedefect.workers.pool import run_tasks
from codedefect.workers.worker import Task, partition_outcomes
from codedefect.workspace.selection import find_files

_COMPARED_METRICS = "lines", "cyclomatic", "cognitive", "nesting", "parameters", "halstead_volume"
MAX_FILES = 60
"""The most files to compare with. A larger repository is sampled by a hash of each path, to bound the run time."""
_Peers = dict[str, dict[str, list[float]]]  # for files and for functions, each metric's values


def percentiles(unit: Unit, opened: OpenProject) -> Percentiles:
    """Return, for each compared metric, the share of functions (or files) with a lower value than `unit`.

    The measurements are cached under a hash of the sampled files.
    """
    selection = find_files(opened.project, opened.config)
    sample = sorted(selection.entries, key=lambda entry: zlib.crc32(entry.path.encode()))[:MAX_FILES]
    tasks, key = list(map(Task, sample)), hashlib.sha256()
    for entry in sample:
        key.update(
            repr((entry.path, sorted(entry.kinds), sorted(entry.allowed_kinds), entry.with_inline_tests)).encode()
        )
        with suppress(Unscannable):
            key.update(read_file(opened.root, entry.path))
    with closing(Cache(opened.cache)) as cache:
        stored = cache.get(f"peers {key.hexdigest()}")
        cache.close()
        if not stored:
            cache.put(f"peers {key.hexdigest()}", stored := orjson.dumps(_measure(tasks, opened)))
    peers = orjson.loads(stored)["functions" if unit.name else "files"]
    shares = {
        name: sum(value < unit.metrics[name] for value in values) / len(values)
        for name, values in peers.items()
        if values and name in unit.metrics
    }
    return Percentiles(shares, len(peers["lines"]), len(selection.entries) > MAX_FILES)


def _measure(tasks: list[Task], opened: OpenProject) -> _Peers:
    from codedefect.workers.measurer import Measurer

    factory = partial(Measurer, opened.root, _COMPARED_METRICS)
    files = partition_outcomes(tasks, run_tasks(tasks, factory, opened.jobs))[0].values()
    return {
        level: {
            name: [value for file in files for value in file.metrics.get(name, [])[part] if value is not None]
            for name in _COMPARED_METRICS
        }
        for level, part in (("files", slice(1)), ("functions", slice(1, None)))
    }
