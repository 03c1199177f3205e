#!/usr/bin/env bash
# Installs all that the checks need into .venv, and runs them. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
[ -x .venv/bin/python ] || python3 -m venv .venv
export PATH="$PWD/.venv/bin:$PATH"
pip install --quiet --editable ".[dev]"
ruff check .
ruff format --check .
mypy
pytest "$@"
