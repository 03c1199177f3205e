"""Valid code that a grammar does not know is read all the same, and code that cannot be read is named."""

import json
from pathlib import Path

import pytest
from conftest import by, measured, run, scan
from hypothesis import given, settings
from hypothesis import strategies as st

from codedefect.source.analysis import analyse
from codedefect.source.grammar import parse_tree
from codedefect.source.languages import language_in
from codedefect.source.recovery import recover

CASES = Path(__file__).parent / "cases/syntax"
EXPECTED = json.loads((CASES / "expected.json").read_text())


def unread(name, source):
    return analyse(source, language_in(name, source)).outline.syntax.unread[0]


@pytest.mark.parametrize("name", EXPECTED)
def test_valid_code_gives_the_right_numbers_and_no_message(name):
    source = (CASES / name).read_bytes()
    rows = [(function, row) for function, row in measured(name, source).items() if function]
    assert len(rows) == len(EXPECTED[name])
    for (function, row), (wanted_name, wanted) in zip(rows, EXPECTED[name].items(), strict=True):
        row |= dict(zip(("start_line", "end_line"), row["span"], strict=True))
        assert f".{function}".endswith(f".{wanted_name}")
        assert {metric: row[metric] for metric in wanted} == wanted
    assert unread(name, source) == []


@pytest.mark.parametrize(
    ("name", "source", "cyclomatic"),
    [
        ("a.cpp", "int f(int n) {\n    if !consteval {\n        return n ? 1 : 0;\n    }\n    return 0;\n}\n", 3),
        ("a.cpp", "void f() {\n    TRY {\n        go();\n    } CATCH_ALL {\n        if (a) stop();\n    }\n}\n", 2),
        ("a.c", "static void printflike(1, 2)\nf(const char *format, ...)\n{\n    if (format) go();\n}\n", 2),
        ("a.c", "void f() {\n  if (a)\n#if X\n    b();\n#else\n    c();\n#endif\n  else if (d)\n    e();\n}\n", 3),
        ("a.py", "def f(a):\n    if a:\n        b = (a +  # why\n    1)\n        if b:\n            go()\n", 3),
        ("a.kt", "class A {\n    val a: B\n        field = C()\n\n    fun f() = if (a) 1 else 2\n}\n", 2),
        ("a.kt", "val a = 1\n\n@Preview(1)\n@Composable\nprivate fun f() {\n    if (a) go()\n}\n", 2),
        ("a.kt", "val a = 1\n\ncontext(_: Json)\ninline fun <reified T> A.f(): T {\n    return a ?: b\n}\n", 2),
        (
            "a.swift",
            'func f() {\n    go {\n        if case "0" ... "9" = $0 {\n            a()\n        }\n    }\n}\n',
            2,
        ),
        ("a.kt", "val a 1\n\nfun f() = a ?: b\n", 2),
        ("a.kt", "interface A { fun a() }\ninterface B { fun b() }\nfun f() = if (a) 1 else 2\n", 2),
        ("a.kt", 'class A {\n    object B { val t = "a" }\n    fun g() = 1\n}\n' * 2 + "fun f() = a ?: b\n", 2),
        ("a.cpp", 'f("a b", "[c]") {\n    if (a) b();\n}\n', 2),
        ("a.rs", "fn f() {\n    g(A {\n        #[cfg(test)]\n        b: c.d,\n        e: h()?,\n    })\n}\n", 2),
        ("a.scala", "def f = try go() catch case e: Exception => 0\n", 2),
        ("a.kt", "class A { fun f() = if (a) 1 else 2 }\n", 2),
    ],
)
def test_other_syntax_that_the_grammars_lack(name, source, cyclomatic):
    analysis = analyse(source.encode(), language_in(name, source.encode()))
    found = dict(zip(analysis.outline.unit_names, analysis.metrics["cyclomatic"].tolist(), strict=True))
    assert (found.get("f") or found["A.f"], analysis.outline.syntax.unread) == (cyclomatic, [[]])


def test_lines_that_cannot_be_read_are_named_and_the_rest_is_measured(repo):
    source = (
        "int before() { return 1; }\n\nint open() {\n    if (a { go(); } }\n}\n\nint after() { return a ? 1 : 0; }\n"
    )
    repo.commit("Start", {"a.java": f"class A {{\n{source}}}\n", "b.py": "def f(a):\n    return g(a\n"})
    files = by("path", scan()["files"])
    assert (files["a.java"]["syntax_error"], files["a.java"]["unread_lines"][0]) == (True, [5, 5])
    for command in "scan", "metrics":
        said = run(command).stderr
        assert "could not read line 5" in said
        assert "of b.py" in said
        assert "syntax error" not in said


@pytest.mark.parametrize("ending", ["@Composable", "@Preview("])
def test_a_kotlin_file_that_ends_in_an_annotation_does_not_hang(ending):
    assert "f" in measured("a.kt", f"fun f() = 1\nval a = 1\n{ending}")


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.sampled_from([name for name in EXPECTED if name != "ns_enum.h"]), st.integers(0, 300), st.integers(0, 9))
def test_recovery_keeps_every_offset_and_every_brace(name, at, length):
    source = (CASES / name).read_bytes()
    language = language_in(name, source)
    text = language.prepare(source[:at] + source[at + length :])
    edited, _ = recover(text, parse_tree(text, language), language)
    assert len(edited) == len(text)
    assert language.has_macros or (edited.count(b"{"), edited.count(b"}")) == (text.count(b"{"), text.count(b"}"))


def test_a_merge_conflict_and_a_missing_end_are_not_passed_over(repo):
    conflict = "def a(x):\n<<<<<<< HEAD\n    if x: f(x)\n=======\n    if x: g(x)\n>>>>>>> topic\n"
    assert unread("a.py", conflict.encode()) == [(2, 6)]
    assert unread("a.py", f'x = """\n{conflict}"""\n'.encode()) == []
    assert unread("a.rb", b"class A\n  def a\n    if b\n      c\n  end\n\n  def b\n  end\nend\n")
    repo.commit("Start", {"a.py": "x = 1\n"})
    repo.write({"a.py": conflict})
    repo.git("add", ".")
    assert "could not read lines 2-6 of a.py" in run("hook", "--gate").output
