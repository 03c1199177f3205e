"""List the supported languages, and detect a file's language from its path and text."""

import re

from identify.interpreters import INTERPRETERS

from codedefect.source.languages.c import CPP, C
from codedefect.source.languages.csharp import CSHARP
from codedefect.source.languages.embedded import EMBEDDED
from codedefect.source.languages.go import GO
from codedefect.source.languages.java import JAVA
from codedefect.source.languages.javascript import JAVASCRIPT, TSX, TYPESCRIPT
from codedefect.source.languages.kotlin import KOTLIN
from codedefect.source.languages.others import BLADE, DATA, OTHERS, SCRIPT
from codedefect.source.languages.php import PHP
from codedefect.source.languages.python import PYTHON
from codedefect.source.languages.ruby import RUBY
from codedefect.source.languages.rust import RUST
from codedefect.source.languages.scala import SCALA
from codedefect.source.languages.swift import SWIFT
from codedefect.source.languages.table import Language, Role

__all__ = ["JAVA", "PYTHON", "SCRIPT", "Language", "Role"]

WITH_GRAMMARS = (PYTHON, JAVA, C, CPP, JAVASCRIPT, TYPESCRIPT, TSX, GO, RUST, CSHARP, KOTLIN, RUBY, PHP, SWIFT, SCALA)
LANGUAGES = (BLADE, *WITH_GRAMMARS, *EMBEDDED, *OTHERS, SCRIPT)
BY_SUFFIX: dict[str, list[Language]] = {}
"""The languages that use each suffix. The first is assumed, unless the path or the text says otherwise."""
for _language in (*LANGUAGES, DATA):
    for _suffix in _language.suffixes:
        BY_SUFFIX.setdefault(_suffix, []).append(_language)
# The program that a `#!` line starts, without its folder and version.
_SHEBANG = re.compile(rb"#![ \t]*(?:\S*/)?(?:env[ \t]+(?:-\S*[ \t]+|\S+=\S*[ \t]+)*+(?:\S*/|npx )?)?([A-Za-z-]+)")


def suffix_of(path: str) -> str:
    """Return the last suffix of a file's name in lower case, with its dot, or "" if it has none."""
    dot = path.rfind(".")
    return path[dot:].lower() if dot > path.rfind("/") else ""


def language_of(path: str) -> Language | None:
    """Return the language that a path suggests, or None if it is not source code. Without a suffix it is `SCRIPT`."""
    for language in BY_SUFFIX.get(suffix_of(path), ()):
        if not language.path_pattern or re.search(language.path_pattern, path):
            return language
    return None


def language_in(path: str, source: bytes) -> Language | None:
    """Return a file's language, or None if it is not source code. Its text decides where its path does not."""
    assumed = language_of(path)
    if assumed is SCRIPT:
        return _language_of_script(source)
    others = (each for each in reversed(BY_SUFFIX.get(suffix_of(path), ())) if each is not assumed)
    found = next((other for other in others if re.compile(other.content_pattern).search(b"\n" + source)), assumed)
    return None if found is DATA else found


def _language_of_script(source: bytes) -> Language | None:
    program = found[1].decode() if (found := _SHEBANG.match(source)) else ""
    names = INTERPRETERS.get(program, {program})
    return next((each for each in LANGUAGES if not names.isdisjoint(each.interpreters.split())), None)
