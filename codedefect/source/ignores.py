"""Find the `codedefect: ignore[ID, ID]` comments that suppress rules, and the units that they apply to."""

import re

import numpy as np

from codedefect.source.languages import Role
from codedefect.source.outline import Outline

_IGNORE = re.compile(rb"codedefect: *ignore *\[([^\]\n]{1,500})\]")


def ignored_rules(outline: Outline) -> dict[int, list[str]]:
    """Return the ids of the ignored rules, keyed by unit.

    A comment applies to the function that it is in or directly above, and also to the file as a unit.
    """
    syntax = outline.syntax
    found: dict[int, list[str]] = {}
    if b"codedefect:" not in syntax.source:
        return found
    line = counted_to = 0
    for comment in np.flatnonzero(syntax.has_role(Role.COMMENT)):
        for match in _IGNORE.finditer(syntax.source, syntax.start[comment], syntax.end[comment]):
            line, counted_to = line + syntax.source.count(b"\n", counted_to, match.start()), match.start()
            owner = int(outline.owner[comment])
            file = int(outline.file_of[owner])
            for unit in {int(outline.files[file]), _target_unit(outline, line)}:
                found.setdefault(unit, []).extend(match[1].decode().replace(",", " ").split())
    return found


def _target_unit(outline: Outline, line: int) -> int:
    """Return the unit for a comment on this line: the function that starts next, or else the unit around it."""
    nodes, lines = outline.nodes, outline.lines
    stop = np.append(lines.starts, len(lines.owner))[lines.starts.searchsorted(line, "right")]
    node = lines.owner[line + lines.is_code[line:stop].argmax()]
    while nodes.roles[node] & Role.DECORATOR and node + 1 < len(nodes):
        node += 1
    return int(nodes.unit[node if nodes.roles[node] & Role.FUNCTION else lines.owner[line]])
