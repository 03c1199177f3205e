#!/usr/bin/env bash
# Installs all that the checks need into .venv, and runs them. With arguments, it runs only pytest, on those.
set -euo pipefail
cd "$(dirname "$0")/.."
[ -x .venv/bin/python ] || "python$(cat .python-version)" -m venv .venv
export PATH="$PWD/.venv/bin:$PATH"
unset PYTHONDONTWRITEBYTECODE # or else each of the tests' processes compiles torch or codedefect again
export OMP_NUM_THREADS=1       # several tests run at once, and threads that wait for a core spin
pip install --quiet uv
uv pip install --quiet --python .venv/bin/python --editable ".[dev]"

npm install --silent --ignore-scripts --prefix .venv/node \
  @biomejs/biome@2.6.13 typescript@7.1.2 @microsoft/sarif-multitool@5.11.0
chmod +x .venv/node/node_modules/@microsoft/sarif-multitool-*/Sarif.Multitool
PATH="$PWD/.venv/node/node_modules/.bin:$PATH"

install_browser() {
  # The page is tested in the system's Chromium, or else in Playwright's own.
  if ! command -v chromium >/dev/null; then
    if [ "$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then
      apt-get update -qq
      DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium >/dev/null
    else
      playwright install --only-shell chromium
    fi
  fi
}

check_code() {
  ruff check .
  ruff format --check .
  (cd codedefect/reports/html && biome ci --error-on-warnings && tsc)
  mypy
  lint-imports --no-cache --no-logo
}

if [ $# -gt 0 ]; then
  install_browser
  exec pytest "$@"
fi
# The tests of training get a process of their own, since one that has loaded torch is slow to fork.
{
  check_code
  pytest --quiet -p no:cacheprovider tests/training
} &
install_browser
status=0
pytest --quiet --numprocesses 2 --dist loadfile --ignore tests/training || status=$?
wait $! || status=$?
exit $status
