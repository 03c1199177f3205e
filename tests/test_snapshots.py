"""The output of every command and format on one fixed repository, and of the shipped networks on fixed inputs.

After an intended change, run `UPDATE_SNAPSHOTS=1 pytest tests/test_snapshots.py` and read the diff.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import Repo, branchy, run

from codedefect.classify import model as classifier
from codedefect.history.features import features_without_history
from codedefect.reports import FORMATS
from codedefect.risk.inputs import network_inputs
from codedefect.risk.model import load_model
from codedefect.source.analysis import analyse
from codedefect.source.languages import JAVA, PYTHON

SNAPSHOTS = Path(__file__).parent / "snapshots"
MULTITOOL = Path(sys.prefix, "node/node_modules/@microsoft")
DECIMAL = re.compile(r"(\d+\.\d+(?:e-?\d+)?|\d+e-\d+)")
CLIENT = """\
import socket


def request(host, port, path, timeout=5):
    connection = socket.create_connection((host, port), timeout)
    connection.sendall(f"GET {path} HTTP/1.1\\r\\nHost: {host}\\r\\n\\r\\n".encode())
    response = connection.recv(4096)
    status, _, headers = response.partition(b"\\r\\n")
    if b"301" in status or b"302" in status:
        return redirect(headers)
    return response


def redirect(headers):  # codedefect: ignore[high-risk-function]
    return headers.split(b"Location: ")[1]
"""
TILL = """\
class Till {
    int total;

    int add(int price, int count) {
        for (int i = 0; i < count; i++) {
            total += price > 0 ? price : 0;
        }
        return total;
    }
}
"""


def assert_matches_snapshot(name, text):
    """Decimals may differ in their last digits, as the networks' sums do between processors."""
    path = SNAPSHOTS / name
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_bytes(text.encode())
    actual, expected = DECIMAL.split(text), DECIMAL.split(path.read_bytes().decode())
    assert "#".join(actual[::2]) == "#".join(expected[::2])
    assert list(map(float, actual[1::2])) == pytest.approx(list(map(float, expected[1::2])), rel=1e-3)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Three years of fixes in four languages, with a staged change on top."""
    repo = Repo(tmp_path_factory.mktemp("shop"))
    files = {
        "net/client.py": CLIENT,
        "net/routes.py": branchy("route", 3),
        "src/Till.java": TILL,
        "net/limits.py": "".join(f"LIMIT_{n} = {n}\n" for n in range(36)),
        "web/cart.js": "export const sum = (items) => items.reduce((total, item) => total + item.price, 0);\n",
        "lib/tax.rb": "def tax(price)\n  price > 10 ? price * 2 : 0\nend\n",
        "tests/test_client.py": "def test_nothing():\n    assert True\n",
        "api_pb2.py": "x = 1\n",
        "lib/fee.lua": "function fee(price)\n  return price\nend\n",
        "run.sh": "true\n",
        "CODEOWNERS": "/net/ @shop/network\n*.java b@example.com\n",
        "lcov.info": "SF:/ci/net/client.py\nDA:5,1\nDA:7,1\nDA:9,1\nDA:10,0\nDA:11,1\nDA:15,0\nend_of_record\n",
    }
    repo.commit("Open the shop", files)
    for number in range(36):
        repo.edit("net/client.py", f"recv({4096 + number})", f"recv({4097 + number})")
        repo.edit("net/limits.py", f"LIMIT_{number} = ", f"LIMIT_{number} = -")
        if number % 6 == 0:
            repo.write({"src/Till.java": TILL.replace("return total", f"return total + {number}")})
        repo.commit(f"Fix a short read, part {number}", days=15 if number > 8 else 80, author="ab"[number % 2])
    repo.write({"net/routes.py": branchy("route", 33)})
    repo.edit("net/client.py", "response = connection.recv(", "response = host and connection.recv(")
    repo.git("add", "-A")
    (repo.path / "lcov.info").touch()
    return repo


@pytest.mark.parametrize(
    "command",
    [
        *(f"scan --format {name}" for name in FORMATS if name != "html"),
        "scan --no-history --group-by folder",
        *(f"scan --staged --format {name}" for name in ("table", "concise", "json", "markdown")),
        "scan --diff HEAD~3 --format github",
        "hook --gate net/routes.py net/client.py",
        "baseline --baseline accepted.json",
        "explain net/client.py:request",
        "explain net/client.py:request --format json",
        "explain src/Till.java",
        *(f"{name} --format {form}" for name in ("backtest", "classify", "metrics") for form in ("table", "json")),
        "metrics --format csv",
        *(f"trend --format {form}" for form in ("table", "markdown", "json")),
        *(f"scan --coverage lcov.info --sort untested --format {form}" for form in ("table", "markdown")),
        "scan --coverage lcov.info --group-by owner",
        "explain net/client.py:request --coverage lcov.info",
        "rules",
    ],
)
def test_a_command(shop, monkeypatch, command):
    monkeypatch.chdir(shop.path)
    result = run(*command.split())
    written = Path("accepted.json")
    text = f"{result.stdout}--- stderr\n{result.stderr}--- exit {result.exit_code}\n"
    if written.exists():
        text += written.read_text()
        written.unlink()
    assert_matches_snapshot(re.sub(r"\W+", "-", command.replace("--format", "")) + ".txt", text)


@pytest.mark.parametrize(("source", "language"), [(CLIENT, PYTHON), (TILL, JAVA)], ids=["python", "java"])
def test_the_shipped_networks(source, language):
    graph = analyse(source.encode(), language).graph
    inputs = network_inputs(graph, features_without_history(graph))
    for name in "node_history", "unit_history", "unit_fixes", "context":
        inputs[name] = np.linspace(0, 2, inputs[name].size, dtype=np.float32).reshape(inputs[name].shape)
    outputs = {name: array.round(7).tolist() for name, array in load_model(None).predict(inputs)._asdict().items()}
    outputs["class"] = classifier.load_model().classify(source.encode(), language, "a")
    text = "".join(f"{name}: {json.dumps(value)}\n" for name, value in outputs.items())
    assert_matches_snapshot(f"networks-{language.name}.txt", text)


@pytest.mark.skipif(not MULTITOOL.exists(), reason="tests/run.sh installs the SARIF multitool")
def test_sarif_fits_the_schema_and_githubs_rules(shop, tmp_path):
    def errors(log):
        (tmp_path / "log.sarif").write_text(json.dumps(log))
        program = next(MULTITOOL.glob("sarif-multitool-*/Sarif.Multitool"))
        command = [program, "validate", tmp_path / "log.sarif", "--rule-kind", "Sarif;Gh"]
        environment = os.environ | {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
        said = subprocess.run(command, capture_output=True, text=True, env=environment, check=True).stdout
        return [line for line in said.splitlines() if ": error " in line]  # it exits with 0 even then

    log = json.loads(run("scan", shop.path, "--format", "sarif").stdout)
    assert errors(log) == []
    log["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"]["startLine"] = 0
    assert errors(log) != []
