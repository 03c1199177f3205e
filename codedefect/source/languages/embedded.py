"""Describe the files that hold code within another format: Vue and Svelte components, and Jupyter notebooks."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from codedefect.base.errors import Unscannable
from codedefect.source.languages.javascript import JAVASCRIPT, TSX, TYPESCRIPT
from codedefect.source.languages.python import PYTHON
from codedefect.source.languages.table import LINES, Extracted, Language, blank_spans

# A comment, or a script element with its attributes (group 1) and its code (group 2).
_SCRIPT = rb"""(?smx) <!--.*?(?:-->|\Z)
    | (?:^|>)[ \t]*+<script\b((?:"[^"]*+"|'[^']*+'|[^<>"']++){0,50}+)(?<!/)>(.*?)(?:</script|\Z)"""
_DATA_SCRIPT = rb"""\btype\s*=\s*["']?(?!module|[\w/]*(?:java|type)script)\w"""
_LANG = rb"""<script\b(?:"[^"]*+"|[^>"]){0,200}?\blang\s*=\s*["']?(?:%s)\b"""

_MAGIC_LINE = rb"(?m)^[ \t]*+(?:%%?[a-zA-Z]|!(?!=)|[\w.]+ *= *[!%]|\?*[\w.]+\?+$|\?).*+(?:(?<=\\)\n.*+)*+"
_CELL_IN_OTHER_LANGUAGE = r"\s*%%(?!time|capture|prun|debug|memit)"
_JSON_STRING = r'"(?:[^"\\]++|\\.)*+"'


def _only_scripts(source: bytes) -> bytes:
    """Blank all but the scripts of a component. Its markup still counts as lines of the file, with their history."""
    spans, done = [], 0
    for element in re.compile(_SCRIPT).finditer(source):
        if element[2] is not None and not re.search(_DATA_SCRIPT, element[1]):
            spans.append((done, element.start(2)))
            done = element.end(2)
    return blank_spans(source, [*spans, (done, len(source))])


def _components(name: str) -> Iterator[Language]:
    """Yield a language for each of those in which a component's script can be written, JavaScript first."""
    for language, lang in (JAVASCRIPT, b"js"), (TSX, b"tsx"), (TYPESCRIPT, b"ts|typescript"):
        yield replace(
            language,
            name=name,
            suffixes=(f".{name.lower()}",),
            interpreters="",
            content_pattern=_LANG % lang,
            prepare=_only_scripts,
            comment_or_import=language.comment_or_import + rb"|<!--",
            has_banners=False,
        )


def _hide_magics(source: bytes) -> bytes:
    """Blank IPython's own commands, such as `%timeit` and `!pip install`."""
    return blank_spans(source, [magic.span() for magic in re.compile(_MAGIC_LINE).finditer(source)])


def _code_cells(notebook: bytes) -> Extracted:
    """Return the code of a notebook's cells, and the line of the JSON file on which each of its lines is stored."""
    text = notebook.decode()
    try:
        cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
        lines = list(_numbered_lines(text, [cell["source"] for cell in cells]))
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        cause = f"line {error.lineno}: {error.msg}" if isinstance(error, json.JSONDecodeError) else "not in format 4"
        raise Unscannable(f"not a readable notebook ({cause})") from error
    code = "".join(f"{line}\n" for _, line in lines).replace("\r", "")
    return Extracted(code.encode(errors="replace"), [number for number, _ in lines])


def _numbered_lines(text: str, sources: list[Any]) -> Iterator[tuple[int, str]]:
    """Yield each line of the cells' `sources` with its line number in the JSON `text`, which no JSON parser gives."""
    keys, decoder = re.finditer(r'"source"\s*:\s*', text), json.JSONDecoder()
    values = ((key.end(), *decoder.raw_decode(text, key.end())) for key in keys if text[key.start() - 1] != "\\")
    number, counted_to = 1, 0
    for source in sources:
        start, _, end = next((value for value in values if value[1] == source), (0, None, 0))
        if re.match(_CELL_IN_OTHER_LANGUAGE, code := "".join(source)) or _is_unfinished(code):
            continue
        for string in re.compile(_JSON_STRING).finditer(text, start, end):
            number, counted_to = number + text.count("\n", counted_to, string.start()), string.start()
            yield from ((number, line) for line in json.loads(string[0]).removesuffix("\n").split("\n"))


def _is_unfinished(cell: str) -> bool:
    """Return whether a cell without a function leaves a bracket or a string open, which would swallow later cells."""
    if "def " in cell:
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(_hide_magics(cell.encode(errors="replace")))
    except SyntaxError as error:
        return "never closed" in error.msg or "unterminated triple" in error.msg
    except MemoryError, RecursionError, ValueError:
        pass
    return False


NOTEBOOK = replace(
    PYTHON, name="Jupyter Notebook", suffixes=(".ipynb",), interpreters="", extract=_code_cells, prepare=_hide_magics
)
NOTEBOOK_IN_OTHER_LANGUAGE = replace(
    NOTEBOOK,
    parser=LINES,
    grammar="",
    prepare=bytes,
    comments=rb"(?:#|//).*",
    content_pattern=rb'"kernelspec"\s*:\s*\{[^{}]*"language"\s*:\s*"(?![Pp]ython|")',
)
EMBEDDED = (*_components("Vue"), *_components("Svelte"), NOTEBOOK, NOTEBOOK_IN_OTHER_LANGUAGE)
