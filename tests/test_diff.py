import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from codedefect.history.diff import compare
from codedefect.source.languages import JAVA, PYTHON, language_of


def diff(old, new, language=PYTHON):
    return compare(old.encode(), new.encode(), language)


def touched(old, new, language=PYTHON):
    return np.flatnonzero(diff(old, new, language).touched).tolist()


def test_replaced_and_inserted_lines():
    found = diff("first = 1\nsecond_value = 2\nthird = 3\n", "zero = 0\nfirst = 1\nsecond_value = 2\nthird = 4\n")
    assert found.older[:4].tolist() == [-1, 0, 1, 2]
    assert found.touched[[0, 2, 3]].tolist() == [True, False, True]


def test_reformatting_is_no_change():
    assert touched("x = f('a',1)\ny=2\n", 'x = f(\n    "a",\n    1,\n)\ny = 2\n') == []


def test_moving_a_bracket_is_a_change():
    assert touched("x = a * b + c\n", "x = a * (b + c)\n") == [0]


def test_comments_and_imports_are_no_change():
    assert touched("import os\n# old\nx = 1\n", "import os, sys\nfrom a import b\n# new\nx = 1\n") == []


def test_a_moved_function_keeps_its_lines():
    one = "def first_function():\n    a = compute(1)\n    return a + 100\n\n"
    two = "def second_function():\n    b = compute(2)\n    c = compute(3)\n    return b + c\n\n"
    found = diff(one + two, two + one)
    assert found.older[[0, 1, 5, 6]].tolist() == [4, 5, 0, 1]
    assert not found.touched.any()


def test_a_new_method_does_not_touch_its_neighbours():
    a, b, c = (f"@Override\nvoid {name}() {{\n  call_{name}(argument);\n}}\n\n" for name in "abc")
    assert touched(a + c, a + b + c, JAVA) == [5, 6, 7, 8]


def test_a_removed_line_touches_the_line_above_and_a_removed_function_touches_none():
    assert touched("def f():\n    a()\n    b()\n    c()\n", "def f():\n    a()\n    c()\n") == [1]
    found = diff(
        "def f():\n    a()\n\ndef g():\n    b()\n\ndef h():\n    c()\n", "def f():\n    a()\n\ndef h():\n    c()\n"
    )
    assert found.unplaced
    assert not found.touched.any()


LINES = st.lists(st.sampled_from(["", "}", "x = 1", "# note", *(f"statement_number_{n} " * 9 for n in range(12))]))


@given(LINES, LINES, LINES, LINES)
def test_a_statement_is_touched_or_was_there_before(head, old, new, tail):
    old, new = ([*head, *middle, *tail] or [""] for middle in (old, new))
    found = diff("\n".join(old), "\n".join(new))
    assert len(found.older) == len(new) + 1
    assert all(-1 <= line < len(old) for line in found.older)
    assert all(found.touched[line] or text in old for line, text in enumerate(new) if text.startswith("statement"))


@given(st.integers(0, 60), st.integers(1, 5), st.integers(0, 60))
def test_lines_around_an_insertion_keep_their_identity(above, count, below):
    old = [f"existing_statement({n})" for n in range(above + below)]
    new = [*old[:above], *(f"added({n})" for n in range(count)), *old[above:]]
    found = diff("".join(f"{line}\n" for line in old), "".join(f"{line}\n" for line in new))
    assert found.older[: len(new)].tolist() == [*range(above), *[-1] * count, *range(above, above + below)]
    assert np.flatnonzero(found.touched).tolist() == list(range(above, above + count))


def test_a_new_version_number_is_no_change_but_an_address_or_a_fraction_is():
    assert touched('version = "1.2.3"\n', 'version = "1.3.0rc1"\n') == []
    assert touched('host = "10.2.3.4"\nshare = 1.2\n', 'host = "10.2.3.5"\nshare = 1.3\n') == [0, 1]


LOOP = "def total(xs):\n    t = 0\n    for x in xs:\n        t += x\n        return t\n"


def test_a_line_that_moves_to_another_block_is_a_change():
    found = diff(LOOP, LOOP.replace("        return", "    return"))
    assert (np.flatnonzero(found.touched).tolist(), found.old_touched) == ([4], [4])
    long_loop = LOOP.replace("        t += x\n", "        t += x\n" * 200)
    assert touched(long_loop, long_loop.replace("        return", "    return")) == [203]


def test_indentation_that_leaves_the_blocks_alone_is_no_change():
    assert touched(LOOP, LOOP.replace("    ", "\t")) == touched(LOOP, LOOP.replace("    ", "  ")) == []
    assert touched("if a:\n    f(x,\n    y)\n", "if a:\n    f(x,\n      y)\n") == []
    assert touched("if (a) {\n    go();\n}\n", "if (a) {\ngo();\n}\n", JAVA) == []


def test_a_new_if_touches_only_its_own_line():
    body = "first_statement()\nsecond_statement()\n"
    assert touched(body, "if ready:\n    first_statement()\n    second_statement()\n") == [0]


def test_a_space_in_a_string_is_a_change():
    assert touched('x = "".join(t)\n', 'x = " ".join(t)\n') == [0]
    assert touched("say('a  b');\n", 'say("a b");\n', JAVA) == [0]
    assert touched("x = f'{a+b} c'\n", 'x  =  f"{a + b} c"\n') == []


@pytest.mark.parametrize(
    ("name", "old", "new", "lines"),
    [
        ("a.rb", "say 'hi #{a}'", 'say "hi #{a}"', [0]),
        ("a.rb", "say 'hi', 'ho'", 'say "hi", "ho"', []),
        ("a.php", "echo 'hi $a';", 'echo "hi $a";', [0]),
        ("a.js", "say('hi $a');", 'say("hi $a");', []),
        ("a.sh", "x = 1", "x=1", [0]),
        ("a.sh", "if a; then\nx=1", "if a; then\n  x=1", []),
        ("a.css", ".a .b {", ".a.b {", [0]),
        ("a.scala", "def f =\n  if a then\n    b()\n    c()", "def f =\n  if a then\n    b()\n  c()", [3]),
        ("a.haml", "- if a\n  %p b\n  %p c", "- if a\n  %p b\n%p c", [2]),
    ],
)
def test_layout_that_is_logic_in_some_languages(name, old, new, lines):
    assert touched(f"{old}\n", f"{new}\n", language_of(name)) == lines
