import json
import math
from pathlib import Path
from textwrap import dedent

import pytest
from radon.complexity import cc_visit
from radon.metrics import mi_compute

from codedefect.analysis import analyse
from codedefect.checks.rule import CODE_METRICS
from codedefect.files.text import to_utf8
from codedefect.languages import JAVA, LANGUAGES, PYTHON, language_of
from codedefect.syntax import grammar_of

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text())


def measured(source, language=PYTHON):
    """By qualified name; the file's is empty."""
    analysis = analyse(source if isinstance(source, bytes) else dedent(source).encode(), language)
    return {
        analysis.outline.qualified_name(node): {name: column[unit] for name, column in analysis.metrics.items()}
        for unit, node in enumerate(analysis.outline.units)
    }


def case(name):
    return measured(to_utf8((CASES / name).read_bytes()), language_of(name))


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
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


def test_halstead_by_hand():
    # Operators: def ( , : = . ( return, of which 7 differ. Operands: save store row key store put row key, of which 5.
    row = case("halstead_calls.py")["save"]
    counts = [row[f"halstead_{name}"] for name in ("operators", "distinct_operators", "operands", "distinct_operands")]
    assert counts == [8, 7, 8, 5]
    volume, difficulty = 16 * math.log2(12), 7 / 2 * 8 / 5
    assert row["halstead_volume"] == pytest.approx(volume)
    assert row["halstead_difficulty"] == pytest.approx(difficulty)
    assert row["halstead_effort"] == pytest.approx(volume * difficulty)
    assert row["halstead_time"] == pytest.approx(volume * difficulty / 18)
    assert row["halstead_bugs"] == pytest.approx(volume / 3000)
    assert row["halstead_estimated_length"] == pytest.approx(7 * math.log2(7) + 5 * math.log2(5))
    assert row["maintainability"] == pytest.approx(mi_compute(volume, 1, 3, 0))
    assert set(row) == set(CODE_METRICS)


def test_every_line_is_code_comment_or_blank():
    rows = measured(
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
        '''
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
    assert measured(source)["f"]["cyclomatic"] == cc_visit(source)[0].complexity == 14


def test_java_forms_of_function():
    rows = measured(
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
        JAVA,
    )
    found = {name: (row["cyclomatic"], row["parameters"]) for name, row in rows.items() if name}
    assert found == {"A.A": (1, 2), "A.R.R": (2, 0), "A.f": (3, 1), "A.f.run": (2, 0)}


def test_nesting_starts_again_in_each_function():
    rows = measured(
        """
        if a:
            def f():
                if a:
                    pass
                elif b:
                    with c:
                        for d in e:
                            pass
        """
    )
    assert rows["f"]["nesting"] == 2
