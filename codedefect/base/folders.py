"""Divide a project's files into folders, each taken whole, at a depth that tells a reader something."""

from collections import Counter
from collections.abc import Mapping

_LARGEST_SHARE = 2 / 3
_ENOUGH_FOLDERS, _NOTABLE_SHARE = 5, 0.01


def folder_groups(sizes: Mapping[str, int]) -> dict[str, str]:
    """Map each path to its group: a folder with all below it, as `src/driver`, or its own files alone, as `src/*`.

    The largest folder is divided until none holds most of the code, and there are enough of some size.
    """
    group_of, total = {path: _below("", path) for path in sizes}, sum(sizes.values())
    while True:
        totals = Counter[str]()
        for path, group in group_of.items():
            totals[group] += sizes[path]
        divisible = {group for path, group in group_of.items() if path.rpartition("/")[0].startswith(f"{group}/")}
        largest = max(sorted(divisible), key=totals.__getitem__, default="")
        notable = sum(size >= _NOTABLE_SHARE * total for size in totals.values())
        needed = _LARGEST_SHARE if notable >= _ENOUGH_FOLDERS else 1 / _ENOUGH_FOLDERS
        if not largest or totals[largest] <= needed * total:
            return group_of
        group_of |= {path: _below(f"{largest}/", path) for path, group in group_of.items() if group == largest}


def _below(folder: str, path: str) -> str:
    name, has_more, _ = path.removeprefix(folder).partition("/")
    return folder + (name if has_more else "*")
