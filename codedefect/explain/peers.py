"""A function's or file's metrics beside the rest of its repository."""

import hashlib
import zlib
from contextlib import closing, suppress
from functools import partial

import orjson

from codedefect.cache import Cache
from codedefect.errors import Unscannable
from codedefect.explain.record import Percentiles
from codedefect.files.find import find_files
from codedefect.files.text import read_file
from codedefect.pool import work_through
from codedefect.scanner import Scanner
from codedefect.unit import Unit
from codedefect.worker import Task, sorted_out

METRICS = "lines", "cyclomatic", "cognitive", "nesting", "parameters", "halstead_volume"
MOST_FILES = 60
"""A larger repository is sampled, by a hash of each path, so that an answer takes no longer there."""
_Peers = dict[str, dict[str, list[float]]]  # for files and for functions, each metric's values


def percentiles(unit: Unit, scanner: Scanner) -> Percentiles:
    found = find_files(scanner.project, scanner.config)
    tasks = sorted(found.tasks, key=lambda task: zlib.crc32(task.path.encode()))[:MOST_FILES]
    key = hashlib.sha256(repr(scanner.config.include_tests).encode())
    for task in tasks:
        key.update(repr((task.path, sorted(task.kinds), sorted(task.wanted))).encode())
        with suppress(Unscannable):
            key.update(read_file(scanner.project.root, task.path))
    with closing(Cache(scanner.cache)) as cache:
        stored = cache.get(f"peers {key.hexdigest()}")
        cache.close()
        if not stored:
            cache.put(f"peers {key.hexdigest()}", stored := orjson.dumps(_measure(tasks, scanner)))
    peers = orjson.loads(stored)["functions" if unit.name else "files"]
    shares = {
        name: sum(value < unit.metrics[name] for value in values) / len(values)
        for name, values in peers.items()
        if values and name in unit.metrics
    }
    return Percentiles(shares, len(peers["lines"]), len(found.tasks) > MOST_FILES)


def _measure(tasks: list[Task], scanner: Scanner) -> _Peers:
    from codedefect.measurer import Measurer

    start = partial(Measurer, scanner.project.root, scanner.config.include_tests, METRICS)
    files = sorted_out(tasks, work_through(tasks, start, scanner.jobs))[0].values()
    return {
        level: {
            name: [value for file in files for value in file.metrics.get(name, [])[part] if value is not None]
            for name in METRICS
        }
        for level, part in (("files", slice(1)), ("functions", slice(1, None)))
    }
