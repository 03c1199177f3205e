"""Labels, and a tiny run from mining to a scan."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from codedefect_train.cli import main
from codedefect_train.corpus import read_corpus
from codedefect_train.hag_sdp import mining, pipeline
from codedefect_train.hag_sdp.batches import Group, group_tensors
from codedefect_train.hag_sdp.calibrate import _recurrence
from codedefect_train.hag_sdp.dataset import Example, load, save
from codedefect_train.hag_sdp.export import Exported
from codedefect_train.hag_sdp.fit import Settings, fit
from codedefect_train.hag_sdp.layers import Shape
from codedefect_train.hag_sdp.loss import LossWeights, compound_loss, fix_loss
from codedefect_train.hag_sdp.mining import MiningSettings, mine
from codedefect_train.hag_sdp.network import HagSdp, Output
from codedefect_train.hag_sdp.predictions import Predictions
from codedefect_train.steps import learning_rate_factor
from conftest import Repo, assert_one_line, branchy, scan

from codedefect.history.features import features_without_history
from codedefect.risk.inputs import network_inputs
from codedefect.risk.model import Model, load_model
from codedefect.source.analysis import analyse
from codedefect.source.languages import JAVA, PYTHON

CODE = "def first(a):\n    b = a + 1\n    return b\n\n\ndef second(c):\n    return c\n"


def train(*arguments):
    return CliRunner().invoke(main, ["hag-sdp", *map(str, arguments)], catch_exceptions=False)


def test_labels_are_the_next_years_fixes_on_the_lines_that_stood_there(repo):
    base = repo.commit("Start", {"a.py": CODE})
    repo.commit("Grow", {"a.py": f"def later():\n    return 0\n\n\n{CODE}"}, days=200)
    repo.git("mv", "a.py", "b.py")
    repo.commit("Rename")
    for message, edits in [
        ("Fix a wrong sum", [("a + 1", "a + 2"), ("return b", "return -b")]),  # half for each line
        ("Fix a crash", [("    return c", "    assert c\n    return c")]),  # the line above an insertion
        ("Fix a crash in later", [("return 0", "return 1")]),  # not there yet
        ("Tidy", [("first(a)", "first(a=0)")]),  # no fix
    ]:
        for edit in edits:
            repo.edit("b.py", *edit)
        repo.commit(message)
    repo.edit("b.py", "return c", "return -c")
    repo.commit("Fix a wrong sign", days=130)  # too late
    (snapshot,) = mine(repo.path, "HEAD", MiningSettings())
    (example,) = snapshot.examples
    assert snapshot.commit == base
    # The file, first, its two statements, second, and its statement.
    assert example.arrays["fixes"].tolist() == [0, 0, 0.5, 0.5, 1, 0]


def test_a_statement_of_very_many_lines_keeps_its_length(repo):
    repo.commit("Start", {"a.py": "NAMES = [\n" + "    1,\n" * 70_000 + "]\n"})
    repo.commit("Fix a wrong name", {"a.py": "NAMES = [\n    2,\n" + "    1,\n" * 70_000 + "]\n"}, days=200)
    repo.commit("Grow", {"b.py": CODE}, days=200)
    (snapshot,) = mine(repo.path, "HEAD", MiningSettings())
    assert snapshot.examples[0].arrays["exposure"].max() == 70_002


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """Four years in which one function is fixed again and again."""
    repo = Repo(tmp_path_factory.mktemp("history"))
    repo.commit("Start", {f"m{n}.py": branchy(f"f{n}", 1 + n % 4) for n in range(8)})
    for number in range(24):
        repo.edit("m1.py", "return x", "return x + 1")
        repo.commit(f"Fix wrong sum {number}", days=60)
    return repo


@pytest.mark.parametrize("number", [0, 2, -2], ids=["newest", "middle", "early"])
def test_features_are_those_of_a_scan_of_a_clone_that_ends_at_the_snapshot(history, tmp_path, monkeypatch, number):
    """That clone holds no later commit, so this fails if mining takes anything from the future."""
    monkeypatch.setattr(mining, "_LIZARD_EVERY", 2**200)
    save(list(mine(history.path, "HEAD", MiningSettings())), tmp_path / "stored.npz")
    snapshot = load(tmp_path / "stored.npz")[number]
    past = Repo(tmp_path / "past")
    past.git("pull", "-q", history.path.as_uri(), snapshot.commit)
    assert past.git("cat-file", "-e", history.git("rev-parse", "HEAD"), check=False).returncode

    scanned, predict = [], Model.predict
    monkeypatch.setattr(Model, "predict", lambda model, inputs: scanned.append(inputs) or predict(model, inputs))
    scan(past.path, "--no-cache", "--jobs", 1)

    def contents(example):
        return [array.tolist() for name, array in sorted(example.arrays.items()) if name not in ("fixes", "weight")]

    assert len(scanned) == 8
    assert sorted(map(contents, snapshot.examples)) == sorted(contents(Example.of(x, np.zeros(0), 1)) for x in scanned)


@pytest.fixture(scope="module")
def trained(history, tmp_path_factory):
    """The weights folder that the command wrote, and the torch model behind it."""
    folder, models, export = tmp_path_factory.mktemp("trained"), [], pipeline.export
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pipeline, "export", lambda model, *rest: (models.append(model), export(model, *rest)))
        result = train(
            history.path, "--output", folder, "--cache", folder / "mined", "--epochs", 40, "--months-apart", 2
        )
    assert result.exit_code == 0, result.output
    return folder, models[0]


def test_mine_train_export_scan(history, trained):
    report = scan(history.path, "--weights", trained[0])
    first, second = report["functions"][:2]
    assert (first["name"], first["hottest_lines"]) == ("f1", [6, 6])
    assert first["risk"] > 0.5 > second["risk"]
    assert report["weights"] != scan(history.path)["weights"]
    own, shipped = (scan(history.path, "--diff", "HEAD^", *more) for more in (["--weights", trained[0]], []))
    assert own["change"] == shipped["change"]  # the review model keeps the network that it was trained with
    recurrence = json.loads((trained[0] / "hag-sdp/manifest.json").read_text())["recurrence"]
    assert recurrence > 0
    assert f"at least {recurrence} more" in (trained[0] / "hag-sdp/README.md").read_text()
    assert "File size" in (trained[0] / "hag-sdp/README.md").read_text()
    assert str(Path(__file__).parents[2]).encode() not in (trained[0] / "hag-sdp/model.onnx").read_bytes()


@pytest.mark.parametrize(
    ("source", "language"),
    [
        (branchy("busy", 60) + CODE, PYTHON),  # many edges and tokens into one node
        ("class A { int n; int f() { return n + f(); } }", JAVA),
        ("import os", PYTHON),
        (")", PYTHON),  # no edge and no token
    ],
    ids=["repeated indices", "java", "one statement", "no statement"],
)
def test_the_exported_network_agrees_with_torch(trained, source, language):
    graph = analyse(source.encode(), language).graph
    inputs = network_inputs(graph, features_without_history(graph))
    for name in "node_history", "unit_history", "unit_fixes", "context":
        inputs[name] = np.random.default_rng(0).random(inputs[name].shape, np.float32) * 2
    with torch.no_grad():
        expected = Exported(trained[1])({name: torch.tensor(array) for name, array in inputs.items()})
    for exported, original in zip(load_model(trained[0]).predict(inputs), expected, strict=True):
        assert exported == pytest.approx(original.numpy(), rel=1e-3)


def test_files_in_a_batch_do_not_mix_and_every_part_learns(history):
    examples = next(mine(history.path, "HEAD", MiningSettings())).examples
    network = HagSdp(Shape()).eval()
    together, *alone = (
        group_tensors([Group(part, [1.0] * len(part), 1)], "cpu") for part in (examples, *([each] for each in examples))
    )
    output = network(together)
    for whole, *parts in zip(output[:2], *(network(each)[:2] for each in alone), strict=True):
        assert torch.allclose(whole, torch.cat(parts), atol=1e-5)
    compound_loss(output, together, LossWeights(), 1).backward()
    assert [name for name, weight in network.named_parameters() if weight.grad is None] == []


def test_the_loss_by_hand(repo):
    repo.commit("Start", {"a.py": "def f():\n    return 1\ndef g():\n    return 2\n"})
    repo.commit("Fix a wrong number", {"a.py": "def f():\n    return 3\ndef g():\n    return 2\n"})
    repo.commit("Wait", days=360)
    (snapshot,) = mine(repo.path, "HEAD", MiningSettings())
    graph = group_tensors([Group(snapshot.examples, [1.0], 0)], "cpu")
    weights = LossWeights(focal=1, poisson=1, focal_alpha=0.75, focal_gamma=2)
    # One fix over four lines, and the 0.05 that the file's own node counts for.
    right = {"file": 1 - math.exp(-1), "f": 1 - math.exp(-2 / 4.05), "g": math.exp(-2 / 4.05)}
    alpha = {"file": 0.75, "f": 0.75, "g": 0.25}
    expected = math.log(4.05) - sum((1 + alpha[unit] * (1 - p) ** 2) * math.log(p) for unit, p in right.items())
    assert float(fix_loss(Output(torch.zeros(5, 1), torch.zeros(3, 1), None), graph, weights)) == pytest.approx(
        expected, rel=1e-4
    )


def test_recurrence_is_the_next_years_fixes_for_each_recent_one():
    """Of a file and three functions, only the two functions with several recent fixes count, each by its weight."""
    columns = {"recent_fixes": [9, 2, 4, 1], "fixes": [9, 1, 0.5, 7], "weight": [1, 3, 1, 1], "file": [0, 0, 0, 0]}
    unused = dict.fromkeys(("context", "reach", "expected", "lines", "history"))
    units = Predictions(**{name: np.array(values) for name, values in columns.items()}, **unused)
    assert _recurrence([units]) == (3 * 1 + 0.5) / (3 * 2 + 4)


def test_the_seed_decides_the_weights(history):
    snapshots = list(mine(history.path, "HEAD", MiningSettings()))
    networks = [fit(snapshots[1:], snapshots[:1], Settings(seed, epochs=2), "cpu", print) for seed in (1, 1, 2)]
    same, other = (torch.equal(networks[0].mean_code, network.mean_code) for network in networks[1:])
    assert (same, other) == (True, False)


def test_the_learning_rate_warms_up_and_anneals():
    assert [learning_rate_factor(x) for x in (0.025, 0.05, 0.525, 1)] == pytest.approx([0.5, 1, 0.5, 0])


def test_a_list_of_repositories(tmp_path):
    table = (
        "split\tlanguage\trepo\ntrain\tJava\ta/one\ndev\tPython\ta/two\ntest\tPython\ta/three\ntrain\tBefunge\ta/four\n"
    )
    (tmp_path / "corpus.tsv").write_text(table)
    assert [item.name for item in read_corpus(tmp_path / "corpus.tsv", ("train", "dev"))] == ["a/one", "a/two"]
    (tmp_path / "list.txt").write_text("# ours\n.\nhttps://me:secret@example.com/team/app.git\n")
    here, remote = read_corpus(tmp_path / "list.txt", ("train",))
    assert (here.folder, remote.title) == (tmp_path.resolve(), "team/app.git")


def test_a_missing_clone_is_cloned_and_too_little_history_is_refused(repo, tmp_path):
    repo.commit("Start", {"a.py": CODE})
    (tmp_path / "list.txt").write_text(repo.path.as_uri())
    result = train(tmp_path / "list.txt", *(f"--{name}={tmp_path / name}" for name in ("output", "clones", "cache")))
    assert (result.exit_code, len(list((tmp_path / "clones").iterdir()))) == (2, 1)
    assert "found no bug fix to train on" in result.stderr
    assert_one_line(train(repo.path, "--output", tmp_path, "--device", "abacus"), "cannot train on abacus")


def test_two_repositories_of_one_name_are_refused(tmp_path):
    folders = [tmp_path / top / "team/app" for top in ("one", "two")]
    for folder in folders:
        folder.mkdir(parents=True)
    assert_one_line(train(*folders, "--output", tmp_path, "--cache", tmp_path), "go by the name team/app")


def test_a_password_in_a_url_is_not_printed(repo, tmp_path):
    repo.commit("Start", {"a.py": CODE})
    repo.git("clone", "-q", "--bare", ".", str(tmp_path / "clones/team+app"))
    (tmp_path / "list.txt").write_text("https://me:secret@example.com/team/app\n")
    result = train(tmp_path / "list.txt", *(f"--{name}={tmp_path / name}" for name in ("output", "clones", "cache")))
    assert "mined team/app" in result.stderr
    assert "secret" not in result.stderr
