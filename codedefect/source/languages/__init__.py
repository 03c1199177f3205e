"""List the supported languages, and detect a file's language from its suffix and text."""

import re

from codedefect.source.languages.c import CPP, C
from codedefect.source.languages.csharp import CSHARP
from codedefect.source.languages.go import GO
from codedefect.source.languages.java import JAVA
from codedefect.source.languages.javascript import JAVASCRIPT, TSX, TYPESCRIPT
from codedefect.source.languages.others import OTHERS
from codedefect.source.languages.python import PYTHON
from codedefect.source.languages.rust import RUST
from codedefect.source.languages.table import Language, Role

__all__ = ["JAVA", "PYTHON", "Language", "Role"]

WITH_GRAMMARS = (PYTHON, JAVA, C, CPP, JAVASCRIPT, TYPESCRIPT, TSX, GO, RUST, CSHARP)
LANGUAGES = (*WITH_GRAMMARS, *OTHERS)
BY_SUFFIX: dict[str, list[Language]] = {}
for _language in LANGUAGES:
    for _suffix in _language.suffixes:
        BY_SUFFIX.setdefault(_suffix, []).append(_language)
UNSUPPORTED_SUFFIXES = frozenset({".clj", ".ex", ".exs", ".hs", ".jl", ".pyi", ".pyx", ".sh", ".vb"})


def suffix_of(path: str) -> str:
    return path[path.rfind(".") :].lower()


def language_of(path: str) -> Language | None:
    """Return a path's language, judged by its suffix alone, or None if it is not supported."""
    return BY_SUFFIX.get(suffix_of(path), [None])[0]


def language_in(path: str, source: bytes) -> Language:
    """Return the language of a file whose suffix is supported. Its text decides if languages share the suffix."""
    first, *others = BY_SUFFIX[suffix_of(path)]
    return next((other for other in others if re.compile(other.content_pattern).search(b"\n" + source)), first)
