import csv
import json
import math
import re
from pathlib import Path
from textwrap import dedent

import pytest
from conftest import assert_one_line, branchy, by, measured, of_functions, run
from radon.complexity import cc_visit
from radon.metrics import mi_compute

from codedefect.records.metrics import ALL_METRICS
from codedefect.source.languages import WITH_GRAMMARS
from codedefect.source.syntax import grammar_of

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text())


def near(value):
    return pytest.approx(value, abs=0.006)


def case(name):
    return measured(name, (CASES / name).read_bytes())


@pytest.mark.parametrize("language", WITH_GRAMMARS, ids=lambda language: language.name)
def test_every_selector_in_a_table_exists_in_its_grammar(language):
    grammar = grammar_of(language)  # a selector that names nothing raises here
    for role in language.roles:
        assert (grammar.roles_by_kind & role).any() or (grammar.roles_by_field & role).any()


@pytest.mark.parametrize("name", EXPECTED)
def test_cases_that_trip_other_tools(name):
    assert {function: row["cyclomatic"] for function, row in case(name).items() if function} == EXPECTED[name]


def test_what_else_those_cases_must_get_right():
    assert case("wrapped_signature.py")["merge"]["parameters"] == 2
    assert case("wrapped_signature.py")["merge"]["lines"] == 7
    assert case("module_level.py")[""]["cyclomatic"] == 3
    assert case("ifdef_braces.c")["gate"]["span"] == (1, 10)


def test_halstead_by_hand():
    # Operators: def ( , : = . ( return, of which 7 differ. Operands: save store row key store put row key, of which 5.
    row = case("halstead_calls.py")["save"]
    counts = [row[f"halstead_{name}"] for name in ("operators", "distinct_operators", "operands", "distinct_operands")]
    assert counts == [8, 7, 8, 5]
    volume, difficulty = 16 * math.log2(12), 7 / 2 * 8 / 5
    assert row["halstead_volume"] == near(volume)
    assert row["halstead_difficulty"] == near(difficulty)
    assert row["halstead_effort"] == near(volume * difficulty)
    assert row["halstead_time"] == near(volume * difficulty / 18)
    assert row["halstead_bugs"] == near(volume / 3000)
    assert row["halstead_estimated_length"] == near(7 * math.log2(7) + 5 * math.log2(5))
    assert (row["halstead_level"], row["halstead_content"]) == (near(1 / difficulty), near(volume / difficulty))
    assert row["maintainability"] == near(mi_compute(volume, 1, 3, 0))
    assert set(row) == {*ALL_METRICS, "span"}


def test_every_line_is_code_comment_or_blank():
    rows = measured(
        "a.py",
        '''\
        """Module."""
        import os  # code with a comment

        def outer():
            """Two

            lines."""
            text = """a
            b"""
            def inner():
                pass
            # last words
            return text
        ''',
    )
    counts = {name: [row[kind] for kind in ("lines", "comment_lines", "blank_lines")] for name, row in rows.items()}
    assert counts == {"": [7, 4, 2], "outer": [4, 3, 1], "outer.inner": [2, 0, 0]}


def test_python_mccabe_agrees_with_radon():
    source = dedent(
        """
        def f(a, b):
            for x in a:
                while x and b or a:
                    x = [y for y in x if y] if b else None
            try:
                g(lambda z: z if z else f"{1 if a else 2}")
            except A:
                pass
            except B:
                pass
            match a:
                case 1 | 2: pass
                case None: pass
                case other: pass
        """
    )
    assert measured("a.py", source)["f"]["cyclomatic"] == cc_visit(source)[0].complexity == 14


def test_java_forms_of_function():
    rows = measured(
        "A.java",
        """
        abstract class A {
          A(int a, String... rest) {}
          abstract void none();
          record R(int a) { R { if (a < 0) throw new E(); } }
          void f(boolean b) {
            list.forEach((x, y) -> { if (b && x) g(); });
            new Thread() { public void run() { do { } while (b); } };
          }
        }
        """,
    )
    found = {name: (row["cyclomatic"], row["parameters"]) for name, row in rows.items() if name}
    assert found == {"A.A": (1, 2), "A.R.R": (2, 0), "A.f": (3, 1), "A.f.run": (2, 0)}


def test_nesting_starts_again_in_each_function():
    rows = measured(
        "a.py",
        """
        if a:
            def f():
                if a:
                    pass
                elif b:
                    with c:
                        for d in e:
                            pass
        """,
    )
    assert rows["f"]["nesting"] == 2


def test_cognitive_complexity_by_hand():
    source = """
        class A {
          int primes(int max) {
            OUT: for (int i = 1; i <= max; ++i) {   // 1
              for (int j = 2; j < i; ++j) {         // 2
                if (i % j == 0) { continue OUT; }   // 3, and 1 for the label
              }
            }
          }
          int words(int n) { switch (n) { case 1: return 1; case 2: return 2; default: return 3; } }
          void runs() { if (a && b && c || d || e && f) {} else {} }  // 1, 3 runs, 1
          void tried() { try { if (a) {} } catch (E e) { b = c ? 1 : 2; } finally {} }  // 1, 1, 2
          void passed() { run(() -> { if (a) {} }); }
        }
        """
    expected = {"A.primes": 7, "A.words": 1, "A.runs": 5, "A.tried": 4, "A.passed": 2}
    assert of_functions("cognitive", "A.java", source) == expected


