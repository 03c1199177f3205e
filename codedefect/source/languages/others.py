"""Describe the languages that have no tree-sitter grammar here.

Lizard finds the functions of some. The rest are read as plain lines, which is enough to score a file by its history.
"""

import re
from dataclasses import replace

from identify.extensions import EXTENSIONS

from codedefect.source.languages.table import (
    AFTER_COLON,
    LINES,
    LIZARD,
    SLASH_COMMENT,
    TEST,
    UNINTERPOLATED,
    VENDORED,
    Language,
    blank_spans,
)

# The start of a test case, or the name of a common test framework.
_TEST_SIGN = (
    rb"""^[ \t]*+(describe|context|it|test|testWidgets|test_that)[ (]+['"A-Z]|@[Tt]est\b|\bTestCase\b"""
    rb"|\b(XCTest|Test::More|eunit|common_test|spock|forge-std|ExUnit|deftest|hspec|shunit2)\b"
)
_ANY = Language(
    "",
    (),
    test_files=r"\.(feature|bats)$|\.Tests\.ps1$",
    likely_test_files=r"([a-z0-9](Tests?|Spec)|_(test|spec|SUITE)|\.t)\.\w+$|^test[-_]",
    test_signs=(_TEST_SIGN,),
    generated_files=r"\.(g|freezed|pb|generated|min)\.\w+$|^(gradlew|mvnw|ltmain|install-sh|depcomp)\b",
    project_folders={"spec": TEST, "regress": TEST, "Pods": VENDORED, "Carthage": VENDORED},
)

_HASH, _DASHES = rb"#", rb"--|/\*|\*"


def _by_lizard(name: str, suffixes: str, comment_line: bytes) -> Language:
    listed = tuple(f".{suffix}" for suffix in suffixes.split())
    pattern = comment_line + rb"|#?import[\w.<\"']"
    return replace(_ANY, name=name, suffixes=listed, parser=LIZARD, comment_or_import=pattern)


def _by_lines(name: str, tags: str, comments: str, more_suffixes: str = "") -> Language:
    """Describe a language whose suffixes are those that `identify` lists under its `tags`, and `more_suffixes`.

    `comments` lists the markers that start a comment. `...` stands between those that open and close a block.
    """
    wanted = set(tags.split())
    known = [suffix for suffix, found in EXTENSIONS.items() if found & wanted and suffix not in _DATA_SUFFIXES]
    markers = [_escaped(marker).partition(b"...") for marker in comments.split()]
    blocks = (start + (rb"(?s:.*?)(?:%s|\Z)" % end if end else b".*") for start, _, end in markers)
    return replace(
        _ANY,
        name=name,
        suffixes=tuple(f".{suffix}" for suffix in dict.fromkeys([*known, *more_suffixes.split()])),
        interpreters=tags,
        parser=LINES,
        comments=b"|".join(blocks),
        comment_or_import=b"|".join(start for start, _, _ in markers),
    )


def _escaped(marker: str) -> bytes:
    return b"...".join(re.escape(part.encode()) for part in marker.split("..."))


def _hide_enum_macros(source: bytes) -> bytes:
    """Blank macros such as `NS_ENUM(int, State)`, which with the braces after them look like a function."""
    return blank_spans(source, [x.span() for x in re.finditer(rb"[NC][SF]_\w*(?:ENUM|OPTIONS)\([^()]*\)", source)])


_DATA_SUFFIXES = frozenset({"edn", "psd1", "tfvars"})
_ANY_LINE = rb"\S"
_C, _HTML = "// /*...*/", "<!--...-->"
_MUSTACHE = f"{_HTML} {{{{!...}}}}"
_OBJECTIVE_C = replace(_by_lizard("Objective-C", "m mm", SLASH_COMMENT), prepare=_hide_enum_macros)
_PL_SQL = _by_lizard("PL/SQL", "pks pkb pls plb pck", _DASHES)
_PL_SQL_SIGN = rb"(?i)\n[ \t]*+create\s+(?:or\s+replace\s+)?(?:\w+able\s+)?(?:procedure|function|package|trigger)\b"

