"""Graphs against edges worked out on paper. An edge is (line, line, type), by the first line of each node."""

from textwrap import dedent

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from codedefect.records.scan import Skipped
from codedefect.risk.code_features import code_features
from codedefect.source.analysis import analyse
from codedefect.source.file import SourceFile
from codedefect.source.graph.edges import EdgeType
from codedefect.source.graph.tokens import BUCKETS
from codedefect.source.languages import JAVA, PYTHON, WITH_GRAMMARS
from codedefect.workers.batches import analyse_files

NAMES = {number: name.lower() for name, number in vars(EdgeType).items() if name.isupper()}
FLOW = ("next", "branch", "loop", "jump", "raise")


def edges(source, language, kinds):
    analysis = analyse(dedent(source).lstrip("\n").encode(), language)
    line = analysis.outline.nodes.first_line + 1
    line[0] = 0
    return {(line[a], line[b], NAMES[kind]) for a, b, kind in analysis.graph.edges.T.tolist() if NAMES[kind] in kinds}


def paper(text):
    """'1>2 2>3:branch' as a set of edges."""
    parts = (word.replace(">", ":").split(":") for word in text.split())
    return {(int(a), int(b), *(kind or ["next"])) for a, b, *kind in parts}


def pairs(found):
    return " ".join(f"{a}>{b}" for a, b, _ in sorted(found))


def test_python_branches_and_early_exit():
    source = """
        def f(a):
            if a == 1:
                return 1
            elif a == 2:
                b = 2
            else:
                b = 3
            if b:
                b += 1
            return b
    """
    assert edges(source, PYTHON, FLOW) == paper(
        "1>2 2>3:branch 3>1:jump 2>4:branch 4>5:branch 4>6:branch 5>8 6>7 7>8 8>9:branch 8>10 9>10 10>1:jump"
    )


def test_python_break_skips_the_else_of_its_loop():
    source = """
        def f(items):
            for item in items:
                if item:
                    break
                if not item:
                    continue
                x = 1
            else:
                x = 2
            x = 3
    """
    assert edges(source, PYTHON, FLOW) == paper(
        "1>2 2>3:branch 2>8:branch 3>4:branch 3>5 4>10:jump 5>6:branch 5>7 6>2:loop 7>2:loop 8>9 9>10"
    )


def test_python_exceptions_and_a_return_through_finally():
    source = """
        def f():
            try:
                x = g()
                y = 1
            except KeyError:
                return 0
            except OSError:
                raise
            else:
                y = 2
            finally:
                y = 3
            y = 4
    """
    assert edges(source, PYTHON, FLOW) == paper(
        """1>2 2>3 3>4 3>5:raise 3>7:raise 4>9 5>6 6>11:jump 7>8 8>11:raise 9>10 10>11 11>12
        12>13 12>1:jump"""
    )


def test_python_break_in_a_match_leaves_the_loop():
    source = """
        while a:
            match a:
                case 1:
                    break
                case _:
                    a = 2
        a = 3
    """
    assert edges(source, PYTHON, FLOW) == paper("0>1 1>2:branch 1>7 2>3:branch 2>5:branch 3>4 4>7:jump 5>6 6>1:loop")


def test_java_switch_falls_through_and_do_runs_its_body_first():
    source = """
        class A {
          void f(int n) {
            switch (n) {
              case 1:
                n = 2;
              case 2:
                break;
            }
            do {
              n--;
            } while (n > 0);
            n = 9;
          }
        }
    """
    assert edges(source, JAVA, FLOW) == paper(
        "2>3 3>4:branch 3>6:branch 3>10 4>5 5>6 6>7 7>10:jump 10>9:loop 9>10:branch 9>12"
    )


def test_java_labels_and_else_without_braces():
    source = """
        class A {
          void f(int[] xs) {
            outer:
            for (int i = 0; i < 3; i++)
              for (int x : xs)
                if (x == 0)
                  continue outer;
                else if (x == 1)
                  break outer;
                else
                  i++;
            return;
          }
        }
    """
    assert edges(source, JAVA, FLOW) == paper(
        """2>3 3>4 4>5:branch 4>12 5>6:branch 5>4:loop 6>7:branch 6>8:branch 7>4:loop 8>9:branch 8>11:branch
        9>12:jump 11>5:loop 12>2:jump"""
    )


def test_java_return_in_a_lambda_leaves_only_the_lambda():
    source = """
        class A {
          void f() {
            try (var in = open()) {
              run(
                () -> {
                  return;
                });
            }
            catch (E e) {
              throw e;
            }
          }
        }
    """
    assert edges(source, JAVA, FLOW) == paper("2>3 3>4 3>9:raise 4>9:raise 4>5:branch 5>6 6>5:jump 9>10 10>2:raise")


