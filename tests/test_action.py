"""The action's shell steps, run as a runner would run them. Steps that use other actions are left out."""

import json
import os
import re
import subprocess
import sys
import threading
from base64 import b64encode
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs

import pytest
import yaml
from conftest import Repo, branchy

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


def test_python_finds_its_library_in_a_container(installed):
    assert installed["steps.install.outputs.libraries"].startswith(f"{Path(sys.executable).parent}/../lib")
    assert all("libraries" in STEPS[name]["env"]["LD_LIBRARY_PATH"] for name in ("scan", "judge"))


@pytest.fixture
def server(repo):
    """A pull request from `topic` that adds `new`. Since it was opened, `trunk` has gained `later`."""
    repo.commit("Start", {f"{FOLDER}/old.py": branchy("old", 30), "outside.py": branchy("outside", 30)})
    repo.edit(f"{FOLDER}/old.py", "return x", "return -x")
    repo.base = repo.commit("Fix a wrong sign")
    repo.git("switch", "-qc", "topic")
    repo.head = repo.commit("Add", {f"{FOLDER}/new.py": branchy("new", 30)})
    repo.git("switch", "-q", "trunk")
    repo.tip = repo.commit("Move on", {f"{FOLDER}/later.py": branchy("later", 30)})
    repo.git("switch", "-qc", "merged")
    repo.git("merge", "--no-edit", "topic")
    return repo


class Job:
    """A checkout of one branch of the server, and the action's steps on it."""

    def __init__(self, installed, server, temp, event, branch, depth=("--depth", "1")):
        self.temp, self.workspace = temp, temp / "workspace"
        server.git("clone", "-q", *depth, "--branch", branch, server.path.as_uri(), str(self.workspace))
        self.git = partial(server.git, "-C", str(self.workspace))
        self.values = installed | {"inputs.path": FOLDER, "inputs.fail-on": "warning"}
        self.environment = {"GITHUB_EVENT_NAME": event, "GITHUB_STEP_SUMMARY": temp / "summary.md"}
        if event == "merge_group":
            self.values["github.event.merge_group.base_sha"] = server.tip
        elif event != "push":
            self.environment["GITHUB_BASE_REF"] = "trunk"
            self.values["github.event.pull_request.base.sha"] = server.base
            self.values["github.event.pull_request.head.sha"] = server.head

    def step(self, name):
        return run_step(name, self.values, self.workspace, self.temp, **self.environment)

    def annotated(self):
        """Run every step, and return the functions that get an annotation."""
        done = [self.step(name) for name in ("history", "scan", "annotate", "judge")]
        assert [step.returncode for step in done] == [0, 0, 0, 1], [step.stdout + step.stderr for step in done]
        assert done[0].stdout == ""
        return re.findall(r"complexity::(\w+)", done[2].stdout)

    def results(self, output):
        report = json.loads(Path(self.values[f"steps.scan.outputs.{output}"]).read_text())
        return [result for result in report["runs"][0]["results"] if result["ruleId"] == "complexity"]


@pytest.fixture
def job(installed, server, tmp_path):
    return partial(Job, installed, server, tmp_path)


@pytest.mark.parametrize(
    ("event", "branch", "depth"),
    [
        ("pull_request", "merged", ()),
        ("pull_request", "merged", ("--depth", "1")),
        ("pull_request", "topic", ("--depth", "1")),
        ("pull_request_target", "topic", ("--depth", "1")),
        ("merge_group", "merged", ("--depth", "1")),
    ],
)
def test_a_change_is_judged_alone_and_the_upload_is_whole(job, event, branch, depth):
    run = job(event, branch, depth)
    assert run.annotated() == ["new"]
    assert {"new", "old"} <= {result["message"]["text"].split()[0] for result in run.results("upload")}
    assert "Touched functions" in (run.temp / "summary.md").read_text()
    assert (run.git("rev-parse", "--is-shallow-repository"), run.git("status", "--porcelain")) == ("false", "")


