"""Post a Markdown report on a pull request, or update the comment that an earlier run posted. The action runs this.

    python -m codedefect.cli.comment REPORT

The action's step sets the variables that it reads, apart from the runner's `GITHUB_API_URL` and `GITHUB_REPOSITORY`.
"""

import hashlib
import json
import os
import posixpath
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException
from itertools import count
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from codedefect.reports import printable

_MAX_REPORT_BYTES = 60_000  # GitHub takes 65,536 characters
_CUT_NOTE = "> This report is cut short. The job's summary has the rest.\n\n"
_PAGE_SIZE, _TIMEOUT_SECONDS = 100, 30
_JOB_LOGIN = "github-actions[bot]"
_REFUSALS = HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND


@dataclass(frozen=True)
class PullRequest:
    """The comments of one pull request, through GitHub's REST API."""

    api: str
    repository: str
    number: str
    token: str
    job_token: str

    def keep_comment(self, marker: str, text: str) -> None:
        """Make the token's own comment that starts with `marker` say `text`, posting one if there is none."""
        body, issues = f"{marker}\n{text}", f"repos/{self.repository}/issues"
        marked = (comment for comment in self._comments() if (comment["body"] or "").startswith(marker))
        earlier = next(filter(self._is_own, marked), None)
        if earlier is None:
            self._request("POST", f"{issues}/{self.number}/comments", {"body": body})
        elif earlier["body"].strip() != body.strip():
            self._request("PATCH", f"{issues}/comments/{earlier['id']}", {"body": body})

    def _comments(self) -> Iterator[dict[str, Any]]:
        address = f"repos/{self.repository}/issues/{self.number}/comments?per_page={_PAGE_SIZE}"
        for page in count(1):
            yield from (comments := self._request("GET", f"{address}&page={page}"))
            if len(comments) < _PAGE_SIZE:
                return

    def _is_own(self, comment: dict[str, Any]) -> bool:
        """Return whether the token's account wrote a comment. Anyone can copy the marker into one of theirs."""
        author = comment["user"] or {}
        if self.token == self.job_token:
            return author.get("login") == _JOB_LOGIN
        try:
            return bool(author.get("login") == self._request("GET", "user")["login"])
        except HTTPError as error:
            if error.code not in _REFUSALS:
                raise
            return author.get("type") == "Bot"  # the token of an app cannot ask for its own name

    def _request(self, method: str, path: str, fields: dict[str, str] | None = None) -> Any:
        headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
        request = Request(f"{self.api}/{path}", json.dumps(fields).encode() if fields else None, headers, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        with urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
            return json.load(response)


def _within_limit(report: bytes) -> str:
    if len(report) <= _MAX_REPORT_BYTES:
        return report.decode()
    return _CUT_NOTE + report[:_MAX_REPORT_BYTES].rpartition(b"\n")[0].decode()


def main() -> None:
    """Keep the comment up to date. A failure is only a warning, since a fork's token can never comment."""
    variables = "GITHUB_API_URL", "GITHUB_REPOSITORY", "PULL_NUMBER", "TOKEN", "JOB_TOKEN"
    pull_request = PullRequest(*(os.environ[name] for name in variables))
    category = f"{os.environ['CATEGORY']} {posixpath.normpath(os.environ['SCAN_PATH'])}"
    marker = f"<!-- codedefect {hashlib.sha256(os.fsencode(category)).hexdigest()[:12]} -->"
    report = _within_limit(Path(sys.argv[1]).read_bytes())
    try:
        pull_request.keep_comment(marker, f"{report.rstrip()}\n\n<sub>As of {os.environ['PULL_HEAD']}</sub>")
    except (OSError, HTTPException, json.JSONDecodeError) as error:
        sys.stdout.write(f"::warning::codedefect could not comment: {printable(str(error))}{_advice(error)}\n")


def _advice(error: Exception) -> str:
    if not (isinstance(error, HTTPError) and error.code in _REFUSALS):
        return ""
    if b"rate limit" in error.read():
        return "; GitHub's rate limit is used up, so run the job again later"
    return "; it needs `pull-requests: write`, which a pull request from a fork does not get"


if __name__ == "__main__":
    main()
