"""Classify a file as product code, a test, vendored code, or generated or minified code.

Scans, hooks, history and training all use this classification. A file that is wrongly excluded is never checked, so a
name that product code could also have needs a second piece of evidence: the files around it, or its own text.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, lru_cache

from codedefect.source.headers import has_release_banner, is_minified, says_generated
from codedefect.source.languages import SCRIPT, Language, language_of
from codedefect.source.languages.table import GENERATED, TEST, VENDORED

MINIFIED = "minified"
LIKELY_TEST = "likely test"
"""A file that is named like a test. It is one only if its text has tests."""
ALL_KINDS = frozenset({TEST, LIKELY_TEST, VENDORED, GENERATED, MINIFIED})
TESTS = frozenset({TEST, LIKELY_TEST})

Kinds = frozenset[str]
"""The kinds that a file has. The set is empty for product code."""
Attributes = Mapping[str, Mapping[str, bool]]
"""By path, the kinds that `.gitattributes` says a file is or is not."""

_TEST_LEVELS = "unit|integration|e2e|functional|acceptance|regression|smoke|system"
# Folder names that decide the kind of their files wherever they are, except as `_may_ship` allows.
_UNAMBIGUOUS_FOLDERS = {
    VENDORED: re.compile(
        r"_vendor(ed)?|vendored|_third_?party|node_modules|bower_components|(site|dist)-packages"
        r"|\.(venv|tox|nox|eggs|yarn)"
    ),
    TEST: re.compile(
        rf"(?i:(({_TEST_LEVELS})[-_.]?)?tests?|test[-_]?(data|suite|fixtures))"
        r"|__(mocks|fixtures|tests?\w*)__|[\w.-]+\.\w*Tests|[\w.-]+\.(Test|Specs)"
    ),
    GENERATED: re.compile(
        r"_{0,2}generated_{0,2}|generated[-_](src|sources?|code)|\.(next|nuxt|ipynb_checkpoints|terraform)"
    ),
}
_VENDOR_FOLDER = re.compile(r"(?i)vendor|(third|3rd)[-_]?party")
_LIKELY_TEST_FOLDER = re.compile(r"(?i:[\w.-]*[-_.]tests?)|\w*[a-z]Tests?")
_SOURCE_SET = re.compile(r"tests?\b.*|test[A-Z].*|.*[a-z]Test")
_JVM_FOLDERS = frozenset({"java", "kotlin", "groovy", "scala"})
_JVM_PRODUCT = re.compile(rf"(^|/)src/main/({'|'.join(_JVM_FOLDERS)})/")
_ASSET_FOLDERS = frozenset({"static", "_static", "assets", "public", "wwwroot", "www", "webapp", "js", "javascripts"})
_VENDORING_MANIFEST = re.compile(  # manifests of tools whose users often keep vendored libraries next to them
    r"go\.mod|composer\.json|Gemfile|Cargo\.toml|Podfile|Cartfile|CMakeLists\.txt|meson\.build|configure\.ac"
)
_MANIFEST = re.compile(
    rf"{_VENDORING_MANIFEST.pattern}|package\.json|pyproject\.toml|setup\.py|pom\.xml|.*\.(csproj|gemspec)"
)
_WEB_ROUTE = re.compile(r"(page|route)\.[jt]sx?|\+page\.svelte")
_PYTHON_PACKAGE = frozenset({"__init__.py", "models.py", "views.py"})
# The name of a licence file, but not of a source file such as `license.py`.
_LICENCE = re.compile(r"(?i)(un)?(licen[cs]e|copying|copyright)s?([-_.](?!py$|[jt]s$|go$|rb$)[\w.-]+)?")


class FileKinds:
    """Classifies the files of one revision by their paths, without reading them.

    `names_in` lists the names in one of the revision's folders, where "" is the root. `of(path)` returns a file's
    kinds.
    """

    def __init__(self, names_in: Callable[[str], Collection[str]], attributes: Attributes) -> None:
        self._names_in = cache(names_in)
        self._attributes = attributes
        self.of = cache(self._of)
        self.of_folder = cache(self._of_folder)
        self.is_product = cache(self._is_product)

    def _is_product(self, path: str) -> bool:
        """Return whether the path alone shows a file to be product code. A likely test counts as a test."""
        return not self.of(path) and language_of(path) not in (None, SCRIPT)

    def unset_by_attributes(self, path: str) -> Kinds:
        """Return the kinds that `.gitattributes` says the file is not. "Not generated" also means "not minified"."""
        denied = {kind for kind, is_set in self._attributes.get(path, {}).items() if not is_set}
        return frozenset(denied | {MINIFIED} if GENERATED in denied else denied)

    def _of(self, path: str) -> Kinds:
        folder, _, name = path.rpartition("/")
        language, by_name = _language_and_kinds(name)
        kinds = self.of_folder(folder, language) | by_name
        if marks := self._attributes.get(path):
            kinds = (kinds | {kind for kind, is_set in marks.items() if is_set}) - self.unset_by_attributes(path)
        return kinds

    def _of_folder(self, folder: str, language: Language | None) -> Kinds:
        """Return the kinds that all files of this language inherit from the folder and its ancestors."""
        if not folder:
            return frozenset()
        parent, _, name = folder.rpartition("/")
        inherited = self.of_folder(parent, language)
        return inherited.union(self._own_kinds(folder, language)) if _may_be_special(name, language) else inherited

    def _own_kinds(self, folder: str, language: Language | None) -> Iterator[str]:
        """Yield the kinds that this folder implies, leaving aside those inherited from its ancestors."""
        parent, _, name = folder.rpartition("/")
        for kind, pattern in _UNAMBIGUOUS_FOLDERS.items():
            if pattern.fullmatch(name):
                yield LIKELY_TEST if kind == TEST and self._may_ship(folder) else kind
        conventional_kind = language.project_folders.get(name) if language else None
        if language and name in language.vendored_folders:
            yield VENDORED
        elif conventional_kind == VENDORED or _VENDOR_FOLDER.fullmatch(name):
            if self._holds_libraries(folder):
                yield VENDORED
        elif conventional_kind and self._is_project_root(parent):
            yield conventional_kind
        elif self._is_test_module(folder):
            yield TEST
        elif conventional_kind == TEST or _LIKELY_TEST_FOLDER.fullmatch(name):
            yield LIKELY_TEST
        elif name == "venv" and not {"pyvenv.cfg", "bin", "Scripts"}.isdisjoint(self._names_in(folder)):
            yield VENDORED

    def _may_ship(self, folder: str) -> bool:
        """Return whether a folder that is named like a test folder may be product code, as `django/test` is."""
        parent, _, name = folder.rpartition("/")
        if _JVM_PRODUCT.search(folder):
            return True
        if any(map(_WEB_ROUTE.fullmatch, self._names_in(folder))):
            return True
        is_subpackage = name == "test" and "__init__.py" in self._names_in(parent)
        return is_subpackage and not any(map(_is_named_like_a_test, self._names_in(folder)))

    def _is_test_module(self, folder: str) -> bool:
        """Return whether this is a test module, as in `src/androidTest/java` or `CoreTests/CoreTests.csproj`."""
        parent, _, name = folder.rpartition("/")
        if f"/{parent}".endswith("/src") and _SOURCE_SET.fullmatch(name):
            return not _JVM_FOLDERS.isdisjoint(self._names_in(folder))
        return name.endswith("Tests") and f"{name}.csproj" in self._names_in(folder)

    def _is_project_root(self, folder: str) -> bool:
        return not folder or any(map(_MANIFEST.fullmatch, self._names_in(folder)))

    def _holds_libraries(self, folder: str) -> bool:
        """Return whether a folder with a name like `vendor` really holds copied libraries.

        A web shop can have its own package called `vendor`, so the folder must be where tools put libraries, or contain
        a licence file.
        """
        parent, names = folder.rpartition("/")[0], self._names_in(folder)
        has_manifest = any(map(_VENDORING_MANIFEST.fullmatch, self._names_in(parent)))
        is_usual_place = not parent or has_manifest or parent.rpartition("/")[2] in _ASSET_FOLDERS
        if is_usual_place and _PYTHON_PACKAGE.isdisjoint(names):
            return True
        inner = (name for child in names for name in self._names_in(f"{folder}/{child}"))
        return any(map(_LICENCE.fullmatch, (*names, *inner)))


def kinds_in_text(path: str, by_path: Kinds, language: Language, source: bytes) -> Iterator[str]:
    """Yield the kinds that only a file's text reveals. `by_path` holds the kinds that its path suggests."""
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


@lru_cache(1 << 14)
def _may_be_special(name: str, language: Language | None) -> bool:
    """Return whether any rule could apply to a folder of this name. Few do, and this check is far cheaper."""
    patterns = *_UNAMBIGUOUS_FOLDERS.values(), _VENDOR_FOLDER, _LIKELY_TEST_FOLDER, _SOURCE_SET
    is_listed = language and (name in language.project_folders or name in language.vendored_folders)
    return bool(is_listed) or name == "venv" or name.endswith("Tests") or any(x.fullmatch(name) for x in patterns)


@lru_cache(1 << 17)
def _language_and_kinds(name: str) -> tuple[Language | None, Kinds]:
    """Return what a file's name alone says."""
    language = language_of(name)
    patterns = _name_patterns(language) if language else ()
    return language, frozenset([kind for kind, pattern in patterns if pattern.search(name)])


@cache
def _name_patterns(language: Language) -> list[tuple[str, re.Pattern[str]]]:
    patterns = {
        TEST: language.test_files,
        LIKELY_TEST: language.likely_test_files,
        GENERATED: language.generated_files,
    }
    return [(kind, re.compile(pattern)) for kind, pattern in patterns.items() if pattern]
