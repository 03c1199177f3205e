"""What a path says about a file: is it a test, someone else's code, or a program's output?"""

import re
from functools import lru_cache

from codedefect.languages import language_of

TEST, VENDORED, GENERATED = "test", "vendored", "generated"

_FOLDERS = {
    VENDORED: re.compile(
        r"(?i:_?vendor(ed)?|_?third[-_]?party|3rd[-_]?party)|node_modules|(site|dist)-packages|\.?venv|\.[tn]ox|\.eggs"
    ),
    TEST: re.compile(r"(?i:([\w.-]*[-_.]|unit)?tests?|__tests__|test[-_]?(data|suite|fixtures))|\w*[a-z]Tests?"),
    GENERATED: re.compile(r"_{0,2}generated_{0,2}|generated[-_]\w+"),
}


@lru_cache(1 << 17)
def kind_of(path: str) -> str | None:
    """None for product code."""
    folder, _, name = path.rpartition("/")
    if kind := _kind_of_folder(folder):
        return kind
    language, path = language_of(name), f"/{path}"
    if language and re.compile(language.vendored_files).search(path):
        return VENDORED
    if language and re.compile(language.generated_files).search(path):
        return GENERATED
    # Maven's layout says what is product code, and a class there may well be called ChiSquareTest.
    if language and re.compile(language.test_files).search(path) and "/src/main/" not in path:
        return TEST
    return None


def keeps_inline_tests(path: str, include_tests: bool) -> bool:
    """A test file that is read at all was asked for, and with it the tests within."""
    return include_tests or kind_of(path) == TEST


@lru_cache(1 << 14)
def _kind_of_folder(folder: str) -> str | None:
    parts = folder.split("/")
    return next((kind for kind, pattern in _FOLDERS.items() if any(map(pattern.fullmatch, parts))), None)


@lru_cache(1 << 17)
def is_product(path: str) -> bool:
    return language_of(path) is not None and kind_of(path) is None