@pytest.mark.parametrize(
    ("body", "cyclomatic", "essential", "design", "branches"),
    [
        ("x = 1;", 1, 1, 1, 1),
        ("if (a) x = 1; else x = 2;", 2, 1, 1, 3),
        ("if (a) g();", 2, 1, 2, 3),
        ("while (a) { if (b) x++; } do { g(); } while (c);", 4, 1, 2, 7),
        ("if (a) return; for (;a;) { if (b) continue; g(); }", 4, 1, 3, 7),
        ("switch (a) { case 1: g(); break; case 2: x++; break; default: x--; } x++;", 3, 1, 2, 4),
        ("try { g(); } catch (int) { h(); } x++;", 2, 1, 2, 3),
        ("while (a) { if (b) break; x++; } g();", 3, 3, 1, 5),
        ("if (a) { if (b) return; } g();", 3, 3, 2, 5),
        ("if (a) goto in; while (b) { x++; in: x--; }", 3, 3, 1, 5),
        ("each([] { while (a) { if (b) return; x++; } x--; });", 3, 3, 1, 5),
    ],
)
def test_what_is_left_of_the_control_flow_graph(body, cyclomatic, essential, design, branches):
    row = measured("a.cpp", f"void f() {{ {body} }}")["f"]
    assert [row[name] for name in ("cyclomatic", "essential", "design", "branch_count")] == [
        cyclomatic,
        essential,
        design,
        branches,
    ]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """With no git to be found."""
    (tmp_path / "=sum.js").write_text("function f(a) { // why\n\n" + "  if (a) a++;\n" * 11 + "}\n")
    (tmp_path / "shop.lua").write_text("function open(a)\n  if a then go() end\nend\n")
    (tmp_path / "blob.c").write_bytes(b"\0\1\2")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", "")


def test_metrics_as_json(folder):
    result = run("metrics", "--format", "json")
    report = json.loads(result.stdout)
    function = by("name", report["functions"])["f"]
    assert (function["start_line"], function["end_line"], function["grade"]) == (1, 14, "C")
    assert set(function["metrics"]) == {*ALL_METRICS}
    assert [function["metrics"][f"{kind}_lines"] for kind in ("total", "blank", "code_and_comment")] == [14, 1, 1]
    assert "essential" not in by("name", report["functions"])["open"]["metrics"]
    assert "parameters" not in report["files"][0]["metrics"]
    assert report["skipped"] == [{"path": "blob.c", "reason": "not text"}]
    assert "skipped blob.c: not text" in result.stderr


def test_metrics_as_csv_keep_text_as_text_and_leave_the_unknown_empty(folder):
    rows = list(csv.DictReader(run("metrics", "--format", "csv").stdout.splitlines()))
    assert [(row["path"], row["name"], row["cyclomatic"], row["nesting"]) for row in rows] == [
        ("'=sum.js", "", "12", "1"),
        ("'=sum.js", "f", "12", "1"),
        ("shop.lua", "", "2", ""),
        ("shop.lua", "open", "2", ""),
    ]


def test_metrics_as_a_table(folder):
    assert run("metrics", "--columns", "cyclomatic,nesting").stdout.splitlines() == [
        "cyclomatic  nesting  grade  file",
        "        12        1    C    =sum.js",
        "         2        -    A    shop.lua  (measured by lizard)",
        "",
        "cyclomatic  nesting  grade  function",
        "        12        1    C    f  =sum.js:1",
        "         2        -    A    open  shop.lua:1  (measured by lizard)",
        "",
        "Measured 2 files and 2 functions.",
        "Left out 1 file: 1 not text.",
    ]
    assert_one_line(run("metrics", "--columns", "cyclomatik"), "cyclomatic")


def test_the_worst_come_first(repo):
    repo.write({"a.py": branchy("mild", 2) + branchy("worst", 9), "b.py": branchy("bad", 5), "c.sql": "SELECT 1;\n"})

    def names(*options):
        report = json.loads(run("metrics", "--format", "json", *options).stdout)
        return [item.get("name", item["path"]) for item in (*report["files"], *report["functions"])]

    assert names() == ["a.py", "b.py", "c.sql", "mild", "worst", "bad"]
    assert names("--top", 1) == ["a.py", "worst"]
    assert names("--sort", "maintainability") == ["a.py", "b.py", "c.sql", "worst", "bad", "mild"]
    rows = csv.DictReader(run("metrics", "--format", "csv", "--sort", "lines", "--top", 2).stdout.splitlines())
    assert [row["name"] or row["path"] for row in rows] == ["a.py", "b.py", "worst", "bad"]
    table = run("metrics", "--top", 2, "--sort", "essential", "--columns", "lines").stdout
    assert table.split()[:2] == ["lines", "essential"] and "worst by essential; --top 0 lists all" in table
    assert re.findall(r"(\w+)  \w.py:", run("metrics").stdout) == ["worst", "bad", "mild"]
    assert_one_line(run("metrics", "--sort", "cyclomatik"), "cyclomatic")