def test_a_definition_reaches_uses_until_it_is_replaced():
    source = """
        def f(a):
            x = 1
            if a:
                x = 2
            print(x)
            x = 3
            while a:
                print(x)
                x += 1
            return x
    """
    assert pairs(edges(source, PYTHON, ["data"])) == "1>3 1>7 2>5 4>5 6>8 6>9 6>10 9>8 9>9 9>10"


def test_python_globals_members_and_keyword_names():
    source = """
        LIMIT = 3
        class A:
            size = 0
            def __init__(self):
                self.name = LIMIT
            def show(self, other):
                print(self.name)
                print(other.name)
                print(size, LIMIT=1)
                print(self.size)
    """
    assert pairs(edges(source, PYTHON, ["data"])) == "1>5 3>10 5>7 6>8"


def test_java_fields_need_no_receiver_and_parameters_hide_them():
    source = """
        class A {
          int n;
          void add(int k) {
            n += k;
          }
          void set(int n) {
            this.n = n;
          }
        }
    """
    assert pairs(edges(source, JAVA, ["data"])) == "2>4 3>4 6>7"


def test_python_calls():
    source = """
        def helper(): pass
        class A:
            def helper(self): pass
            def run(self, other):
                helper()
                self.helper()
                other.helper()
                A()
    """
    assert pairs(edges(source, PYTHON, ["call"])) == "5>1 6>3 8>2"


def test_java_calls():
    source = """
        class A {
          void g() {}
          void f(A other) {
            g();
            this.f(null);
            other.g();
            new A();
          }
        }
    """
    assert pairs(edges(source, JAVA, ["call"])) == "4>2 5>3 7>1"


def test_syntactic_edges_and_tokens_make_the_hierarchy():
    source = "class A:\n    def f(self):\n        if self:\n            read_file()\n"
    assert pairs(edges(source, PYTHON, ["syntax"])) == "0>1 1>2 2>3 3>4"
    graph = analyse(source.encode(), PYTHON).graph
    assert graph.holder.tolist() == [0, 0, 1, 2, 2]
    # The statement, the call, its arguments, `read` and `file`.
    assert (graph.token_node == 4).sum() == 5
    assert graph.token.max() < BUCKETS


@pytest.mark.parametrize(
    ("source", "language"),
    [
        ("class A { int f(int x) { " + "if (x == 1) return 1; else " * 3000 + "return 0; } }", JAVA),
        ("x = " + "(" * 3000 + "1" + ")" * 3000, PYTHON),
    ],
    ids=["else-if", "brackets"],
)
def test_deep_trees_need_no_recursion(source, language):
    assert analyse(source.encode(), language).metrics["cyclomatic"][0] == source.count("if (") + 1


SIMPLE = st.sampled_from(["a = b;", "b = f(a);", "return a;", "break;", "continue;", "throw a;", "// note\n", "\n"])
HEADS = "if (a) {%s} else {%s}", "while (b) {%s}%s", "try {%s} catch (e) {%s}", "switch (a) { case 1: %s default: %s}"
HEADS += "function f(a) {\n%s}%s", "int f(int a) {\n%s}%s", "class A {\n%s%s}", "do {%s} while (a);%s", "(%s {%s"
PROGRAMS = st.recursive(
    SIMPLE,
    lambda inner: (
        st.builds(lambda head, *parts: head % parts, st.sampled_from(HEADS), inner, inner)
        | st.lists(inner, max_size=6).map("\n".join)
    ),
    max_leaves=30,
)


@settings(max_examples=80)
@example(["a = b;", " \\\n# a file with code and no token"], PYTHON)
@given(st.lists(PROGRAMS, min_size=1, max_size=3), st.sampled_from(WITH_GRAMMARS))
def test_any_text_gives_a_sound_graph_and_the_same_one_in_a_batch(programs, language):
    sources = [SourceFile(str(number), program.encode(), language) for number, program in enumerate(programs)]
    for source, facts in zip(sources, analyse_files(sources, code_features), strict=True):
        if isinstance(facts, Skipped):
            assert facts.reason == "no code"
            continue
        graph, nodes = facts.graph, np.arange(len(facts.graph.kind))
        source_of, target, kind = graph.edges
        parent = np.zeros_like(nodes)
        parent[target[kind == EdgeType.SYNTAX]] = source_of[kind == EdgeType.SYNTAX]
        assert sorted(target[kind == EdgeType.SYNTAX]) == nodes[1:].tolist()  # a tree
        assert (parent < nodes)[1:].all() and (graph.holder <= parent).all()
        assert set(graph.edges[:2].flat) | set(graph.token_node) <= set(nodes)
        assert (graph.unit[source_of] == graph.unit[target])[kind < EdgeType.DATA].all()
        assert graph.lines.sum() == facts.rows["lines"][0] == (graph.line_owner >= 0).sum()
        assert np.isfinite(graph.node_features).all() and np.isfinite(graph.unit_features).all()
        assert facts.to_bytes() == analyse_files([source], code_features)[0].to_bytes()
