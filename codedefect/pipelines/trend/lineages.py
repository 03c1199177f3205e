"""Follow files and functions through the snapshots, across renames and moves, and find how their complexity went."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from codedefect.checks.matching import Key, SimilarityIndex, UnitVersion, key_of, match
from codedefect.checks.versions import bare_versions
from codedefect.pipelines.trend.snapshots import Snapshot
from codedefect.records.trend import COMPLEX
from codedefect.source.contents import word_id, word_ids

_MIN_DIFFERENCE = 3
_MIN_WORDS_ELSEWHERE = 15  # a smaller function in another file shares its words by chance


@dataclass
class Run:
    """Steps from one snapshot to the next, in which a function's complexity only rose or only fell."""

    start: int  # the index of the snapshot before, as `end` is of that after
    end: int
    before: int  # 0 for a new function
    after: int
    versions: list[UnitVersion]  # the function at each of those snapshots, under its name and path of the time
    parts: list[UnitVersion] = field(default_factory=list)  # the functions that were split off

    @property
    def difference(self) -> int:
        """How much worse it got. A split gains only as much as its most complex part is simpler."""
        if self.after < self.before:
            return min(max([self.after, *map(complexity, self.parts)]) - self.before, 0)
        return self.after - (self.before or COMPLEX)

    def sure_parts(self) -> list[UnitVersion]:
        """Return the parts inside the function, or named by it or by another part. Others may be alike by chance."""
        mentioned = {word for unit in (*self.versions[1:], *self.parts) for word in word_ids(unit.words).tolist()}
        inside = tuple(f"{unit.name}." for unit in self.versions)
        named = (word_id(part.name.rpartition(".")[2].encode()) in mentioned for part in self.parts)
        return [
            part for part, is_named in zip(self.parts, named, strict=True) if is_named or part.name.startswith(inside)
        ]

    def still_holds(self, now: int) -> bool:
        """Return whether it is large enough to tell, and half of it or more remains at today's complexity."""
        is_large = abs(self.difference) >= _MIN_DIFFERENCE and max(self.before, self.after) > COMPLEX
        origin = self.before or COMPLEX
        return is_large and (now - origin) / (self.after - origin) >= 1 / 2 and (self.before > 0 or now > COMPLEX)


def complexity(unit: UnitVersion) -> int:
    return int(unit.values["cyclomatic"])


def follow(snapshots: Sequence[Snapshot]) -> tuple[dict[Key, list[Run]], dict[str, str]]:
    """Return the runs of today's functions, and today's path of each file of the first snapshot."""
    runs: dict[Key, list[Run]] = {}
    first_paths = {path: path for path in snapshots[0]}  # by the path in the latest snapshot so far
    gone: dict[str, str] = {}  # the last path of each deleted file, by its first
    for step, (old, new) in enumerate(pairwise(snapshots)):
        before, after = _differing(old, new)
        earlier = _matched(after, before)
        split_from = _splits(before, after, earlier)
        carried = {key_of(unit): runs.pop(key_of(unit), []) for unit in before}
        files = {unit.path: first_paths.pop(unit.path) for unit in before if not unit.name and unit.path in first_paths}
        for unit in after:
            was = earlier.get(key_of(unit))
            if not unit.name:
                first_paths |= {unit.path: files.pop(was.path)} if was and was.path in files else {}
            elif was:
                parts = [part for part, source in split_from.values() if source is was]
                runs[key_of(unit)] = _extended(carried[key_of(was)], step, was, unit, parts)
            elif key_of(unit) not in split_from:
                runs[key_of(unit)] = _extended([], step, None, unit, [])
        gone |= {first: path for path, first in files.items()}
    return runs, gone | {first: path for path, first in first_paths.items()}


def _differing(old: Snapshot, new: Snapshot) -> tuple[list[UnitVersion], list[UnitVersion]]:
    """Return the units of each snapshot that the other does not have in the same form."""

    def versions(snapshot: Snapshot, other: Snapshot) -> Iterator[tuple[tuple[Key, int, int], UnitVersion]]:
        for path, file in snapshot.items():
            if other.get(path) is not file:
                values = file.rows["cyclomatic"].tolist()
                for unit, words, value in zip(bare_versions(file.table(path)), file.words, values, strict=True):
                    # With `values`, a callback is matched only by its code, and not by its made-up name.
                    yield (key_of(unit), unit.sketch, value), unit._replace(words=words, values={"cyclomatic": value})

    before, after = dict(versions(old, new)), dict(versions(new, old))
    return [before[x] for x in before if x not in after], [after[x] for x in after if x not in before]


def _matched(after: Sequence[UnitVersion], before: Sequence[UnitVersion]) -> dict[Key, UnitVersion]:
    """A function that keeps its name and place is the same one, even if a new helper took most of its code."""
    old = {key_of(unit): unit for unit in before if not unit.name.endswith(">")}
    same = {key_of(unit): old[key_of(unit)] for unit in after if key_of(unit) in old}
    return same | match(*([unit for unit in side if key_of(unit) not in same] for side in (after, before)))


def _splits(
    before: Sequence[UnitVersion], after: Sequence[UnitVersion], earlier: dict[Key, UnitVersion]
) -> dict[Key, tuple[UnitVersion, UnitVersion]]:
    """Return each new function that took its code from a complex one which got simpler, with that one."""
    later = {key_of(earlier[key_of(unit)]): complexity(unit) for unit in after if key_of(unit) in earlier}
    shrunk = [x for x in before if x.name and complexity(x) > max(COMPLEX, later.get(key_of(x), 0))]
    index, found = SimilarityIndex(shrunk), {}
    for unit in after if shrunk else ():
        if unit.name and key_of(unit) not in earlier and complexity(unit) > 1:
            sources = [x for x in index.containing(unit) if complexity(unit) < complexity(x) + _MIN_DIFFERENCE]
            sources = [x for x in sources if x.path == unit.path or len(unit.words) >= _MIN_WORDS_ELSEWHERE]
            if source := max(sources, key=lambda each: each.path == unit.path, default=None):
                found[key_of(unit)] = unit, source
    return found


def _extended(
    runs: list[Run], step: int, was: UnitVersion | None, unit: UnitVersion, parts: list[UnitVersion]
) -> list[Run]:
    before, after, versions = complexity(was) if was else 0, complexity(unit), [was, unit] if was else [unit]
    if after == before:
        return runs
    if runs and (runs[-1].after > runs[-1].before) == (after > before):
        last = runs[-1]
        return [*runs[:-1], Run(last.start, step + 1, last.before, after, last.versions + versions, last.parts + parts)]
    return [*runs, Run(step, step + 1, before, after, versions, parts)]
