"""Tiny runs of the experiments."""

import re

import numpy as np
import pytest
from click.testing import CliRunner
from codedefect_train.cli import main
from codedefect_train.evidence import ablations, calibration, jm1, trees
from codedefect_train.evidence.jm1_networks import METRICS
from conftest import Repo, branchy


def evidence(*arguments):
    result = CliRunner().invoke(main, ["evidence", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in result.stdout.splitlines() if "| " in line]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    for name in "train", "dev":
        repo = Repo(folder / name)
        repo.commit("Start", {f"m{n}.py": branchy(f"f{n}", 1 + n % 4) for n in range(12)})
        for number in range(12):
            repo.edit("m1.py", "return x", "return x + 1")
            repo.commit(f"Fix wrong sum {number}", days=90)
    (folder / "corpus.tsv").write_text("split\trepo\ntrain\ttrain\ndev\tdev\n")
    return folder / "corpus.tsv", "--cache", folder / "mined", "--jobs", 1


def test_every_ablation_and_the_trees_are_graded(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(ablations, "EVERY", 1)
    monkeypatch.setattr(trees, "GRID", [{"min_data_in_leaf": 1, "lambda_l2": 1}])
    rows = evidence("ablations", *corpus, "--runs", tmp_path, "--save-trees", tmp_path / "trees.txt")
    assert [row[0] for row in rows][-len(ablations.VARIANTS) - 1 :] == [*ablations.VARIANTS, "LightGBM"]
    assert float(rows[2][3]) + float(rows[-1][3].split()[0]) == pytest.approx(1, abs=0.002)  # the trees find the file
    assert "leaf_value" in (tmp_path / "trees.txt").read_text()


def test_calibration_has_a_plot_and_figures(corpus, tmp_path):
    rows = {row[0]: row[1:] for row in evidence("calibration", *corpus, "--plot", tmp_path / "plot.png")}
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert float(rows["Functions, with history"][1]) > 0.5 > float(rows["Functions, without history"][1])


def test_the_calibration_error_by_hand():
    risk, is_fixed = np.repeat([0.2, 0.8], 10), np.array([1] * 4 + [0] * 6 + [1] * 7 + [0] * 3)
    figures = calibration._top_figures(calibration.Cases(risk, is_fixed, np.ones(20), np.ones(20)))
    assert figures == pytest.approx((0.5, 0.55, (0.2 + 0.1) / 2))


def test_on_noise_only_the_leaking_protocol_finds_something(tmp_path, monkeypatch):
    monkeypatch.setattr(jm1, "REPEATS", 1)
    monkeypatch.setattr(jm1, "FOLDS", 3)
    chance = np.random.default_rng(0)
    lines = [",".join([*map(str, chance.random(len(METRICS))), str(number % 5 == 0)]) for number in range(450)]
    (tmp_path / "jm1.csv").write_text(
        "\n".join([",".join([*METRICS, "defects"]), *lines, re.sub("^[^,]*", "?", lines[0])])
    )
    clean, leaking = (float(row[6]) for row in evidence("jm1", tmp_path / "jm1.csv") if row[0] == "Random forest")
    assert clean < 0.6 < 0.9 < leaking
