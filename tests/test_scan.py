"""The contract of `codedefect scan`."""

import json
import shutil
import subprocess
import sys
from importlib.resources import files

import pytest
from conftest import assert_one_line, branchy, by, run, scan


@pytest.fixture
def project(repo):
    repo.commit("Start", {f"pkg{n % 3}/m{n}.py": branchy(f"f{n}", n) for n in range(32)})
    for n in 3, 3, 17:
        repo.edit(f"pkg{n % 3}/m{n}.py", "return x", "return x + 1")
        repo.commit("Fix a wrong sum")
    return repo


def test_the_shape_of_the_json(project):
    report = scan()
    assert (report["schema_version"], report["history"]["state"], report["skipped"]) == (1, "full", [])
    scores = {"path", "risk", "band", "density", "metrics", "reasons", "blocks"}
    assert all(scores | {"language", "classification"} <= set(file) for file in report["files"])
    assert all(scores | {"name", "start_line", "end_line"} <= set(function) for function in report["functions"])
    assert {"rule", "level", "path", "start_line", "end_line", "message"} <= set(report["findings"][0])
    function = by("name", report["functions"])["f1"]
    assert (function["start_line"], function["end_line"]) == (1, 4)
    assert [(block["start_line"], block["end_line"]) for block in function["blocks"]] == [
        (1, 1),
        (2, 3),
        (3, 3),
        (4, 4),
    ]
    assert {"lines", "cyclomatic", "parameters", "halstead_volume"} <= set(function["metrics"])


def test_the_three_levels_agree(project):
    report = scan()
    files = by("path", report["files"])
    for function in report["functions"]:
        assert 0 < function["risk"] <= files[function["path"]]["risk"] <= 1
        lines = function["metrics"]["lines"]  # one for each block here
        assert function["density"] == pytest.approx(sum(b["density"] for b in function["blocks"]) / lines, rel=1e-4)


def test_a_file_scores_the_same_alone_and_from_any_folder(project, monkeypatch):
    whole = scan("--no-cache")
    monkeypatch.chdir(project.path / "pkg0")
    alone = scan("m3.py", "--no-cache")
    assert alone["files"] == [by("path", whole["files"])["pkg0/m3.py"]]
    assert alone["functions"] == [by("name", whole["functions"])["f3"]]
    assert scan(".", "--no-cache")["files"] == [file for file in whole["files"] if file["path"].startswith("pkg0/")]


def test_the_number_of_processes_changes_nothing(project):
    assert scan("--jobs", 1, "--no-cache") == scan("--jobs", 3, "--no-cache")


def test_top_and_sort_shape_the_ranking_and_never_hide_a_finding(project):
    whole, top = scan("--top", 0), scan("--top", 2)
    assert len(whole["functions"]) == 32
    assert (top["functions"], top["findings"]) == (whole["functions"][:2], whole["findings"])
    for key in "risk", "density":
        values = [function[key] for function in scan("--sort", key)["functions"]]
        assert values == sorted(values, reverse=True)


def test_folders_sum_their_files(project):
    report = scan("--group-by", "folder")
    folder = by("path", report["folders"])["pkg1"]
    inside = [file["expected_fixes"] for file in report["files"] if file["path"].startswith("pkg1/")]
    assert (folder["files"], folder["expected_fixes"]) == (11, pytest.approx(sum(inside)))
    assert "Riskiest folders" in run("scan", "--group-by", "folder").stdout


@pytest.mark.parametrize("report", ["table", "json", "sarif", "markdown", "github", "gitlab"])
def test_the_exit_code_is_the_same_in_every_format(project, report):
    codes = [
        run("scan", "--format", report, *more).exit_code for more in ([], ["--fail-on=warning"], ["--fail-on=error"])
    ]
    assert codes == [0, 1, 0]


def test_bad_paths(project, tmp_path):
    assert_one_line(run("scan", "nowhere"), "nowhere: No such file or directory")
    assert_one_line(run("scan", ".", tmp_path), "different repositories")
    assert_one_line(run("scan", "--output", "nowhere/out.txt"), "cannot write nowhere/out.txt")


@pytest.mark.parametrize(
    ("name", "damage", "words"),
    [
        ("model.onnx", lambda data: data[:100], "does not match its checksum"),
        ("manifest.json", lambda data: data[:100], "manifest.json is damaged"),
        ("manifest.json", lambda data: b"[]", "manifest.json is damaged"),
        ("manifest.json", lambda data: data.replace(b'"Python": "', b'"Python": "9'), "codedefect-train"),
    ],
)
def test_broken_weights(project, tmp_path, name, damage, words):
    folder = shutil.copytree(files("codedefect.weights") / "hag-sdp", tmp_path / "weights")
    (folder / name).write_bytes(damage((folder / name).read_bytes()))
    assert_one_line(run("scan", "--weights", folder), words)
    assert_one_line(run("scan", "--weights", "nowhere"), "cannot read the weights")


def modules_after(*arguments):
    code = (
        "import json, sys; from codedefect.cli import main\n"
        f"main({list(arguments)}, standalone_mode=False); print(json.dumps(list(sys.modules)), file=sys.stderr)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    return set(json.loads(done.stderr.splitlines()[-1]))


def test_help_loads_no_model_and_a_scan_no_training_code(project):
    assert not modules_after("--help") & {"numpy", "onnxruntime", "tree_sitter"}
    assert not modules_after("scan") & {"torch", "codedefect_train"}


def test_a_run_loads_only_the_grammars_and_networks_that_it_needs(project):
    loaded = modules_after("metrics", "--jobs", "1")
    assert {name for name in loaded if name.startswith("tree_sitter_") and "." not in name} == {"tree_sitter_python"}
    assert not loaded & {"onnxruntime", "lizard"}
    assert "codedefect.classify.model" not in modules_after("scan", "--no-classify") | modules_after("hook")


def test_shell_completion():
    environment = {"_CODEDEFECT_COMPLETE": "bash_complete", "COMP_WORDS": "codedefect rules deep", "COMP_CWORD": "2"}
    done = subprocess.run([sys.executable, "-m", "codedefect"], env=environment, capture_output=True, text=True)
    assert done.stdout == "plain,deep-nesting\n"


def test_weights_still_load_after_a_grammar_is_added(project, tmp_path):
    weights = shutil.copytree(str(files("codedefect.weights")), tmp_path / "older")
    for path in weights / "hag-sdp/manifest.json", weights / "hdhgn/manifest.json":
        manifest = json.loads(path.read_text())
        del manifest["grammars"]["Go"]
        path.write_text(json.dumps(manifest))
    assert scan("--weights", str(weights)) == scan()
