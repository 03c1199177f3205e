"""The source listings of the page. They are packed in chunks, so that it unpacks only what a reader opens."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from codedefect.coverage.weighing import statements_run
from codedefect.records.scan import Scan, ScoredFile
from codedefect.reports import heat
from codedefect.reports.html.packing import packed

_CHUNK_CHARACTERS = 250_000
_STEPS_PER_HALVING, _COLDEST = 3, 40
# Code such as `a@b.size` is no address, so this asks for a usual top-level domain.
_DOMAIN = re.compile(r"@(?<=[\w+-]@)(?:[\w-]+\.)+(?:com|org|net|edu|gov|info|name|dev|[a-z]{2})\b(?![(\[]|\.\w)")


class Chunk(NamedTuple):
    files: str  # their indices in the scan, parted by spaces
    data: str


def listing_chunks(scan: Scan, room: int) -> Iterator[Chunk]:
    """Yield the listings in the order of `scan.sources`, for as long as they fit in `room` bytes."""
    number_of = {file.path: number for number, file in enumerate(scan.files)}
    written = defaultdict[str, list[int]](list)
    for spot in scan.review.spots if scan.review else ():
        written[spot.path] += range(spot.start_line, spot.end_line + 1)
    listings, size = {}, 0
    for left, (path, text) in zip(range(len(scan.sources), 0, -1), scan.sources.items(), strict=True):
        listings[str(number_of[path])] = _listing(scan.files_by_path[path], text) | {"written": written[path]}
        size += len(text)
        if size >= min(_CHUNK_CHARACTERS, room) or left == 1:
            chunk = Chunk(" ".join(listings), packed(listings))
            if (needed := len(chunk.files) + len(chunk.data)) <= room:
                room -= needed
                yield chunk
            elif size < 2 * _CHUNK_CHARACTERS:  # a huge file is no reason to stop
                return
            listings, size = {}, 0


def _listing(file: ScoredFile, text: str) -> dict[str, Any]:
    """A line's `coldness` is how many steps its density lies below the file's highest, or -1 if it has no statement."""
    lines = _DOMAIN.sub("@…", text).removesuffix("\n").split("\n")
    code, blocks = file.code_lines[:, file.code_lines[0] <= len(lines)]
    density, coldness = np.maximum(file.units.blocks["density"][blocks], 1e-12), np.full(len(lines), -1)
    coldness[code - 1] = np.minimum(np.log2(density.max(initial=0) / density) * _STEPS_PER_HALVING, _COLDEST).round()
    return {
        "text": "".join(map(heat.display_line, lines)),
        "coldness": coldness,
        "fixes": list(file.fixed_lines.items()),
        "untested": [line for line, is_run in statements_run(file).items() if not is_run],
        "hottest": file.units.rows[["first_hottest", "last_hottest"]].tolist(),
    }
