"""The built-in classes: the tree of words that they are read from, and their training from labelled files."""

import json
import random
from collections import Counter

import numpy as np
import pytest
from click.testing import CliRunner
from codedefect_train.cli import main
from codedefect_train.hdhgn.examples import Example, origin_weights, vocabulary_of
from codedefect_train.hdhgn.fit import Task, chances
from codedefect_train.hdhgn.linear import fit_word_scores
from codedefect_train.hdhgn.thresholds import shown_shares, threshold_for
from conftest import Repo, assert_one_line, by, run
from safetensors.numpy import save_file
from tokenizers import Tokenizer
from tokenizers.models import WordLevel

from codedefect.classify.front_end import read_tree
from codedefect.classify.hypergraph import hypergraph, text_hash
from codedefect.classify.word_tree import word_tree
from codedefect.source.languages import PYTHON

WORDS = {
    "network": "socket port host request response header packet client server route proxy send",
    "storage": "table query row column cursor schema commit index select insert cache record",
    "none": "apple pear plum cherry grape melon lemon peach mango olive berry lime",
}


def placed_words(source, path, names, most=300):
    """How often each word stands under each kind of parent."""
    tree, text = word_tree(read_tree(source, PYTHON), path, most).tree, {text_hash(x.encode()): x for x in names}
    words = np.flatnonzero(tree.is_identifier)
    assert not tree.parent[~tree.is_identifier].any()
    return Counter((text[tree.value[tree.parent[word]]], text[tree.value[word]]) for word in words)


def test_the_word_tree_has_the_path_and_imports_and_thins_out_repeats():
    names = [
        "<file name>",
        "<folders>",
        "<imports>",
        "call",
        "argument_list",
        "send",
        "port",
        "import",
        "socket",
        "http",
        "client",
        "b",
        "c",
        "d",
    ]
    assert placed_words(b"import socket\n" + b"send()\n" * 7 + b"send(port)\n", "a/b/c/d/HttpClient.py", names) == {
        ("call", "send"): 4,  # its 1st, 2nd, 4th and 8th
        ("argument_list", "port"): 1,
        **{("<file name>", word): 4 for word in ("http", "client")},
        **{("<folders>", word): 2 for word in "bcd"},
        **{("<imports>", word): 1 for word in ("import", "socket")},
    }
    assert placed_words(b"port()\nsend()\nsend()\n", ".py", names, most=2) == {("call", "send"): 2}
    assert placed_words(b"", ".py", names) == {}


def test_the_threshold_is_the_lowest_at_which_enough_are_right():
    scores = np.array([[0.9, 0.1]] * 6 + [[0.6, 0.4], [0.3, 0.7], [0.2, 0.8]])
    labels = np.array([0] * 6 + [1, 1, 0])
    assert threshold_for(scores, labels) == 0.31
    assert shown_shares(scores, labels, 0.31) == (6 / 7, 6 / 7)


def test_many_files_of_one_class_and_repository_weigh_less_each():
    *many, single = origin_weights([Example(None, 0, "large")] * 50 + [Example(None, 0, "small")])
    assert single > 2 * many[0] and sum(many) + single == pytest.approx(51)


def source_about(label, chance):
    return "".join(f"{word}()\n" for word in chance.sample(WORDS[label].split(), 11))


def test_the_linear_model_tells_two_classes_apart_and_never_names_one_without_files():
    chance = random.Random(0)
    examples = [
        Example(hypergraph(read_tree(source_about(label, chance).encode(), PYTHON).tree), number, "")
        for label, number in [("network", 0), ("storage", 2)] * 10
    ]
    task = Task(3, vocabulary_of(examples, 1), examples, [])
    scores = chances(fit_word_scores(task), task.vocabulary, examples)
    assert scores.argmax(1).tolist() == [0, 2] * 10 and scores[:, 1].max() < 1e-9


@pytest.fixture
def train(tmp_path):
    """Set up two labelled repositories and some word vectors, and return a function that trains on them."""
    chance, rows, listed = random.Random(0), ["repo\tpath\tlabel"], ["repo\tsplit\thead"]
    for split in "train", "dev":
        files = {f"f{number}.py": label for number, label in enumerate([*WORDS] * 12)}
        Repo(tmp_path / split).commit("Start", {x: source_about(label, chance) for x, label in files.items()})
        listed.append(f"{tmp_path / split}\t{split}\tHEAD")
        rows += [f"{tmp_path / split}\t{path}\t{label}" for path, label in files.items()]
    (tmp_path / "corpus.tsv").write_text("\n".join(listed))
    known = ["?", *" ".join(WORDS.values()).split()]
    (vectors := tmp_path / "vectors").mkdir()
    Tokenizer(WordLevel({word: number for number, word in enumerate(known)}, "?")).save(str(vectors / "tokenizer.json"))
    save_file({"embeddings": np.eye(len(known), dtype=np.float32)}, vectors / "model.safetensors")

    def trained(*more_rows):
        (tmp_path / "labels.tsv").write_text("\r\n".join([*rows, *more_rows]), "utf-8-sig")
        options = "--labels", tmp_path / "labels.tsv", "--word-vectors", vectors, "--output", tmp_path / "ours"
        arguments = "hdhgn", tmp_path / "corpus.tsv", *options, "--epochs", 15, "--width", 8, "--jobs", 1
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    return trained


def test_labelled_files_train_weights_that_classify_uses(train, repo, tmp_path):
    assert train().exit_code == 0
    card = (tmp_path / "ours/hdhgn/README.md").read_text()
    assert "| Validation | 36 | 100.0%" in card and "The linear model" in card and str(tmp_path) not in card

    chance = random.Random(1)
    repo.commit("Start", {"a.py": source_about("network", chance), "b.py": source_about("storage", chance)})
    report = json.loads(run("classify", "--format", "json", "--weights", tmp_path / "ours").stdout)
    labels = {path: file["classification"]["label"] for path, file in by("path", report["files"]).items()}
    assert labels == {"a.py": "network", "b.py": "storage"}


def test_bad_or_missing_labels_are_refused(train, tmp_path):
    assert_one_line(train("a\tb.py\tgames"), "labels.tsv:74 needs")
    assert_one_line(CliRunner().invoke(main, ["hdhgn", str(tmp_path / "corpus.tsv"), "--output", "ours"]), "--labels")
