"""Hide the macros that keep C and C++ functions from parsing.

The macros' definitions are not available, so they are recognised by their spelling and position. For speed, each
pattern starts with a character that is rare in code and looks behind from there, which is several times faster.
"""

import re

from codedefect.source.languages.preprocessor import hidden_spans
from codedefect.source.languages.table import blank_spans


def _macro_name(after: bytes = b"") -> bytes:
    """Return a pattern for a macro name such as `API_EXPORT` or `__inline`.

    `after` holds space-separated patterns of fixed width. If any are given, one must match directly before the name.
    """
    behind = b"|".join(b"(?<=%s.)" % each for each in after.split())
    return rb"[A-Z_](?:%s)(?:(?<!_)[A-Z0-9_]{2,}+|(?<=_)(?:_*[A-Z][A-Z0-9_]{2,}+|_[a-z_]++))\b" % behind


# An argument list, with parentheses nested at most three deep.
_ARGUMENTS = rb"\((?:[^(){};]++|\((?:[^(){};]++|\([^(){};]*+\))*+\))*+\)"
_OPTIONAL_ARGUMENTS = rb"(?:[ \t]*%s)?+" % _ARGUMENTS
# One to five macros in a row, each with optional arguments.
_MACROS = _macro_name(rb"[\s;{}>]") + _OPTIONAL_ARGUMENTS + rb"(?:\s+%s){0,4}" % (_macro_name() + _OPTIONAL_ARGUMENTS)
# The start of a declaration or statement: a keyword, or a type followed by a function's name.
_STARTS_ITEM = rb"""(?:static|inline|extern|virtual|explicit|constexpr|template|typedef|using|namespace|class|struct
    |enum|friend|public|private|protected|if|for|while|switch|return|const(?=\s+\w+[\s*&:<]+\w)
    |void|int|char|bool|auto|unsigned|long|float|double)\b | [\w:]++(?:<[^;{}()\n]*>)?[\s*&]++[\w:]++\("""
# Group 1 of each pattern is the text to hide.
_PATTERNS_TO_HIDE = (
    # before a declaration, or alone on its line: `API_EXPORT int f()`, `BEGIN_NAMESPACE`
    rb"(?x)(%s)(?=\s++(?:%s))" % (_MACROS, _STARTS_ITEM),
    # between a type and a name: `void *WINAPI f()`
    rb"(%s)(?=\s++[\w:]++\()" % _macro_name(rb"[*&] [*&]\s \bvoid\s \bint\s \bbool\s \bchar\s \blong\s"),
    # within the head of a class: `class API_EXPORT Shop {`
    *(
        rb"%s (%s)(?=\s+\w+\s*(?:final\s*)?[:{])" % (word, _macro_name() + _OPTIONAL_ARGUMENTS)
        for word in (b"class", b"struct")
    ),
    # not a macro, but a module's `export`, which the grammar takes for a type
    rb"(export)(?<=\s.{6})(?=\s++[\w\[{])",
    # after the parameters: `void f() const NOEXCEPT {`
    rb"\)\s*+(?:const\s++)?(%s(?:\s+%s){0,4})(?=\s*(?:\{|override|->))" % (_macro_name(), _macro_name()),
    # a declaration as an argument: `TRY_ASSIGN(auto size, read())`
    rb"\((?<=[A-Z].)((?:const )?(?:auto|struct)\b[&*]*)(?= \w+,)",
    # the arguments of a macro that declares something: `DEFINE_LIST(int, numbers);`, or several with no semicolon
    rb"\n%s\(([^()]*+)\)(?:;|(?=\n\s*+[A-Z_]{3}|\n\n\s*+[^\s{]))" % _macro_name(),
    # not a macro, but K&R-style parameter declarations: `char *f(a) int a; {`
    rb"\)(?<=\w.)\s++((?:\w[^;(){}=]*+;\s*){1,20})(?<=\n)\{",
)
# A macro that starts a loop: `list_for_each(item, items) {`
_LOOP_MACRO = rb"\n[ \t]++(\w*(?i:for_?each)\w*)(\s*%s)(?=\s*[{\w])" % _ARGUMENTS


def hide_macros(source: bytes) -> bytes:
    """Return the source with troublesome macros and directives blanked, and loop macros replaced by `while`."""
    spans, code = hidden_spans(source)
    lines = b"\n" + code
    for pattern in _PATTERNS_TO_HIDE:
        spans += [(match.start(1) - 1, match.end(1) - 1) for match in re.compile(pattern).finditer(lines)]
    text = bytearray(blank_spans(source, spans))
    for loop in re.compile(_LOOP_MACRO).finditer(code) if b"each" in code.lower() else ():
        text[loop.start(1) : loop.end(2)] = b"while".ljust(len(loop[1])) + source[loop.start(2) : loop.end(2)]
    return bytes(text)
