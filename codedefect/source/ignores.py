"""Inline `codedefect: ignore[ID, ID]` comments."""

import re

import numpy as np

from codedefect.source.languages import Role
from codedefect.source.outline import Outline

_IGNORE = re.compile(rb"codedefect: *ignore *\[([^\]\n]{1,500})\]")


def ignored_rules(outline: Outline) -> dict[int, list[str]]:
    """By unit. A comment is about the function that it stands in or just above, and about the file."""
    syntax = outline.syntax
    found: dict[int, list[str]] = {}
    if b"codedefect:" not in syntax.source:
        return found
    line = done = 0
    for comment in np.flatnonzero(syntax.having(Role.COMMENT)):
        for match in _IGNORE.finditer(syntax.source, syntax.start[comment], syntax.end[comment]):
            line, done = line + syntax.source.count(b"\n", done, match.start()), match.start()
            for unit in {int(outline.files[outline.file_of[outline.owner[comment]]]), _unit_meant(outline, line)}:
                found.setdefault(unit, []).extend(match[1].decode().replace(",", " ").split())
    return found


def _unit_meant(outline: Outline, line: int) -> int:
    nodes, lines = outline.nodes, outline.lines
    stop = np.append(lines.starts, len(lines.owner))[lines.starts.searchsorted(line, "right")]
    node = lines.owner[line + lines.is_code[line:stop].argmax()]
    while nodes.roles[node] & Role.DECORATOR and node + 1 < len(nodes):
        node += 1
    return int(nodes.unit[node if nodes.roles[node] & Role.FUNCTION else lines.owner[line]])
