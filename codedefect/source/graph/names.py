"""Find the names that each statement writes, reads and calls, and resolve a name to its declaration."""

from dataclasses import dataclass

import numpy as np

from codedefect.base.arrays import Ints, Mask, distinct
from codedefect.source.languages import Role
from codedefect.source.outline import Outline

Mention = tuple[int, int]  # a node and a name


@dataclass(frozen=True)
class Mentions:
    """The (node, name) pairs of all writes, reads and calls.

    A name is encoded as twice its index in `Tokens.words`, plus one if it is a member of the method's own object
    (`self.name`). Members of other objects are left out, because nothing in the file says what they refer to.
    """

    writes: list[Mention]
    reads: list[Mention]
    calls: list[Mention]


def mentions(outline: Outline) -> Mentions:
    """Return the names that each node writes, reads and calls."""
    syntax, tokens = outline.syntax, outline.tokens

    def has_role(role: int) -> Mask:
        found: Mask = (tokens.roles & role) != 0
        return found

    def ending(role: int) -> Mask:
        """Return a mask of the tokens that end a syntax node with this role."""
        parts = np.flatnonzero(syntax.has_role(role))
        found = np.zeros(len(syntax.kind), bool)
        found[parts + syntax.size[parts] - 1] = True
        return found[tokens.at]

    def shifted(mask: Mask, by: int) -> Mask:
        """Return the mask moved `by` tokens to the right, or to the left if `by` is negative."""
        moved = np.zeros(len(mask), bool)
        moved[max(by, 0) : min(by, 0) or None] = mask[max(-by, 0) : min(-by, 0) or None]
        return moved

    def pairs(chosen: Mask) -> list[Mention]:
        keys: Ints = distinct(tokens.node[chosen] << 32 | name[chosen])
        return list(zip((keys >> 32).tolist(), (keys & 0xFFFFFFFF).tolist(), strict=True))

    # A receiver is the method's own object: `self`, `this`, or a name that a Go method in the same file declares.
    is_receiver = np.zeros(len(tokens.at), bool)
    for receiver in syntax.language.receivers.intersection(tokens.words):
        is_receiver |= tokens.is_operand & (tokens.word == tokens.words.index(receiver))
    declared = tokens.at.searchsorted(np.flatnonzero(syntax.has_role(Role.QUALIFIER))) + 1
    if len(declared := declared[has_role(Role.IDENTIFIER).take(declared, mode="clip")]):
        in_file = outline.file_of[tokens.node] * len(tokens.words) + tokens.word * tokens.is_operand
        is_receiver |= tokens.is_operand & np.isin(in_file, in_file[declared])
    # A token after `.` is a member. It is kept only if the token before the `.` is a receiver.
    is_member = shifted(has_role(Role.ACCESS), 1)
    is_known = tokens.is_operand & ~is_receiver & (~is_member | shifted(is_receiver, 2))
    name = 2 * tokens.word + (is_member | has_role(Role.OWN_MEMBER))
    is_variable = is_known & has_role(Role.IDENTIFIER) & ~has_role(Role.NOT_VARIABLE | Role.NAME)
    defines, updates = ending(Role.DEFINES), ending(Role.UPDATES) | shifted(has_role(Role.COMPOUND), -1)
    return Mentions(
        writes=pairs(is_variable & (defines | updates)),
        reads=pairs(is_variable & (~defines | updates)),
        calls=pairs(is_known & ending(Role.CALLEE)),
    )


class Scopes:
    """Resolves a name to its declaration, searching outwards through the enclosing scopes."""

    def __init__(self, outline: Outline) -> None:
        self.holder: list[int] = outline.nodes.holder.tolist()
        self.is_class: list[bool] = ((outline.nodes.roles & Role.CLASS) != 0).tolist()
        self.implicit_receiver = outline.syntax.language.implicit_receiver

    def class_of(self, node: int) -> int:
        """Return the innermost class that is or contains the node, or the file's node if there is none."""
        while self.holder[node] != node and not self.is_class[node]:
            node = self.holder[node]
        return node

    def look_up(self, declared: dict[Mention, list[int]], scope: int, name: int) -> list[int]:
        """Return the nodes that declare `name`, from the nearest scope that has any, starting at `scope`.

        `declared` maps a scope and a name, without its member bit, to the nodes that declare it there.
        """
        if name & 1:  # a member of the method's own object
            return declared.get((self.class_of(scope), name - 1), [])
        found = declared.get((scope, name))
        while self.holder[scope] != scope and not found:
            scope = self.holder[scope]
            if self.implicit_receiver or not self.is_class[scope]:
                found = declared.get((scope, name))
        return found or []
