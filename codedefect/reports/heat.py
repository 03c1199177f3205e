"""Syntax highlighting and per-line "heat" for the source listings in the terminal.

A line's heat is the density (expected fixes per line) of the densest statement that starts on it, or else of the
innermost one that contains it.
"""

from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter

from codedefect.base.wording import shortened
from codedefect.records.unit import Unit
from codedefect.reports import printable

LEVELS = 8
_LONGEST_LINE = 400
_LEXERS = {"C#": "csharp", "Jupyter Notebook": "python", "Svelte": "javascript", "Vue": "javascript"}


def line_heat(units: Iterable[Unit]) -> dict[int, float]:
    """Return the heat at each line number."""
    blocks, heat = [block for unit in units for block in unit.blocks], {}
    for first, last, density in sorted(blocks, key=lambda block: block[0] - block[1]):
        heat.update(dict.fromkeys(range(first, last + 1), density))
    return heat | {first: density for first, _, density in sorted(blocks, key=itemgetter(2))}


def levels(heat: Mapping[int, float]) -> dict[int, int]:
    """Scale each line's heat to a level from 1 to `LEVELS`, which only the hottest statement reaches."""
    most = max(heat.values(), default=0) or 1
    return {line: 1 + int(density / most * (LEVELS - 1)) for line, density in heat.items()}


def within(units: Iterable[Unit], unit: Unit) -> list[Unit]:
    """Return `unit` and the functions inside it."""
    return [other for other in units if other == unit or (other.name and _contains(unit, other))]


def _contains(outer: Unit, inner: Unit) -> bool:
    return outer.start_line <= inner.start_line and inner.end_line <= outer.end_line


def highlighted(source: str, language: str, first: int, last: int) -> Iterator[list[tuple[str, str]]]:
    """Yield the lines from `first` to `last`, each as a list of (text, style name) pieces.

    The style name is "keyword", "string", "number", "comment" or empty.
    """
    from pygments.lexers import TextLexer, get_lexer_by_name
    from pygments.token import Comment, Keyword, Number, String
    from pygments.util import ClassNotFound

    looks = {Comment: "comment", Keyword: "keyword", String: "string", Number: "number"}
    try:
        lexer = get_lexer_by_name(_LEXERS.get(language, language), stripnl=False, startinline=True)
    except ClassNotFound:
        lexer = TextLexer(stripnl=False)
    line: list[tuple[str, str]] = []
    for kind, text in lexer.get_tokens("".join(map(display_line, source.split("\n")[first - 1 : last]))):
        look = next((name for parent, name in looks.items() if kind[: len(parent)] == parent), "")
        for number, piece in enumerate(text.split("\n")):
            if number:
                yield line
                line = []
            if line and line[-1][1] == look:
                line[-1] = line[-1][0] + piece, look
            elif piece:
                line.append((piece, look))


def is_code(pieces: Iterable[tuple[str, str]]) -> bool:
    """Return whether a highlighted line holds anything other than whitespace and comments."""
    return any(text.strip() and look != "comment" for text, look in pieces)


def display_line(line: str) -> str:
    return printable(shortened(line, _LONGEST_LINE).expandtabs(4)) + "\n"
