"""Compute the treemap of the HTML report: files nested by folder, each with an area proportional to its lines."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from squarify import normalize_sizes, squarify

WIDTH, HEIGHT = 1200, 600
_MARGIN, _TITLE_HEIGHT = 2, 15
_MIN_TITLED_SIZE = 70, 45  # the width and height that a folder needs to get a title
_MAX_BUNDLES = 200


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Treemap(NamedTuple):
    files: dict[str, Box]
    folders: list[tuple[str, Box]]  # those with room for a title


def treemap(lines: Mapping[str, float]) -> Treemap:
    """Return the rectangles of the files and folders, given each file's line count by path."""
    layout = Treemap({}, [])
    pending = [("", lines, Box(0, 0, WIDTH, HEIGHT))] if lines else []
    while pending:
        prefix, inside, box = pending.pop()
        folder, parts = _group_by_child(prefix, inside)
        if prefix and box.width >= _MIN_TITLED_SIZE[0] and box.height >= _MIN_TITLED_SIZE[1]:
            layout.folders.append((folder[prefix[:-1].rfind("/") + 1 : -1], _rounded(box)))
            box = Box(
                box.x + _MARGIN, box.y + _TITLE_HEIGHT, box.width - 2 * _MARGIN, box.height - _TITLE_HEIGHT - _MARGIN
            )
        for name, part in _split_box({name: sum(files.values()) for name, files in parts.items()}, box):
            if name.endswith("/"):
                pending.append((name, parts[name], part))
            else:
                layout.files[name] = _rounded(part)
    return layout


def _group_by_child(folder: str, lines: Mapping[str, float]) -> tuple[str, dict[str, dict[str, float]]]:
    """Group the files by the direct child of `folder` that holds them, and return the folder and the groups.

    If the folder holds nothing but one subfolder, this descends into that subfolder and returns it instead.
    """
    while True:
        parts: dict[str, dict[str, float]] = {}
        for path, count in lines.items():
            parts.setdefault(path[: path.find("/", len(folder)) + 1 or None], {})[path] = count
        if len(parts) > 1 or not (only := next(iter(parts))).endswith("/"):
            return folder, parts
        folder = only


def _split_box(sizes: Mapping[str, float], box: Box) -> Iterator[tuple[str, Box]]:
    """Split `box` into one rectangle for each name, with areas in proportion to `sizes`.

    `squarify` is recursive and takes quadratic time, so a large folder is laid out in bundles that are then subdivided.
    """
    names = sorted(sizes, key=lambda name: -sizes[name])
    step = -(-len(names) // _MAX_BUNDLES)
    bundles = [{name: sizes[name] for name in names[start : start + step]} for start in range(0, len(names), step)]
    areas = normalize_sizes([sum(bundle.values()) for bundle in bundles], box.width, box.height)
    for bundle, rectangle in zip(bundles, squarify(areas, *box), strict=True):
        part = Box(rectangle["x"], rectangle["y"], rectangle["dx"], rectangle["dy"])
        yield from _split_box(bundle, part) if len(bundle) > 1 else dict.fromkeys(bundle, part).items()


def _rounded(box: Box) -> Box:
    return Box(*(round(value, 1) for value in box))
