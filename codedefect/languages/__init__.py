"""The languages that can be scanned, and the suffixes of source files that cannot."""

from codedefect.languages.java import JAVA
from codedefect.languages.python import PYTHON
from codedefect.languages.table import Language, Role

__all__ = ["JAVA", "LANGUAGES", "PYTHON", "UNSUPPORTED_SUFFIXES", "Language", "Role", "language_of", "suffix_of"]

LANGUAGES = (PYTHON, JAVA)
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}
_OTHER_SOURCE = """c cc cjs clj cpp cs cts cxx dart erl ex exs f90 fs go groovy h hh hpp hs jl js jsx kt lua m mjs
    ml mm mts php pl pyi pyx r rb rs scala sh sol svelte swift ts tsx vb vue zig"""
UNSUPPORTED_SUFFIXES = frozenset(f".{suffix}" for suffix in _OTHER_SOURCE.split())


def suffix_of(path: str) -> str:
    return path[path.rfind(".") :].lower()


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(suffix_of(path))
