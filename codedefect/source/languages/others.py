"""Describe the languages that have no tree-sitter grammar here. Lizard finds their functions."""

from codedefect.source.languages.table import SLASH_COMMENT, TEST, VENDORED, Language

_HASH, _DASHES = rb"#", rb"--|/\*|\*"
# Each language's name, its suffixes, and a pattern for the start of a comment line.
_LISTED = (
    ("COBOL", "cbl cob cobol", rb"\*"),
    ("Dart", "dart", SLASH_COMMENT),
    ("Erlang", "erl hrl es escript", rb"%"),
    ("F#", "fs fsx", rb"//|\(\*"),
    ("Fortran", "f70 f90 f95 f03 f08 f for ftn fpp", rb"!"),
    ("GDScript", "gd", _HASH),
    ("Gherkin", "feature", _HASH),
    ("Groovy", "groovy gvy gy gsh gradle", SLASH_COMMENT),
    ("Kotlin", "kt kts", SLASH_COMMENT),
    ("Lua", "lua", _DASHES),
    ("Objective-C", "m mm", SLASH_COMMENT),
    ("OCaml", "ml", rb"\(\*"),
    ("Perl", "pl pm", _HASH),
    ("PHP", "php", SLASH_COMMENT),
    ("PL/SQL", "sql pks pkb pls plb pck", _DASHES),
    ("R", "r", _HASH),
    ("Ruby", "rb", _HASH),
    ("Scala", "scala", SLASH_COMMENT),
    ("Solidity", "sol", SLASH_COMMENT),
    ("Structured Text", "st", rb"//|\(\*"),
    ("Svelte", "svelte", SLASH_COMMENT),
    ("Swift", "swift", SLASH_COMMENT),
    ("TTCN-3", "ttcn ttcnpp", SLASH_COMMENT),
    ("Twig", "twig", rb"\{#"),
    ("Vue", "vue", SLASH_COMMENT),
    ("Zig", "zig", SLASH_COMMENT),
)
# The start of a test case, or the name of a common test framework.
_TEST_SIGN = (
    rb"""^\s*(describe|context|it|test|testWidgets|test_that)[ (]+['"A-Z]|@Test\b|\bTestCase\b"""
    rb"|\b(XCTest|RSpec|Minitest|Test::More|PHPUnit|eunit|common_test|scalatest|munit|kotest|spock|forge-std)\b"
)

OTHERS = tuple(
    Language(
        name,
        tuple(f".{suffix}" for suffix in suffixes.split()),
        comment_or_import=comment + rb"|#?import[\w.<\"']",
        test_files=r"\.feature$",
        likely_test_files=r"([a-z0-9](Tests?|Spec)|_(test|spec|SUITE)|\.t)\.\w+$|^test[-_]",
        test_signs=(_TEST_SIGN,),
        generated_files=r"\.(g|freezed|pb|generated)\.\w+$",
        project_folders={"spec": TEST, "Pods": VENDORED, "Carthage": VENDORED},
    )
    for name, suffixes, comment in _LISTED
)
