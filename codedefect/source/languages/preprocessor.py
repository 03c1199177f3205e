"""Make code with `#if` and macros parse, without knowing what is defined. Every offset stays as it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from codedefect.source.languages.table import Span, blanked

_PROSE = rb"""(?sx) //(?:[^\n\\]++|\\.)*+ | /\*(?:[^*]++|\*(?!/))*+(?:\*/)? | "(?<=R")(\w{0,16})\(.*?(?:\)\1"|\Z)
    | "(?:[^"\\\n]++|\\.)*+"? | '(?<![0-9a-fA-F]')(?:[^'\\\n]|\\.{1,9}?)' """
_DIRECTIVE = rb"\n[ \t\0]*+#[ \t]*+(\w*+)((?:[^\n\\]++|\\[ \t]*\n|\\)*+)"
_KEPT = (b"include", b"define")


def _without_prose(source: bytes) -> bytes:
    """Comments become null bytes, line feeds too, and literals become quotes."""
    return re.compile(_PROSE).sub(lambda found: (b"\0" if found[0][0] == ord("/") else b'"') * len(found[0]), source)


@dataclass
class _Conditional:
    starts: list[int] = field(default_factory=list)  # of each arm's text
    ends: list[int] = field(default_factory=list)
    is_dead: bool = False  # `#if 0`


def directives_hidden(source: bytes) -> bytes:
    return blanked(source, hidden_spans(source)[0]) if b"#if" in source else source


def hidden_spans(source: bytes) -> tuple[list[Span], bytes]:
    """The directives and arms to hide, and the code that is left without any directive.

    If each arm of an `#if` is whole statements or items, all stay. If not, only the first does. `#if 0` has none.
    """
    bare = _without_prose(source)
    code = bytearray(bare.replace(b"\0", b" "))
    hidden: list[Span] = []
    open_ones: list[_Conditional] = []

    def hide(start: int, end: int, is_kept: bool = False) -> None:
        code[start:end] = b" " * (end - start)
        if not is_kept:
            hidden.append((start, end))

    for match in re.compile(_DIRECTIVE).finditer(b"\n" + bare):
        start, end, word = match.start(), match.end() - 1, match[1]
        if word.startswith(b"if"):
            open_ones.append(_Conditional([end], [], word == b"if" and match[2].strip(b" \t\0") in (b"0", b"false")))
        elif word.startswith(b"el") and open_ones:
            open_ones[-1].ends.append(start)
            open_ones[-1].starts.append(end)
        elif word == b"endif" and open_ones:
            closed = open_ones.pop()
            for span in _dropped(list(zip(closed.starts, [*closed.ends, start], strict=True)), closed.is_dead, code):
                hide(*span)
        end = start + len(bare[start:end].rstrip(b" \t\0"))
        is_plain = source.find(b"/*", start, end) == source.find(b"//", start, end) == -1
        hide(start, end, word in _KEPT and is_plain and _starts_item(code, start))
    return hidden, bytes(code)


def _dropped(arms: list[Span], is_dead: bool, code: bytearray) -> Iterator[Span]:
    if is_dead:
        yield arms.pop(0)
    if len(arms) > 1 and not all(_is_whole(code[start:end].strip()) for start, end in arms):
        yield from arms[1:]


def _is_whole(arm: bytearray) -> bool:
    is_balanced = arm.count(b"{") == arm.count(b"}") and arm.count(b"(") == arm.count(b")")
    ends_item = (
        not arm
        or arm.endswith((b";", b"}", b","))
        or (b";" in arm and re.search(rb"\n\s*[A-Z]\w+(\(.*\))?$", arm[-200:]))
    )
    return bool(is_balanced and ends_item and not arm.startswith((b"}", b"else", b"=", b":")))


def _starts_item(code: bytearray, at: int) -> bool:
    """The grammars take a directive only between items."""
    return code[max(0, at - 400) : at].rstrip()[-1:] in b";}"
