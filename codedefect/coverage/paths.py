"""Match the names in a coverage report, which may come from another machine, to the project's paths.

A name and a path that end alike suggest a *mapping* from the start of the one to the start of the other, such as from
`C:/ci/shop` to the root, or from nothing to `src/main/java`. The mappings that explain the most names win.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

_Parts = tuple[str, ...]
_Mapping = tuple[_Parts, _Parts]
_MANY_NAMES = 10  # so many make a mapping sure, even if most files in its folder are not the project's
_MAX_NAMESAKES = 300


class Matches(NamedTuple):
    paths: dict[str, str]  # by the report's name
    ambiguous: list[str]


class _Candidate(NamedTuple):
    path: _Parts
    mapping: _Mapping

    @property
    def shared(self) -> int:
        return len(self.path) - len(self.mapping[1])


def match_paths(names: Collection[str], roots: Sequence[str], paths: Iterable[str], report_path: str) -> Matches:
    """Match `names`, which may be relative to one of `roots`. Of several paths, the nearest to the report wins."""
    endings: defaultdict[_Parts, list[_Parts]] = defaultdict(list)
    for parts in (tuple(path.split("/")) for path in paths):
        for start in range(len(parts)):
            endings[parts[start:]].append(parts)
    spellings = {name: {_parts(name, root) for root in ("", *roots)} for name in names}
    candidates = {
        name: {x for each in found for x in _candidates(each, endings)}
        for name, found in spellings.items()
        if any(each[-1:] in endings for each in found)
    }
    votes = Counter(mapping for found in candidates.values() for mapping in {each.mapping for each in found})
    in_folder = Counter(each[:end] for found in spellings.values() for each in found for end in range(len(each)))
    most, near = max(votes.values(), default=0), _parts(report_path)

    def is_credible(candidate: _Candidate) -> bool:
        """A library's `util.h` must not be taken for the project's."""
        folder, count = candidate.mapping[0], votes[candidate.mapping]
        is_more_than_a_name = candidate.shared > 1 or count > 1 or count == most
        return not folder or count >= _MANY_NAMES or (2 * count >= in_folder[folder] and is_more_than_a_name)

    def strength(candidate: _Candidate) -> tuple[int, ...]:
        nearness = len(list(takewhile(bool, map(str.__eq__, candidate.path[:-1], near[:-1], strict=False))))
        return nearness, votes[candidate.mapping], candidate.shared

    chosen: dict[str, _Candidate] = {}
    ambiguous = []
    for name, found in candidates.items():
        if credible := list(filter(is_credible, found)):
            best = max(credible, key=strength)
            if any(other.path != best.path and strength(other) == strength(best) for other in credible):
                ambiguous.append(name)
            else:
                chosen[name] = best
    # Two names that differ in the part which they share with a path are two files, and the weaker is not ours.
    strongest = {each.path: each for each in sorted(chosen.values(), key=strength)}
    kept = {name: each for name, each in chosen.items() if each.shared >= strongest[each.path].shared}
    return Matches({name: "/".join(each.path) for name, each in kept.items()}, ambiguous)


def _parts(name: str, root: str = "") -> _Parts:
    name = name.replace("\\", "/")
    return tuple(posixpath.normpath(posixpath.join(root.replace("\\", "/"), name) if root else name).split("/"))


def _candidates(name: _Parts, endings: dict[_Parts, list[_Parts]]) -> Iterator[_Candidate]:
    """Yield the paths that share the longest ending with a name, and any other with which the name ends."""
    is_longest = True
    for start in range(len(name)):
        if alike := endings.get(ending := name[start:]):
            for path in alike if is_longest and len(alike) <= _MAX_NAMESAKES else [ending] * (ending in alike):
                yield _Candidate(path, (name[:start], path[: -len(ending)]))
            is_longest = False
