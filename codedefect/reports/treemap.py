"""Lay files out by folder, with area in proportion to lines."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from squarify import normalize_sizes, squarify

WIDTH, HEIGHT = 1200, 600
_MARGIN, _TITLE = 2, 15
_MIN_TITLED = 70, 45
_MAX_AT_ONCE = 200


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Treemap(NamedTuple):
    files: dict[str, Box]
    folders: list[tuple[str, Box]]  # those with room for a title


def treemap(lines: Mapping[str, float]) -> Treemap:
    laid = Treemap({}, [])
    pending = [("", lines, Box(0, 0, WIDTH, HEIGHT))] if lines else []
    while pending:
        above, inside, box = pending.pop()
        folder, parts = _parts(above, inside)
        if above and box.width >= _MIN_TITLED[0] and box.height >= _MIN_TITLED[1]:
            laid.folders.append((folder[above[:-1].rfind("/") + 1 : -1], _rounded(box)))
            box = Box(box.x + _MARGIN, box.y + _TITLE, box.width - 2 * _MARGIN, box.height - _TITLE - _MARGIN)
        for name, part in _divided({name: sum(files.values()) for name, files in parts.items()}, box):
            if name.endswith("/"):
                pending.append((name, parts[name], part))
            else:
                laid.files[name] = _rounded(part)
    return laid


def _parts(folder: str, lines: Mapping[str, float]) -> tuple[str, dict[str, dict[str, float]]]:
    """The files by what holds them in the folder. A folder that holds only another one is passed through."""
    while True:
        parts: dict[str, dict[str, float]] = {}
        for path, count in lines.items():
            parts.setdefault(path[: path.find("/", len(folder)) + 1 or None], {})[path] = count
        if len(parts) > 1 or not (only := next(iter(parts))).endswith("/"):
            return folder, parts
        folder = only


def _divided(sizes: Mapping[str, float], box: Box) -> Iterator[tuple[str, Box]]:
    """The library recurses and takes quadratic time, so it gets a large folder in bundles."""
    names = sorted(sizes, key=lambda name: -sizes[name])
    step = -(-len(names) // _MAX_AT_ONCE)
    bundles = [{name: sizes[name] for name in names[start : start + step]} for start in range(0, len(names), step)]
    areas = normalize_sizes([sum(bundle.values()) for bundle in bundles], box.width, box.height)
    for bundle, laid in zip(bundles, squarify(areas, *box), strict=True):
        part = Box(laid["x"], laid["y"], laid["dx"], laid["dy"])
        yield from _divided(bundle, part) if len(bundle) > 1 else dict.fromkeys(bundle, part).items()


def _rounded(box: Box) -> Box:
    return Box(*(round(value, 1) for value in box))
