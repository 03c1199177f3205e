"""The action's shell steps, run as a runner would run them. Steps that use other actions are left out."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from conftest import branchy

ACTION = yaml.safe_load((Path(__file__).parents[1] / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"] if "run" in step}
FOLDER = "my $(touch hacked) lib"


def run_step(name, values, workspace, temp, **environment):
    """Adds the step's outputs to `values`."""
    outputs = temp / f"{name}.outputs"
    outputs.write_text("")
    given = {
        key: re.sub(r"\$\{\{ (\S+) }}", lambda x: values.get(x[1], ""), text)
        for key, text in STEPS[name]["env"].items()
    }
    runner = {"RUNNER_TEMP": temp, "GITHUB_OUTPUT": outputs, "GITHUB_WORKSPACE": workspace, **environment}
    env = os.environ | given | {key: str(value) for key, value in runner.items()}
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEPS[name]["run"]]
    done = subprocess.run(command, cwd=workspace, env=env, capture_output=True, text=True)
    for key, _, value in (line.partition("=") for line in outputs.read_text().splitlines()):
        values[f"steps.{name}.outputs.{key}"] = value
    return done


@pytest.fixture(scope="module")
def installed(published, tmp_path_factory):
    temp, values = tmp_path_factory.mktemp("runner"), {"steps.python.outputs.python-path": sys.executable}
    done = run_step("install", values, temp, temp, GITHUB_ACTION_PATH=published[0])
    assert done.returncode == 0, done.stderr
    return values


def test_a_plain_install_has_no_torch_and_claims_no_common_name(installed):
    (packages,) = Path(installed["steps.install.outputs.program"]).parents[1].glob("lib/*/site-packages")
    assert not any((packages / name).exists() for name in ("torch", "training", "rules", "weights"))
    assert (packages / "codedefect/weights/hag-sdp/README.md").exists()


def test_no_expression_reaches_a_shell():
    assert not any("${{" in step["run"] for step in STEPS.values())


@pytest.mark.parametrize("depth", [[], ["--depth", "1"]], ids=["full", "depth 1"])
@pytest.mark.parametrize("base", ["", "trunk"], ids=["push", "pull request"])
def test_the_steps_on_a_clone(installed, repo, tmp_path, depth, base):
    repo.commit("Start", {f"{FOLDER}/old.py": branchy("old", 30), "outside.py": branchy("outside", 30)})
    repo.edit(f"{FOLDER}/old.py", "return x", "return -x")
    repo.commit("Fix a wrong sign")
    repo.git("switch", "-qc", "topic")
    repo.commit("Add", {f"{FOLDER}/new.py": branchy("new", 30)})
    workspace, summary = tmp_path / "workspace", tmp_path / "summary.md"
    repo.git("clone", "-q", *depth, "--branch", "topic", repo.path.as_uri(), str(workspace))
    values = installed | {"runner.temp": str(tmp_path), "inputs.path": FOLDER, "inputs.fail-on": "warning"}
    done = {
        name: run_step(name, values, workspace, tmp_path, GITHUB_BASE_REF=base, GITHUB_STEP_SUMMARY=summary)
        for name in ("history", "scan", "annotate", "judge")
    }

    assert [step.returncode for step in done.values()] == [0, 0, 0, 1]
    results = json.loads(Path(values["steps.scan.outputs.sarif"]).read_text())["runs"][0]["results"]
    assert [x["message"]["text"].split()[0] for x in results if x["ruleId"] == "complexity"] == ["new", "old"]
    assert re.findall(r"complexity::(\w+)", done["annotate"].stdout) == (["new"] if base else ["new", "old"])
    assert ("Touched functions" if base else "1 fix in the past year") in summary.read_text()
    assert repo.git("-C", str(workspace), "rev-parse", "--is-shallow-repository") == "false"
    assert repo.git("-C", str(workspace), "status", "--porcelain") == ""
