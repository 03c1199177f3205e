"""Find the names of functions, classes and labels.

An anonymous function or class is named after what it is assigned to. A function that is passed as an argument is named
after the call, as in `<map callback>`.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from codedefect.base.arrays import Ints
from codedefect.source.languages import Role
from codedefect.source.syntax import Syntax

ANONYMOUS = b"<anonymous>"
_MAX_NAME_BYTES = 200  # bytes
_CAN_HAVE_NAME = Role.SCOPE | Role.LABEL | Role.LOOP | Role.BREAK | Role.CONTINUE | Role.GOTO


@dataclass(frozen=True)
class Names:
    """The names of a file's nodes, keyed by node. Only a name that is written in the source has an entry in `last`."""

    own: dict[int, bytes]  # the node's name, without those of the scopes around it
    last: dict[int, int]  # the last syntax node of the name


def find_names(syntax: Syntax, at: Ints, owner: Ints) -> Names:
    """Return the names of functions, classes and labels, and the label that each jump refers to.

    `at` gives each node's index in the syntax arrays, and `owner` the innermost node around each syntax node.
    """
    roles = syntax.roles[at]
    marks = np.flatnonzero(syntax.has_role(Role.NAME))
    can_have_name = (roles[owner[marks]] & _CAN_HAVE_NAME) != 0
    marks = marks[can_have_name]
    after, following = marks + syntax.size[marks], np.append(marks[1:], 2 * len(owner))
    # A NAME that is directly followed by a sibling NAME forms one name with it, as in `operator +`.
    continues = (following == after) & (syntax.parent[marks] == syntax.parent.take(following, mode="clip"))
    lasts = np.where(continues, following, marks)
    # A NAME that contains another is only a declarator, and is skipped. The order is reversed so that the first of a
    # node's names wins in the dictionary.
    chosen = np.flatnonzero(following >= after)[::-1]
    pairs = zip(marks[chosen].tolist(), lasts[chosen].tolist(), strict=True)
    spans = dict(zip(owner[marks[chosen]].tolist(), pairs, strict=True))

    callback_names = {}
    if nameless := [node for node in np.flatnonzero(roles & Role.SCOPE).tolist() if node not in spans]:
        binders, callees = (_by_parent(syntax, role) for role in (Role.BINDER, Role.CALLEE))
        for node in nameless:
            if binder := _preceding_sibling(syntax, at[node], binders):
                spans[node] = binder, binder
            elif roles[node] & Role.FUNCTION:
                callback_names[node] = _callback_name(syntax, _preceding_sibling(syntax, at[node], callees))

    first, last = np.array(list(spans.values()), np.intp).reshape(-1, 2).T
    texts = zip(spans, syntax.start[first].tolist(), syntax.end[last].tolist(), strict=True)
    own = {node: _clean_name(syntax, start, end) for node, start, end in texts} | callback_names
    for mark in np.flatnonzero(syntax.has_role(Role.QUALIFIER)).tolist():
        node = int(owner[mark])
        own[node] = _clean_name(syntax, syntax.start[mark], syntax.end[mark]) + b"." + own.get(node, ANONYMOUS)
    return Names(own, dict(zip(spans, (last + syntax.size[last] - 1).tolist(), strict=True)))


def _by_parent(syntax: Syntax, role: int) -> dict[int, int]:
    """Return the syntax nodes that have this role, keyed by their parent."""
    marks = np.flatnonzero(syntax.has_role(role))
    return dict(zip(syntax.parent[marks].tolist(), marks.tolist(), strict=True))


def _preceding_sibling(syntax: Syntax, at: int, marks: Mapping[int, int]) -> int:
    """Return the syntax node from `marks` that precedes the one at `at` under the same parent, or 0 if none does.

    Wrappers around the syntax node at `at`, such as parentheses, are skipped when looking for the parent.
    """
    above = syntax.parent[at]
    while above and syntax.roles[above] & Role.WRAPPER:
        above = syntax.parent[above]
    mark = marks.get(int(above), 0)
    return mark if mark + syntax.size[mark] <= at else 0


def _callback_name(syntax: Syntax, callee: int) -> bytes:
    """Return the name for an anonymous function that is passed to `callee`, such as `<map callback>`."""
    last = callee + syntax.size[callee] - 1
    if not (callee and syntax.roles[last] & Role.IDENTIFIER):
        return ANONYMOUS
    return b"<%s callback>" % _clean_name(syntax, syntax.start[last], syntax.end[last])


def _clean_name(syntax: Syntax, start: int, end: int) -> bytes:
    """Return a byte range of the source as a name: shortened, without `strip_from_names`, and with `.` for `::`."""
    text = syntax.source[start:end]
    if text.replace(b"_", b"").isalnum():
        return text
    text = b" ".join(text[:_MAX_NAME_BYTES].split())
    return re.sub(syntax.language.strip_from_names, b"", text).replace(b"::", b".").strip(b". ")


def qualified_names(syntax: Syntax, at: Ints, names: Names) -> dict[int, str]:
    """Return the dotted name of each function and class, keyed by node. Anonymous enclosing scopes are left out."""
    scopes = np.flatnonzero(syntax.roles[at] & Role.SCOPE)
    found = {}
    enclosing = [(len(syntax.kind), "")]  # stack of enclosing scopes: (end index, prefix for the names inside)
    for node, start, size in zip(scopes.tolist(), at[scopes].tolist(), syntax.size[at[scopes]].tolist(), strict=True):
        while enclosing[-1][0] <= start:
            enclosing.pop()
        name = names.own.get(node, b"").decode(errors="replace")
        found[node] = enclosing[-1][1] + name
        if name and name[0] != "<":
            enclosing.append((start + size, f"{found[node][-4 * _MAX_NAME_BYTES :]}."))
    return found