def test_a_push_is_judged_whole_and_its_upload_leaves_the_line_hash_to_github(job):
    run = job("push", "topic")
    assert run.annotated() == ["new", "old"]
    assert "history to 2017-08-13" in (run.temp / "summary.md").read_text()
    assert [list(run.results(output)[0]["partialFingerprints"]) for output in ("sarif", "upload")] == [
        ["primaryLocationLineHash"],
        ["codedefect/v1"],
    ]


def test_a_pull_request_is_annotated_whatever_the_upload_does():
    assert STEPS["annotate"]["if"].startswith("steps.history.outputs.base != '' || ")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_a_checkout_of_another_user_as_in_a_container(job):
    run = job("pull_request", "merged")
    os.chown(run.workspace, 1001, 1001)
    assert run.annotated() == ["new"]


def test_the_token_fetches_what_a_checkout_without_credentials_cannot(job, server):
    class PrivateRepository(SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.headers["Authorization"] == f"Basic {b64encode(b'x-access-token:secret').decode()}":
                return super().do_GET()
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            return self.end_headers()

    run = job("pull_request", "topic", ("--single-branch", "--no-local"))
    server.git("update-server-info")
    del run.values["github.event.pull_request.base.sha"]
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(PrivateRepository, directory=server.path)) as http:
        threading.Thread(target=http.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{http.server_port}"
        run.environment |= {"GITHUB_SERVER_URL": url, "no_proxy": "127.0.0.1"}
        run.git("remote", "set-url", "origin", f"{url}/.git")
        refused = run.step("history")
        run.values["inputs.token"] = "secret"
        assert run.annotated() == ["new"]
        http.shutdown()
    assert (refused.returncode, "fetch-depth: 0" in refused.stdout) == (2, True)
    assert "secret" not in (run.workspace / ".git/config").read_text()


@pytest.mark.parametrize(
    ("event", "branch", "cure"),
    [("pull_request_target", "trunk", "use the event pull_request"), ("merge_group", "trunk", "remove ref:")],
)
def test_a_checkout_without_the_change_fails_with_the_cure(job, event, branch, cure):
    done = job(event, branch).step("history")
    assert (done.returncode, cure in done.stdout) == (2, True)


def test_a_base_that_cannot_be_fetched_fails_with_the_cure(job, tmp_path):
    run = job("pull_request", "merged")
    run.git("remote", "set-url", "origin", Repo(tmp_path / "empty").path.as_uri())
    done = run.step("history")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (
        2,
        "::error::codedefect could not find the commit that this change builds on; check out with fetch-depth: 0",
    )


BOT, USER = {"login": "github-actions[bot]", "type": "Bot"}, {"login": "user-1", "type": "User"}


class MockGitHub(BaseHTTPRequestHandler):
    """The comments of pull request 7. The token `job` is a bot's, `personal` a user's, and any other only reads."""

    def do_GET(self):
        path, _, query = self.path.partition("?")
        if path == "/user":
            return self.reply(200, USER) if self.author == USER else self.reply(403, {})
        assert path == "/repos/team/app/issues/7/comments"
        page, size = (int(parse_qs(query)[name][0]) for name in ("page", "per_page"))
        return self.reply(200, self.server.comments[(page - 1) * size : page * size])

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        if not self.author or len(body) > 65_536:
            is_limited = self.headers["Authorization"] == "Bearer busy"
            return self.reply(422 if self.author else 403, {"message": "API rate limit exceeded" * is_limited})
        comments, prefix = self.server.comments, "/repos/team/app/issues/comments/"
        if (self.command, self.path) == ("POST", "/repos/team/app/issues/7/comments"):
            comments.append({"id": len(comments), "user": self.author, "body": body})
        else:
            comments[int(self.path.removeprefix(prefix))]["body"] = body
        self.server.writes.append(self.command)
        return self.reply(200, {})

    do_PATCH = do_POST

    @property
    def author(self):
        return {"Bearer job": BOT, "Bearer personal": USER}.get(self.headers["Authorization"])

    def reply(self, status, value):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())