OTHERS = (
    _by_lines("MATLAB", "", "%", "m"),
    replace(
        _OBJECTIVE_C, content_pattern=rb"\n[ \t]*+(?:#[ \t]*(?:import|include|define|if)|@[a-z]|[-+] *\(|/[/*]|\}\n)"
    ),
    replace(_OBJECTIVE_C, suffixes=(".h",), content_pattern=rb"\n@(?:interface|protocol) \w"),
    _by_lines("SQL", "sql", "-- /*...*/"),
    _PL_SQL,
    replace(_PL_SQL, suffixes=(".sql",), content_pattern=_PL_SQL_SIGN),
    _by_lizard("COBOL", "cbl cob cobol", rb"\*"),
    _by_lizard("Dart", "dart", SLASH_COMMENT),
    replace(_by_lizard("Erlang", "erl hrl es escript", rb"%"), interpreters="erlang"),
    _by_lizard("F#", "fs fsx", rb"//|\(\*"),
    _by_lizard("Fortran", "f70 f90 f95 f03 f08 f for ftn fpp", rb"!"),
    replace(_by_lizard("GDScript", "gd", _HASH), block_opener=AFTER_COLON),
    _by_lizard("Gherkin", "feature", _HASH),
    replace(
        _by_lizard("Groovy", "groovy gvy gy gsh gradle", SLASH_COMMENT),
        interpreters="groovy",
        significant_layout=UNINTERPOLATED,
    ),
    replace(_by_lizard("Lua", "lua", _DASHES), interpreters="lua"),
    _by_lizard("OCaml", "ml", rb"\(\*"),
    replace(_by_lizard("Perl", "pl pm", _HASH), interpreters="perl", significant_layout=UNINTERPOLATED),
    replace(_by_lizard("R", "r", _HASH), interpreters="Rscript"),
    _by_lizard("Solidity", "sol", SLASH_COMMENT),
    _by_lizard("Structured Text", "st", rb"//|\(\*"),
    _by_lizard("TTCN-3", "ttcn ttcnpp", SLASH_COMMENT),
    _by_lizard("Twig", "twig", rb"\{#"),
    _by_lizard("Zig", "zig", SLASH_COMMENT),
    # Templates and style sheets.
    _by_lines("Astro", "astro", f"{_HTML} {_C}"),
    _by_lines("EEx", "", f"{_HTML} <%#...%> <%!--...%>", "eex heex leex"),
    _by_lines("EJS", "ejs", f"{_HTML} <%#...%>"),
    _by_lines("ERB", "erb", f"{_HTML} <%#...%>"),
    _by_lines("Template", "gotmpl templ", f"{_HTML} {{{{/*...}}}}", "gohtml tmpl tpl"),
    replace(_by_lines("Haml", "", "-#", "haml"), block_opener=_ANY_LINE),
    _by_lines("Handlebars", "handlebars mustache", _MUSTACHE),
    _by_lines("Jinja", "jinja nunjucks", f"{_HTML} {{#...#}}"),
    _by_lines("JSP", "", f"{_HTML} <%--...--%>", "jsp jspf"),
    _by_lines("Liquid", "liquid", _HTML),
    replace(_by_lines("Pug", "pug jade", "//"), block_opener=_ANY_LINE),
    _by_lines("Razor", "", f"{_HTML} @*...*@", "cshtml razor vbhtml"),
    replace(_by_lines("Slim", "", "/", "slim"), block_opener=_ANY_LINE),
    replace(
        _by_lines("HTML template", "", f"{_HTML} {{#...#}}", "html htm"),
        path_pattern=r"(?i)(^|/)(templates?|views|jinja2|_?(layouts|includes|partials))/|\.component\.html$",
    ),
    replace(
        _by_lines("CSS", "css less sass scss stylus", _C), has_banners=True, significant_layout=rb"[\w&] [.#][a-z]"
    ),
    # Scripts, infrastructure and other programming languages.
    replace(
        _by_lines("Shell", "shell fish nushell", "#", "ksh"), significant_layout=rb"\S ?= ?\S|\[ | \]|" + UNINTERPOLATED
    ),
    _by_lines("PowerShell", "powershell", "<#...#> #"),
    _by_lines("Batch", "batch", ":: REM rem @rem @REM"),
    _by_lines("Terraform", "terraform", f"# {_C}"),
    _by_lines("Ada", "", "--", "adb ads"),
    _by_lines("Assembly", "asm", f"; {_C}"),
    _by_lines("Awk", "awk", "#", "awk"),
    _by_lines("Clojure", "clojure", ";"),
    replace(_by_lines("CoffeeScript", "coffee", "#"), block_opener=_ANY_LINE),
    _by_lines("Crystal", "crystal", "#"),
    replace(_by_lines("Cython", "cython", "#"), block_opener=AFTER_COLON),
    _by_lines("Elixir", "elixir", "#"),
    _by_lines("Elm", "elm", "-- {-...-}"),
    _by_lines("Gleam", "gleam", "//"),
    _by_lines("Haskell", "haskell purescript", "-- {-...-}"),
    _by_lines("Julia", "julia", "#=...=# #"),
    _by_lines("Lisp", "", ";", "el lisp rkt"),
    replace(_by_lines("Nim", "nim", "#"), block_opener=AFTER_COLON),
    _by_lines("Pascal", "pascal", "// (*...*)"),
    _by_lines("Python stub", "pyi", "#"),
    _by_lines("QML", "qml", _C),
    _by_lines("Shader", "hlsl metal", _C, "glsl frag vert wgsl"),
    _by_lines("Tcl", "expect tclsh", "#", "tcl"),
    _by_lines("Vala", "vala", _C),
    _by_lines("Verilog", "verilog system-verilog", _C),
    _by_lines("VHDL", "vhdl", "--", "vhdl"),
    _by_lines("Vim script", "vim", '"'),
    _by_lines("Visual Basic", "vb", "'", "bas"),
)
BLADE = replace(_by_lines("Blade", "", f"{_HTML} {{{{--...--}}}}", "php"), path_pattern=r"\.blade\.php$")
SCRIPT = replace(_by_lines("Script", "", "#", "cgi fcgi"), suffixes=("", ".cgi", ".fcgi"))
"""Stands for a file without a suffix until its `#!` line has been read."""
DATA = Language(
    "Data",
    (".ts", ".tsx", ".mm", ".sql"),
    content_pattern=rb"\A\s*+(?:<\?xml\b|<!DOCTYPE TS>|(?:--\s*)*+(?:MySQL|MariaDB|PostgreSQL database) dump\b)",
)
"""Data with the suffix of a language: Qt's translations, Tiled's tile sets, mind maps and database dumps."""
