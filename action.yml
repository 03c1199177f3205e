name: codedefect
description: Finds where a repository's next bugs will be, writes a job summary and uploads SARIF to code scanning.
branding:
  icon: crosshair
  color: red

inputs:
  path:
    description: The folder to scan.
    default: .
  category:
    description: The code scanning category. By default `codedefect/` and the path, so that each folder has its own.
    default: ""
  fail-on:
    description: Fail the job on a new or worse finding of this level or higher (note, warning or error).
    default: ""
  upload:
    description: Whether to upload SARIF. Without an upload, findings are shown as annotations.
    default: "true"

outputs:
  sarif:
    description: The path of the full scan's SARIF file.
    value: ${{ steps.scan.outputs.sarif }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/codedefect-cache
        key: codedefect-${{ runner.os }}-${{ github.job }}-${{ github.sha }}
        restore-keys: codedefect-${{ runner.os }}-${{ github.job }}-

    - id: install
      name: Install codedefect
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # -I keeps a venv.py or pip.py in the scanned checkout from being run.
        venv="$RUNNER_TEMP/codedefect-venv"
        "$PYTHON" -I -m venv "$venv"
        bin="$venv/bin"
        [ -d "$bin" ] || bin="$venv/Scripts"
        "$bin/python" -I -m pip install --quiet --cache-dir "$RUNNER_TEMP/codedefect-cache/pip" "$GITHUB_ACTION_PATH"
        echo "program=$bin/codedefect" >> "$GITHUB_OUTPUT"

    - id: history
      name: Fetch history
      shell: bash
      env:
        SCAN_PATH: ${{ inputs.path }}
      run: |
        cd -- "$SCAN_PATH"
        echo "root=$(git rev-parse --show-toplevel 2> /dev/null || echo "$GITHUB_WORKSPACE")" >> "$GITHUB_OUTPUT"
        if [ "$(git rev-parse --is-shallow-repository 2> /dev/null)" = true ]; then
          git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)" ||
            echo "::warning::codedefect could not fetch the history; check out with fetch-depth: 0"
        fi
        if [ -n "${GITHUB_BASE_REF:-}" ]; then
          base="refs/remotes/origin/$GITHUB_BASE_REF"
          git fetch --quiet --no-tags origin "+refs/heads/$GITHUB_BASE_REF:$base" || true
          if git merge-base "$base" HEAD > /dev/null 2>&1; then
            echo "base=$base" >> "$GITHUB_OUTPUT"
          else
            echo "::warning::codedefect could not find the pull request's base, so it reports on all the code"
          fi
        fi

    - id: scan
      name: Scan
      shell: bash
      env:
        CODEDEFECT: ${{ steps.install.outputs.program }}
        CODEDEFECT_CACHE_DIR: ${{ runner.temp }}/codedefect-cache
        SCAN_PATH: ${{ inputs.path }}
        BASE: ${{ steps.history.outputs.base }}
      run: |
        # Exit code 1 means findings, which are for the last step to judge.
        scan() { "$CODEDEFECT" scan "$@" -- "$SCAN_PATH" || [ $? = 1 ]; }
        reports=$(mktemp -d "$RUNNER_TEMP/codedefect-XXXXXX")
        # The upload is always of a full scan, since a partial one would close every other alert.
        scan --format sarif --output "$reports/codedefect.sarif"
        scan --format markdown ${BASE:+--diff "$BASE"} --output "$reports/summary.md"
        scan --format github ${BASE:+--diff "$BASE"} --output "$reports/annotations.txt"
        head -c 1000000 "$reports/summary.md" >> "$GITHUB_STEP_SUMMARY"
        {
          echo "sarif=$reports/codedefect.sarif"
          echo "annotations=$reports/annotations.txt"
        } >> "$GITHUB_OUTPUT"

    - id: upload
      if: inputs.upload == 'true'
      continue-on-error: true # on forks, and without the permission or a licence for code scanning
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.scan.outputs.sarif }}
        checkout_path: ${{ steps.history.outputs.root }}
        category: ${{ inputs.category || format('codedefect/{0}', inputs.path) }}

    - id: annotate
      name: Annotate
      if: steps.upload.outcome != 'success'
      shell: bash
      env:
        ANNOTATIONS: ${{ steps.scan.outputs.annotations }}
      run: cat "$ANNOTATIONS"

    - id: judge
      name: Report
      shell: bash
      env:
        CODEDEFECT: ${{ steps.install.outputs.program }}
        CODEDEFECT_CACHE_DIR: ${{ runner.temp }}/codedefect-cache
        SCAN_PATH: ${{ inputs.path }}
        BASE: ${{ steps.history.outputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        # A file's name in the table must not be taken for a workflow command.
        pause="codedefect$RANDOM$RANDOM$RANDOM"
        echo "::stop-commands::$pause"
        trap 'echo "::$pause::"' EXIT
        "$CODEDEFECT" scan ${BASE:+--diff "$BASE"} ${FAIL_ON:+--fail-on "$FAIL_ON"} -- "$SCAN_PATH" 2>&1