@pytest.fixture
def commenting(job):
    """A job that has scanned a pull request, and the mock that it comments on."""
    run = job("pull_request", "merged")
    assert [run.step(name).returncode for name in ("history", "scan")] == [0, 0]
    with ThreadingHTTPServer(("127.0.0.1", 0), MockGitHub) as github:
        github.comments, github.writes = [], []
        threading.Thread(target=github.serve_forever, args=[0.01], daemon=True).start()
        run.values |= {"github.event.pull_request.number": "7", "inputs.token": "job", "github.token": "job"}
        run.environment |= {
            "GITHUB_API_URL": f"http://127.0.0.1:{github.server_port}",
            "GITHUB_REPOSITORY": "team/app",
            "no_proxy": "127.0.0.1",
        }
        yield run, github
        github.shutdown()


def comment(run, report=None):
    if report:
        Path(run.values["steps.scan.outputs.summary"]).write_text(report)
    done = run.step("comment")
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_there_is_no_comment_by_default():
    assert ACTION["inputs"]["comment"]["default"] == "false"
    assert STEPS["comment"]["if"].startswith("inputs.comment == 'true' && ")


@pytest.mark.parametrize("token", ["job", "personal"])
def test_one_comment_is_kept_up_to_date(commenting, token):
    run, github = commenting
    run.values["inputs.token"] = token
    github.comments += [{"id": number, "user": None, "body": "Thanks"} for number in range(150)]
    assert comment(run) == comment(run) == ""
    assert "new.py" in github.comments[150]["body"] and github.writes == ["POST"]
    comment(run, "All mended")
    assert github.writes == ["POST", "PATCH"]
    head = run.values["github.event.pull_request.head.sha"]
    assert github.comments[150]["body"].endswith(f"-->\nAll mended\n\n<sub>As of {head}</sub>")


@pytest.mark.parametrize("other", [USER, {"login": "other[bot]", "type": "Bot"}])
def test_the_comments_of_other_accounts_and_other_folders_are_left_alone(commenting, other):
    run, github = commenting
    comment(run, "First")
    github.comments[0]["user"] = other  # as if that account had copied it, marker and all
    comment(run, "Second")
    run.values["inputs.path"] = "other"
    comment(run, "Third")
    run.values["inputs.path"] = "./other/"
    comment(run, "Fourth")
    assert [each["body"].splitlines()[1] for each in github.comments] == ["First", "Second", "Fourth"]


def test_a_long_report_is_cut_at_a_line(commenting):
    run, github = commenting
    comment(run, "| größe |\n" * 20_000)
    assert "cut short" in github.comments[0]["body"] and "| größe |\n\n<sub>" in github.comments[0]["body"]


def test_a_token_that_cannot_comment_only_draws_a_warning(commenting):
    run, _ = commenting
    run.values["inputs.token"] = "fork"
    assert re.fullmatch(r"::warning::codedefect could not comment: .*403.*`pull-requests: write`.*\n", comment(run))
    run.values["inputs.token"] = "busy"
    assert "rate limit is used up" in comment(run)


def test_a_pull_request_gives_its_risk_as_an_output_and_a_push_gives_none(job):
    run = job("pull_request", "topic")
    run.annotated()
    assert 0.01 < float(run.values["steps.scan.outputs.risk"]) < 1
    assert run.values["steps.scan.outputs.percentile"] == ""  # too few earlier changes
    assert {"risk", "percentile"} <= ACTION["outputs"].keys()
    del run.values["steps.scan.outputs.risk"], run.values["steps.history.outputs.base"]
    assert run.step("scan").returncode == 0
    assert "steps.scan.outputs.risk" not in run.values
