"""Hide the macros that keep C and C++ functions from parsing. Without their definitions, these are guesses by shape.

Each pattern starts with a character that is rare in code, and looks behind from there. That is several times faster.
"""

import re

from codedefect.source.languages.preprocessor import hidden_spans
from codedefect.source.languages.table import blanked


def _capitals(after: bytes = b"") -> bytes:
    """A name like `API_EXPORT` or `__inline`, that stands `after` one of these patterns of fixed width."""
    behind = b"|".join(b"(?<=%s.)" % each for each in after.split())
    return rb"[A-Z_](?:%s)(?:(?<!_)[A-Z0-9_]{2,}+|(?<=_)(?:_*[A-Z][A-Z0-9_]{2,}+|_[a-z_]++))\b" % behind


_ARGUMENTS = rb"\((?:[^(){};]++|\((?:[^(){};]++|\([^(){};]*+\))*+\))*+\)"
_CALLED = rb"(?:[ \t]*%s)?+" % _ARGUMENTS
_MACROS = _capitals(rb"[\s;{}>]") + _CALLED + rb"(?:\s+%s){0,4}" % (_capitals() + _CALLED)
_STARTS_ITEM = rb"""(?:static|inline|extern|virtual|explicit|constexpr|template|typedef|using|namespace|class|struct
    |enum|friend|public|private|protected|if|for|while|switch|return|const(?=\s+\w+[\s*&:<]+\w)
    |void|int|char|bool|auto|unsigned|long|float|double)\b | [\w:]++[\s*&]++[\w:]++\("""
_HIDDEN = (
    # before a declaration, or alone on its line: `API_EXPORT int f()`, `BEGIN_NAMESPACE`
    rb"(?x)(%s)(?=\s++(?:%s))" % (_MACROS, _STARTS_ITEM),
    # between a type and a name: `void *WINAPI f()`
    rb"(%s)(?=\s++[\w:]++\()" % _capitals(rb"[*&] [*&]\s \bvoid\s \bint\s \bbool\s \bchar\s \blong\s"),
    # within the head of a class: `class API_EXPORT Shop {`
    *(rb"%s (%s)(?=\s+\w+\s*(?:final\s*)?[:{])" % (word, _capitals() + _CALLED) for word in (b"class", b"struct")),
    # after the parameters: `void f() const NOEXCEPT {`
    rb"\)\s*+(?:const\s++)?(%s(?:\s+%s){0,4})(?=\s*(?:\{|override|->))" % (_capitals(), _capitals()),
    # a declaration as an argument: `TRY_ASSIGN(auto size, read())`
    rb"\((?<=[A-Z].)((?:const )?(?:auto|struct)\b[&*]*)(?= \w+,)",
    # the arguments of one that declares something: `DEFINE_LIST(int, numbers);`
    rb"\n%s\(([^()]*+)\);" % _capitals(),
    # no macro, but parameters declared in the old style: `char *f(a) int a; {`
    rb"\)(?<=\w.)\s++((?:\w[^;(){}=]*+;\s*){1,20})(?<=\n)\{",
)
_LOOP = rb"\n[ \t]++(\w*(?i:for_?each)\w*)(?=\s*%s\s*[{\w])" % _ARGUMENTS


def macros_hidden(source: bytes) -> bytes:
    """A macro that heads a loop becomes `while`."""
    spans, code = hidden_spans(source)
    lines = b"\n" + code
    for pattern in _HIDDEN:
        spans += [(match.start(1) - 1, match.end(1) - 1) for match in re.compile(pattern).finditer(lines)]
    text = bytearray(blanked(source, spans))
    for loop in re.compile(_LOOP).finditer(code) if b"each" in code.lower() else ():
        text[loop.start(1) : loop.end(1)] = b"while".ljust(len(loop[1]))
    return bytes(text)
