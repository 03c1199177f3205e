"""Recognise the lines in which a change did nothing but rename a variable, function or type that it declares.

Writing `max` for `min` is no rename, so one of the edited lines must declare the name.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

_NAME = re.compile(rb"\b([A-Za-z_]\w*)")
_VARIABLE = re.compile(rb""""[^"]*"|'[^']*'|(?:#|//).*|\b(?:self|this)\.|(?:\.|->)\w+|[(,] ?\w+=(?!=)|(\w+)""")
_IN_PLACEHOLDER = re.compile(rb"""(?:\{[^{}"']*|\$|\\\([^)"]*)$""")  # as in "{len(x)}", "$x" and Swift's "\(x)"
_MAX_LINE_LENGTH = 400
_NOT_A_TYPE = (
    rb"return|new|throw|throws|raise|await|yield|else|in|of|not|and|or|is|if|elif|unless|while|case|when|match|assert"
    rb"|with|del|delete|except|from|import|extends|implements|instanceof|typeof|go|defer|range|goto|then|do"
)
_AFTER_KEYWORD = re.compile(
    rb"\b(?:class|struct|enum|interface|trait|type|def|function|func|fn|fun|let|mut|var|val|as|define)\s+[*$]?$"
    rb"|\b(?:def|function|func|fn|fun)\b[^=]*[(,)]\s*[*&$]*$"  # a parameter
)
_AFTER_TYPE = re.compile(rb"\b(?!(?:%s)\b)[A-Za-z_]\w*[>\]*&?]*\s+[*&]*$" % _NOT_A_TYPE)
_ENDS_DECLARATOR = re.compile(rb"\s*(?:[=;,():{]|\[\w|$)")
_STARTS_ASSIGNMENT = re.compile(rb"\s*(?:for\s+)?(?:self\.|this\.|[$@])?(?:\w+,\s*)*")
_ASSIGNS = re.compile(rb"(?:,\s*\w+)*(?::[^=]+)?\s(?::?=(?!=)|in\b)")

Text = Sequence[bytes]  # the lines of a file
Rename = tuple[bytes, bytes]  # the old name and the new one


class LinePair(NamedTuple):
    """A line of the old version, and the line that replaced it. Both count from 0."""

    old: int
    new: int


def only_renamed(old: Sequence[Text], new: Sequence[Text], pairs: Sequence[Sequence[LinePair]]) -> list[set[int]]:
    """Return, for each file, the new lines of those `pairs` that differ by renames alone."""
    candidates: list[dict[int, set[Rename]]] = []
    uses: Counter[Rename] = Counter()
    declared: set[Rename] = set()
    for before, after, in_file in zip(old, new, pairs, strict=True):
        found: dict[Rename, list[LinePair]] = {}
        by_line: dict[int, set[Rename]] = {}
        for pair in in_file:
            for rename, is_declaration in _replaced_names(before[pair.old], after[pair.new]):
                found.setdefault(rename, []).append(pair)
                by_line.setdefault(pair.new, set()).add(rename)
                declared.update([rename] * is_declaration)
        complete = {rename for rename, lines in found.items() if _is_complete(rename, before, after, lines)}
        uses.update({rename: len(found[rename]) for rename in complete})
        candidates.append({line: renames for line, renames in by_line.items() if renames <= complete})
    real = {rename for rename in declared if uses[rename] > 1}
    return [{line for line, renames in by_line.items() if renames <= real} for by_line in candidates]


def _replaced_names(old: bytes, new: bytes) -> list[tuple[Rename, bool]]:
    """Return each name that differs between two lines, and whether it is declared there, if only names differ."""
    if len(new) > _MAX_LINE_LENGTH:
        return []
    before, after = _NAME.split(old), _NAME.split(new)  # the names are at the odd indices
    if len(before) != len(after) or b"".join(before[::2]).split() != b"".join(after[::2]).split():
        return []
    found = []
    for at in range(1, len(after), 2):
        if before[at] != after[at]:
            left, right = b"".join(after[:at]), b"".join(after[at + 1 :])
            if (left.count(b'"') % 2 or left.count(b"'") % 2) and not _IN_PLACEHOLDER.search(left):
                return []  # the text of a string has changed
            found.append(((before[at], after[at]), _declares(left, right)))
    return found


def _declares(left: bytes, right: bytes) -> bool:
    """Return whether the name between these two parts of a line is declared or assigned there."""
    return bool(
        _AFTER_KEYWORD.search(left)
        or (_AFTER_TYPE.search(left) and _ENDS_DECLARATOR.match(right))
        or (_STARTS_ASSIGNMENT.fullmatch(left) and _ASSIGNS.match(right))
    )


def _is_complete(rename: Rename, old: Text, new: Text, pairs: Sequence[LinePair]) -> bool:
    """Return whether, from the first renamed line to the last, the old name is gone and the new one was free."""
    first, last = pairs[0], pairs[-1]
    sides = (rename[0], new[first.new : last.new + 1]), (rename[1], old[first.old : last.old + 1])
    return not any(name in line and name in _variables(line) for name, lines in sides for line in lines)


def _variables(line: bytes) -> list[bytes]:
    """Return a line's names, without members of other objects, keyword arguments, and words in strings or comments."""
    return _VARIABLE.findall(line)
