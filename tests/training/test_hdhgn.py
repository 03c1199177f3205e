"""The hypergraph, the network against the paper's equations, its export, and its training."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from codedefect_train.cli import main
from codedefect_train.corpus import Repository
from codedefect_train.hdhgn import contests, reproduce
from codedefect_train.hdhgn.examples import Example, batch, split_622, vocabulary_of
from codedefect_train.hdhgn.export import export
from codedefect_train.hdhgn.fit import Settings
from codedefect_train.hdhgn.network import Hdhgn, Hyperedges, Shape
from codedefect_train.hdhgn.paper_parsers import java_tree, python_tree
from conftest import Repo, assert_one_line, by, run, scan
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import elu
from torch_geometric.nn import GraphNorm

from codedefect.classify.front_end import read_tree
from codedefect.classify.hypergraph import Tree, hypergraph, nodes_to_keep, text_hash
from codedefect.classify.model import Naming, load_model
from codedefect.source.languages import PYTHON

CPU, SMALL = torch.device("cpu"), Shape(width=8, layers=2, heads=2)
SOURCES = [b"a, b = read(), 1\nprint(a == b)\n", b"def f(x):\n    for y in x:\n        yield y + len(x)\n", b"z"]
GRAPHS = [hypergraph(read_tree(source, PYTHON).tree) for source in SOURCES]
VOCABULARY = vocabulary_of([Example(graph, 0, "") for graph in GRAPHS[:2]], 1)


def hyperedges(tree, words):
    """Each as its head, its type and its tail."""
    graph, text = hypergraph(tree), {text_hash(word.encode()): word for word in ["", *words.split()]}
    tails = ([text[value] for value in graph.value[1:][graph.tail_edge == edge]] for edge in range(len(graph.head)))
    return {
        (text[graph.value[head]], text[kind], " ".join(tail))
        for head, kind, tail in zip(graph.head, graph.edge_type, tails, strict=True)
    }


def network(shape=SMALL):
    torch.manual_seed(0)
    made = Hdhgn(VOCABULARY, 3, shape).eval()
    for parameter in made.parameters():
        parameter.data += 0.2 * torch.randn_like(parameter)
    return made


def tensors(*graphs):
    return batch(list(map(VOCABULARY.inputs, graphs)), CPU)


def test_each_field_is_one_hyperedge_from_the_children_to_their_parent():
    words = "Module Assign Pass Name Constant body targets value id a 1"
    assert hyperedges(python_tree(b"a = 1\npass"), words) == {
        ("Module", "body", "Assign Pass"),
        ("Assign", "targets", "Name"),
        ("Assign", "value", "Constant"),
        ("Name", "id", "a"),
        ("Constant", "value", "1"),
    }
    assert python_tree(b"a = 1\npass").is_identifier.sum() == 2
    assert hyperedges(
        java_tree(b"public final class A {}"), "CompilationUnit ClassDeclaration types name modifiers A public final"
    ) == {
        ("CompilationUnit", "types", "ClassDeclaration"),
        ("ClassDeclaration", "modifiers", "final public"),
        ("ClassDeclaration", "name", "A"),
    }
    assert (python_tree(b"print 1"), java_tree(b"class {")) == (None, None)


def test_the_scanners_tree_has_sub_words_and_no_imports():
    words = "module expression_statement binary_operator left right operator '+' read timeout 2"
    assert hyperedges(read_tree(b"import socket\nreadTimeout + 2\n", PYTHON).tree, words) == {
        ("module", "", "expression_statement"),
        ("expression_statement", "", "binary_operator"),
        ("binary_operator", "left", "read timeout"),
        ("binary_operator", "operator", "'+'"),
        ("binary_operator", "right", "2"),
    }


@given(st.lists(st.tuples(st.floats(0, 1, exclude_max=True), st.integers(0, 5)), max_size=60), st.integers(1, 40))
def test_a_digest_is_a_tree_within_the_limit(nodes, limit):
    parent = np.array([0, *(int(share * (number + 1)) for number, (share, _) in enumerate(nodes))])
    value = np.array([0, *(value for _, value in nodes)])
    kept = nodes_to_keep(Tree(parent, value, value, value > 2), limit)
    assert len(kept) == min(limit, len(parent))
    assert kept[0] == 0 and set(parent[kept]) <= set(kept)


def by_the_equations(layer, h, types, edges, heads):
    """Equations 4 to 12, one hyperedge and one node at a time."""

    def attend(stage, query, messages):
        messages = torch.stack(messages)
        keys, values = (project(messages).unflatten(1, (heads, -1)) for project in (stage.key, stage.value))
        scores = (stage.query(query).unflatten(0, (heads, -1)) * keys).sum(2) / len(query) ** 0.5
        return (scores.softmax(0)[..., None] * values).sum(0).flatten()

    inbox = [[] for _ in h]
    for edge, (head, d) in enumerate(zip(edges.head, types[edges.type], strict=True)):
        tail = edges.tail[edges.tail_edge == edge]
        sent = [*layer.to_edges.as_tail(h[tail]), layer.to_edges.as_head(h[head])]
        q = attend(layer.to_edges, d, sent) + layer.project_type(d)
        inbox[head].append(layer.to_nodes.as_head(q))
        for node in tail:
            inbox[node].append(layer.to_nodes.as_tail(q))
    v = torch.stack([attend(layer.to_nodes, own, messages) for own, messages in zip(h, inbox, strict=True)])
    norm = GraphNorm(h.size(1))
    norm.load_state_dict(layer.norm.state_dict())
    return elu(norm(layer.update_received(v) + layer.update_own(h)))


def test_a_layer_computes_the_papers_equations():
    model, graph = network(), tensors(GRAPHS[0])
    edges = Hyperedges(graph["tail"], graph["tail_edge"], graph["head"], graph["edge_type"])
    h, types, layer = model.embed(graph["value"]), model.embed_type.weight, model.layers[0]
    ours = layer(h, types, edges, graph["graph"], graph["nodes"][:, None])
    torch.testing.assert_close(ours, by_the_equations(layer, h, types, edges, SMALL.heads), atol=1e-4, rtol=1e-4)


def test_a_graph_gets_the_same_alone_and_in_a_batch():
    model = network()
    together = model(tensors(*GRAPHS))
    torch.testing.assert_close(together.logits, torch.cat([model(tensors(graph)).logits for graph in GRAPHS]))
    assert float(together.attention.detach().sum()) == pytest.approx(len(GRAPHS))


def test_each_ablation_takes_away_its_own_information():
    def differs(shape, change):
        model, graph = network(shape), tensors(GRAPHS[0])
        return not torch.allclose(model(graph).logits, model(graph | change(graph)).logits, atol=1e-5)

    def other_types(graph):
        return {"edge_type": graph["edge_type"].flip(0)}

    def in_pairs(graph):
        edge = graph["tail_edge"]
        return {
            "tail_edge": torch.arange(len(edge)),
            "head": graph["head"][edge],
            "edge_type": graph["edge_type"][edge],
        }

    def reversed_pairs(graph):
        pairs = in_pairs(graph)
        return pairs | {"tail": pairs["head"], "head": graph["tail"]}

    assert differs(SMALL, other_types) and not differs(replace(SMALL, heterogeneous=False), other_types)
    paired = replace(SMALL, hyperedges=False)
    assert differs(SMALL, in_pairs) and not differs(paired, in_pairs)
    assert differs(paired, reversed_pairs) and not differs(replace(paired, directed=False), reversed_pairs)


def test_the_export_agrees_with_torch(tmp_path):
    model = network()
    export(model, VOCABULARY, Naming(["a", "b", ""]), 400, {}, tmp_path)
    assert b"ScatterElements" not in (tmp_path / "model.onnx").read_bytes()
    for graph in (*GRAPHS, hypergraph(read_tree(SOURCES[0] * 30, PYTHON).tree)):
        chances, attention = load_model(tmp_path).session.run(None, VOCABULARY.inputs(graph))
        with torch.no_grad():
            expected = model(tensors(graph))
        np.testing.assert_allclose(chances, expected.logits[0].softmax(0), atol=1e-4)
        np.testing.assert_allclose(attention, expected.attention, atol=1e-4)


def programs(count):
    """Two classes that share their names and differ in their shape."""
    chance = random.Random(0)
    for number in range(count):
        a, b = chance.sample(["alpha", "beta", "gamma", "delta"], 2)
        yield f"test/{number}.py", f"for {a} in {b}:\n    total += {a} * {number}\n"
        yield f"vendor [b]/{number}.py", f"def {a}({b}):\n    return {b}[{number}]\n"


def test_the_split_is_622_in_each_class_whatever_the_order():
    graphs = [(hypergraph(read_tree(text.encode(), PYTHON).tree), path) for path, text in programs(10)]
    examples = [Example(graph, path[0] == "t", path) for graph, path in graphs]
    origins = [[{each.origin for each in part} for part in split_622(order)] for order in (examples, examples[::-1])]
    assert origins[0] == origins[1]
    assert [sum(path[0] == "t" for path in part) for part in origins[0]] == [6, 2, 2]


def test_a_folder_of_classes_trains_weights_that_classify_and_scan_use(repo, tmp_path):
    twins = {"test/twin.py": "same = 1", "vendor [b]/twin.py": "same = 1", "test/notes.txt": "?", "test/empty.py": ""}
    Repo(tmp_path / "classes").write(dict(programs(15)) | twins)
    arguments = (
        "hdhgn",
        tmp_path / "classes",
        "--output",
        tmp_path / "ours",
        "--width",
        16,
        "--layers",
        1,
        "--epochs",
        60,
    )
    trained = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert "Left out 4 files: 2 in two classes" in trained.stderr
    card = (tmp_path / "ours/hdhgn/README.md").read_text()
    assert "| Test | 6 | 100.0%" in card and "linear model" in card and str(tmp_path) not in card

    repo.commit("Start", {"a.py": "for x in y:\n    total += x * 99\n", "b.py": "def x(y):\n    return y[99]\n"})
    expected = {"a.py": "test", "b.py": "vendor [b]"}
    for report in (
        json.loads(run("classify", "--format", "json", "--weights", tmp_path / "ours").stdout),
        scan("--weights", tmp_path / "ours"),
        scan("--weights", tmp_path / "ours/hdhgn"),
    ):
        assert {path: file["classification"]["label"] for path, file in by("path", report["files"]).items()} == expected


def test_a_folder_without_classes_is_refused(tmp_path):
    (tmp_path / "a.py").write_text("a = 1")
    assert_one_line(CliRunner().invoke(main, ["hdhgn", str(tmp_path), "--output", "x"]), "two or more classes")


def test_the_reproduction_runs_every_model_and_resumes(repo, tmp_path, monkeypatch):
    files = {f"p{copy}{path}": f"{text}c{copy}\n" for copy in range(3) for path, text in programs(20)}
    repo.commit("Start", files | {"p0test/twin.py": files["p0test/0.py"] + "# a comment\n"})
    contest = contests.Contest(Repository("a", "", "HEAD", repo.path), r"(.*)/.*", python_tree)
    quick = Settings(epochs=1, shape=SMALL)
    for name, value in {
        "CONTESTS": {"Python300": contest},
        "_SETTINGS": {"Python300": quick},
        "_LARGER": {"Larger": quick},
    }.items():
        monkeypatch.setattr(reproduce, name, value)
    said = []
    tables = reproduce.reproduce("", tmp_path, tmp_path / "runs", CPU, said.append)
    assert "| Programs | 120 |" in tables and "| Linear | 100.00 |" in tables and "|  |" not in tables
    assert len(said) == 10
    assert reproduce.reproduce("", tmp_path, tmp_path / "runs", CPU, said.append) == tables and len(said) == 10
