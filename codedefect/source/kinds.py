"""Decide what a file is: product code, a test, someone else's code, or a program's output.

Scans, hooks, history and training all ask here. A file that is wrongly left out passes the gate unread, so a name that
product code could also have needs a second piece of evidence: the files around it, or its own text.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache

from codedefect.source.headers import has_release_banner, is_minified, says_generated
from codedefect.source.languages import Language, language_of
from codedefect.source.languages.table import GENERATED, TEST, VENDORED

MINIFIED = "minified"
LIKELY_TEST = "likely test"
"""A file that is named like a test. It is one only if its text has tests."""
ALL_KINDS = frozenset({TEST, LIKELY_TEST, VENDORED, GENERATED, MINIFIED})
TESTS = frozenset({TEST, LIKELY_TEST})

Kinds = frozenset[str]
"""Empty for product code."""
Attributes = Mapping[str, Mapping[str, bool]]
"""By path, the kinds that `.gitattributes` says a file is or is not."""

_TEST_LEVELS = "unit|integration|e2e|functional|acceptance|regression|smoke|system"
_CLEAR_FOLDERS = {
    VENDORED: re.compile(
        r"_vendor(ed)?|vendored|_third_?party|node_modules|bower_components|(site|dist)-packages"
        r"|\.(venv|tox|nox|eggs|yarn)"
    ),
    TEST: re.compile(
        rf"(?i:(({_TEST_LEVELS})[-_.]?)?tests?|test[-_]?(data|suite|fixtures))"
        r"|__(mocks|fixtures|tests?\w*)__|[\w.-]+\.\w*Tests|[\w.-]+\.(Test|Specs)"
    ),
    GENERATED: re.compile(r"_{0,2}generated_{0,2}|generated[-_](src|sources?|code)|\.(next|nuxt)"),
}
_VENDOR_FOLDER = re.compile(r"(?i)vendor|(third|3rd)[-_]?party")
_LIKELY_TEST_FOLDER = re.compile(r"(?i:[\w.-]*[-_.]tests?)|\w*[a-z]Tests?")
_SOURCE_SET = re.compile(r"tests?\b.*|test[A-Z].*|.*[a-z]Test")
_JVM_FOLDERS = frozenset({"java", "kotlin", "groovy", "scala"})
_JVM_PRODUCT = re.compile(rf"(^|/)src/main/({'|'.join(_JVM_FOLDERS)})/")
_ASSET_FOLDERS = frozenset({"static", "_static", "assets", "public", "wwwroot", "www", "webapp", "js", "javascripts"})
_VENDORING_MANIFEST = re.compile(  # of the tools whose users keep copies of libraries beside it
    r"go\.mod|composer\.json|Gemfile|Cargo\.toml|Podfile|Cartfile|CMakeLists\.txt|meson\.build|configure\.ac"
)
_MANIFEST = re.compile(
    rf"{_VENDORING_MANIFEST.pattern}|package\.json|pyproject\.toml|setup\.py|pom\.xml|.*\.(csproj|gemspec)"
)
_WEB_ROUTE = re.compile(r"(page|route)\.[jt]sx?|\+page\.svelte")
_PYTHON_PACKAGE = frozenset({"__init__.py", "models.py", "views.py"})
_LICENCE = re.compile(r"(?i)(un)?(licen[cs]e|copying|copyright)s?([-_.](?!py$|[jt]s$|go$|rb$)[\w.-]+)?")


class FileKinds:
    """What paths say about the files of one revision. `names_in` lists one of its folders, and "" is the root."""

    def __init__(self, names_in: Callable[[str], Collection[str]], attributes: Attributes) -> None:
        self._names_in = cache(names_in)
        self._attributes = attributes
        self.of = cache(self._of)
        self.of_folder = cache(self._of_folder)

    def is_product(self, path: str) -> bool:
        """Without reading the file, so a likely test counts as a test."""
        return not self.of(path) and language_of(path) is not None

    def denied(self, path: str) -> Kinds:
        """The kinds that `.gitattributes` says the file is not."""
        denied = {kind for kind, is_set in self._attributes.get(path, {}).items() if not is_set}
        return frozenset(denied | {MINIFIED} if GENERATED in denied else denied)

    def _of(self, path: str) -> Kinds:
        folder, _, name = path.rpartition("/")
        language = language_of(name)
        kinds = self.of_folder(folder, language)
        if language:
            kinds |= {kind for kind, pattern in _name_patterns(language) if pattern.search(name)}
        if marks := self._attributes.get(path):
            kinds = (kinds | {kind for kind, is_set in marks.items() if is_set}) - self.denied(path)
        return kinds

    def _of_folder(self, folder: str, language: Language | None) -> Kinds:
        """The kinds that a folder gives to all files of that language below it."""
        if not folder:
            return frozenset()
        parent = folder.rpartition("/")[0]
        return self.of_folder(parent, language).union(self._own_kinds(folder, language))

    def _own_kinds(self, folder: str, language: Language | None) -> Iterator[str]:
        parent, _, name = folder.rpartition("/")
        for kind, pattern in _CLEAR_FOLDERS.items():
            if pattern.fullmatch(name):
                yield LIKELY_TEST if kind == TEST and self._may_ship(folder) else kind
        usual = language.project_folders.get(name) if language else None
        if language and name in language.vendored_folders:
            yield VENDORED
        elif usual == VENDORED or _VENDOR_FOLDER.fullmatch(name):
            if self._holds_libraries(folder):
                yield VENDORED
        elif usual and self._is_project_root(parent):
            yield usual
        elif self._is_test_module(folder):
            yield TEST
        elif usual == TEST or _LIKELY_TEST_FOLDER.fullmatch(name):
            yield LIKELY_TEST
        elif name == "venv" and not {"pyvenv.cfg", "bin", "Scripts"}.isdisjoint(self._names_in(folder)):
            yield VENDORED

    def _may_ship(self, folder: str) -> bool:
        """Whether a folder with a test's name may be part of the product, as `django/test` is."""
        parent, _, name = folder.rpartition("/")
        if _JVM_PRODUCT.search(folder):
            return True
        if any(map(_WEB_ROUTE.fullmatch, self._names_in(folder))):
            return True
        is_subpackage = name == "test" and "__init__.py" in self._names_in(parent)
        return is_subpackage and not any(map(_is_named_like_a_test, self._names_in(folder)))

    def _is_test_module(self, folder: str) -> bool:
        """Build tools keep tests in folders such as `src/androidTest/java` and `CoreTests/CoreTests.csproj`."""
        parent, _, name = folder.rpartition("/")
        if f"/{parent}".endswith("/src") and _SOURCE_SET.fullmatch(name):
            return not _JVM_FOLDERS.isdisjoint(self._names_in(folder))
        return name.endswith("Tests") and f"{name}.csproj" in self._names_in(folder)

    def _is_project_root(self, folder: str) -> bool:
        return not folder or any(map(_MANIFEST.fullmatch, self._names_in(folder)))

    def _holds_libraries(self, folder: str) -> bool:
        """A shop has a package called `vendor` too. Copied libraries bring licences, or lie where tools put them."""
        parent, names = folder.rpartition("/")[0], self._names_in(folder)
        has_manifest = any(map(_VENDORING_MANIFEST.fullmatch, self._names_in(parent)))
        is_usual_place = not parent or has_manifest or parent.rpartition("/")[2] in _ASSET_FOLDERS
        if is_usual_place and _PYTHON_PACKAGE.isdisjoint(names):
            return True
        inner = (name for child in names for name in self._names_in(f"{folder}/{child}"))
        return any(map(_LICENCE.fullmatch, (*names, *inner)))


def kinds_in_text(path: str, by_path: Kinds, language: Language, source: bytes) -> Iterator[str]:
    """The kinds that only a file's text reveals."""
    if LIKELY_TEST in by_path and all(re.search(sign, source, re.MULTILINE) for sign in language.test_signs):
        yield TEST
    if is_minified(source):
        yield MINIFIED
    if says_generated(source):
        yield GENERATED
    *folders, name = path.split("/")
    may_be_library = not _ASSET_FOLDERS.isdisjoint(folders) or re.search(r"-\d+\.\d", name)
    if language.has_banners and may_be_library and has_release_banner(name, source):
        yield VENDORED


def _is_named_like_a_test(name: str) -> bool:
    language = language_of(name)
    return bool(language and re.search(language.likely_test_files, name))


@cache
def _name_patterns(language: Language) -> list[tuple[str, re.Pattern[str]]]:
    patterns = {
        TEST: language.test_files,
        LIKELY_TEST: language.likely_test_files,
        GENERATED: language.generated_files,
    }
    return [(kind, re.compile(pattern)) for kind, pattern in patterns.items() if pattern]
