"""Hide the preprocessor directives that keep C, C++ and C# from parsing, without knowing which symbols are defined.

Hidden text is overwritten with spaces, so byte offsets do not change.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from codedefect.source.languages.table import Span, blank_spans

# A line comment, a block comment, a raw string, a string or a character literal.
_COMMENT_OR_LITERAL = (
    rb"""(?sx) //(?:[^\n\\]++|\\.)*+ | /\*(?:[^*]++|\*(?!/))*+(?:\*/)? """
    rb"""| "(?<=R")(\w{0,16})\(.*?(?:\)\1"|\Z)
    | "(?:[^"\\\n]++|\\.)*+"? | '(?<![0-9a-fA-F]')(?:[^'\\\n]|\\.{1,9}?)' """
)
# A directive's keyword (group 1) and the rest of it, with any continuation lines (group 2).
_DIRECTIVE = rb"\n[ \t\0]*+#[ \t]*+(\w*+)((?:[^\n\\]++|\\[ \t]*\n|\\)*+)"
_KEPT_DIRECTIVES = (b"include", b"define")


def _mask_comments_and_literals(source: bytes) -> bytes:
    """Overwrite each comment with null bytes and each string or character literal with quotes, line feeds included."""
    return re.compile(_COMMENT_OR_LITERAL).sub(
        lambda found: (b"\0" if found[0][0] == ord("/") else b'"') * len(found[0]), source
    )


@dataclass
class _Conditional:
    """An `#if` whose `#endif` has not been reached yet."""

    starts: list[int] = field(default_factory=list)  # where the text of each branch starts
    ends: list[int] = field(default_factory=list)
    is_dead: bool = False  # `#if 0`


def hide_directives(source: bytes) -> bytes:
    """Return the source with directives and dropped branches blanked. A source without `#if` is left as it is."""
    return blank_spans(source, hidden_spans(source)[0]) if b"#if" in source else source


def hidden_spans(source: bytes) -> tuple[list[Span], bytes]:
    """Return the spans of the directives and branches to hide, and the code that remains.

    That code has no directives or comments, and its literals are masked. All branches of an `#if` are kept if each
    consists of complete statements or declarations, and otherwise only the first. An `#if 0` branch is always hidden.
    """
    masked = _mask_comments_and_literals(source)
    code = bytearray(masked.replace(b"\0", b" "))
    hidden: list[Span] = []
    open_conditionals: list[_Conditional] = []

    def hide(start: int, end: int, is_kept: bool = False) -> None:
        code[start:end] = b" " * (end - start)
        if not is_kept:
            hidden.append((start, end))

    for match in re.compile(_DIRECTIVE).finditer(b"\n" + masked):
        start, end, word = match.start(), match.end() - 1, match[1]
        if word.startswith(b"if"):
            open_conditionals.append(
                _Conditional([end], [], word == b"if" and match[2].strip(b" \t\0") in (b"0", b"false"))
            )
        elif word.startswith(b"el") and open_conditionals:
            open_conditionals[-1].ends.append(start)
            open_conditionals[-1].starts.append(end)
        elif word == b"endif" and open_conditionals:
            closed = open_conditionals.pop()
            for span in _branches_to_hide(
                list(zip(closed.starts, [*closed.ends, start], strict=True)), closed.is_dead, code
            ):
                hide(*span)
        end = start + len(masked[start:end].rstrip(b" \t\0"))
        is_plain = source.find(b"/*", start, end) == source.find(b"//", start, end) == -1
        hide(start, end, word in _KEPT_DIRECTIVES and is_plain and _starts_item(code, start))
    return hidden, bytes(code)


def _branches_to_hide(branches: list[Span], is_dead: bool, code: bytearray) -> Iterator[Span]:
    """Yield the spans of those branches of one `#if` that must be hidden."""
    if is_dead:
        yield branches.pop(0)
    if len(branches) < 2:
        return
    (first, _), (_, last) = branches[0], branches[-1]
    follows_assignment = code[max(0, first - 400) : first].rstrip().endswith((b"=", b"=>"))
    precedes_else = re.compile(rb"\s*else\b").match(code, code.find(b"\n", last) % len(code))
    if follows_assignment or precedes_else or not all(_is_complete(code[start:end].strip()) for start, end in branches):
        yield from branches[1:]


def _is_complete(branch: bytearray) -> bool:
    """Return whether a branch of an `#if` appears to consist of complete statements or declarations."""
    is_balanced = branch.count(b"{") == branch.count(b"}") and branch.count(b"(") == branch.count(b")")
    ends_item = (
        not branch
        or branch.endswith((b";", b"}", b","))
        or (b";" in branch and re.search(rb"\n\s*[A-Z]\w+(\(.*\))?$", branch[-200:]))
    )
    return bool(is_balanced and ends_item and not branch.startswith((b"}", b"else", b"=", b":")))


def _starts_item(code: bytearray, at: int) -> bool:
    """Return whether `at` lies between statements or declarations, the only place where grammars allow a directive."""
    return code[max(0, at - 400) : at].rstrip()[-1:] in b";}"
