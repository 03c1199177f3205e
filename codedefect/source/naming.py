"""What functions, classes and labels are called, also where they are assigned or passed and not declared."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from codedefect.base.arrays import Ints
from codedefect.source.languages import Role
from codedefect.source.syntax import Syntax

ANONYMOUS = b"<anonymous>"
_LONGEST = 200  # bytes
_NAMED = Role.SCOPE | Role.LABEL | Role.LOOP | Role.BREAK | Role.CONTINUE | Role.GOTO


@dataclass(frozen=True)
class Names:
    """By node. Only a name that stands in the source has a `last`."""

    own: dict[int, bytes]
    last: dict[int, int]  # the syntax node that it ends with


def find_names(syntax: Syntax, at: Ints, owner: Ints) -> Names:
    """`at` is each node's place in the syntax arrays, and `owner` the node around each of those places."""
    roles = syntax.roles[at]
    marks = np.flatnonzero(syntax.having(Role.NAME))
    marks = marks[(roles[owner[marks]] & _NAMED) != 0]
    after, following = marks + syntax.size[marks], np.append(marks[1:], 2 * len(owner))
    # A mark that holds another is only its declarator. One that another follows at once goes on in it: `operator +`.
    goes_on = (following == after) & (syntax.parent[marks] == syntax.parent.take(following, mode="clip"))
    lasts = np.where(goes_on, following, marks)
    chosen = np.flatnonzero(following >= after)[::-1]
    pairs = zip(marks[chosen].tolist(), lasts[chosen].tolist(), strict=True)
    spans = dict(zip(owner[marks[chosen]].tolist(), pairs, strict=True))

    passed = {}
    if nameless := [node for node in np.flatnonzero(roles & Role.SCOPE).tolist() if node not in spans]:
        binders, callees = (_by_parent(syntax, role) for role in (Role.BINDER, Role.CALLEE))
        for node in nameless:
            if binder := _beside(syntax, at[node], binders):
                spans[node] = binder, binder
            elif roles[node] & Role.FUNCTION:
                passed[node] = _callback(syntax, _beside(syntax, at[node], callees))

    first, last = np.array(list(spans.values()), np.intp).reshape(-1, 2).T
    texts = zip(spans, syntax.start[first].tolist(), syntax.end[last].tolist(), strict=True)
    own = {node: _tidy(syntax, start, end) for node, start, end in texts} | passed
    for mark in np.flatnonzero(syntax.having(Role.QUALIFIER)).tolist():
        node = int(owner[mark])
        own[node] = _tidy(syntax, syntax.start[mark], syntax.end[mark]) + b"." + own.get(node, ANONYMOUS)
    return Names(own, dict(zip(spans, (last + syntax.size[last] - 1).tolist(), strict=True)))


def _by_parent(syntax: Syntax, role: int) -> dict[int, int]:
    marks = np.flatnonzero(syntax.having(role))
    return dict(zip(syntax.parent[marks].tolist(), marks.tolist(), strict=True))


def _beside(syntax: Syntax, at: int, marks: Mapping[int, int]) -> int:
    """The mark that stands before a function, under the same parent but for wrappers. 0 if there is none."""
    above = syntax.parent[at]
    while above and syntax.roles[above] & Role.WRAPPER:
        above = syntax.parent[above]
    mark = marks.get(int(above), 0)
    return mark if mark + syntax.size[mark] <= at else 0


def _callback(syntax: Syntax, callee: int) -> bytes:
    last = callee + syntax.size[callee] - 1
    if not (callee and syntax.roles[last] & Role.IDENTIFIER):
        return ANONYMOUS
    return b"<%s callback>" % _tidy(syntax, syntax.start[last], syntax.end[last])


def _tidy(syntax: Syntax, start: int, end: int) -> bytes:
    text = syntax.source[start:end]
    if text.replace(b"_", b"").isalnum():
        return text
    text = b" ".join(text[:_LONGEST].split())
    return re.sub(syntax.language.name_noise, b"", text).replace(b"::", b".").strip(b". ")


def qualified_names(syntax: Syntax, at: Ints, names: Names) -> dict[int, str]:
    """Of functions and classes, by node. A nameless function around one adds nothing to its name."""
    scopes = np.flatnonzero(syntax.roles[at] & Role.SCOPE)
    found = {}
    around = [(len(syntax.kind), "")]  # where each ends, and what it puts before the names within
    for node, start, size in zip(scopes.tolist(), at[scopes].tolist(), syntax.size[at[scopes]].tolist(), strict=True):
        while around[-1][0] <= start:
            around.pop()
        name = names.own.get(node, b"").decode(errors="replace")
        found[node] = around[-1][1] + name
        if name and name[0] != "<":
            around.append((start + size, f"{found[node][-4 * _LONGEST :]}."))
    return found
