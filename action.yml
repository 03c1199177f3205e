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
    description: >-
      Fail the job on a finding of this level or higher (note, warning or error) that a pull request adds or makes
      worse, or on a push, that the baseline does not accept. By default the config's `fail-on`, if it has one.
    default: ""
  upload:
    description: Whether to upload SARIF. A pull request's findings are shown as annotations either way.
    default: "true"
  comment:
    description: "Whether to keep the report in one comment on the pull request. Needs `pull-requests: write`."
    default: "false"
  token:
    description: The token with which to comment, and to fetch history if the checkout has not kept its credentials.
    default: ${{ github.token }}

outputs:
  sarif:
    description: The path of the full scan's SARIF file.
    value: ${{ steps.scan.outputs.sarif }}
  risk:
    description: For a pull request, the chance from 0 to 1 that a bug fix touches its added lines within 12 months.
    value: ${{ steps.scan.outputs.risk }}
  percentile:
    description: How many in 100 of the repository's recent changes had a lower risk. Empty if there are too few.
    value: ${{ steps.scan.outputs.percentile }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.14" # onnxruntime has no build for a later one
        update-environment: false

    - uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/codedefect-cache
        key: codedefect-${{ runner.os }}-${{ github.job }}-${{ strategy.job-index }}-${{ github.sha }}
        restore-keys: codedefect-${{ runner.os }}-${{ github.job }}-${{ strategy.job-index }}-

    - id: install
      name: Install codedefect
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # In a container, setup-python's interpreter does not find its own library. The job's environment is left alone.
        libraries="$(dirname "$PYTHON")/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        export LD_LIBRARY_PATH="$libraries"
        # -I keeps a venv.py or pip.py in the scanned checkout from being run.
        venv="$RUNNER_TEMP/codedefect-venv"
        "$PYTHON" -I -m venv "$venv"
        bin="$venv/bin"
        [ -d "$bin" ] || bin="$venv/Scripts"
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check \
          --cache-dir "$RUNNER_TEMP/codedefect-cache/pip" "$GITHUB_ACTION_PATH"
        {
          echo "program=$bin/codedefect"
          echo "python=$bin/python"
          echo "libraries=$libraries"
        } >> "$GITHUB_OUTPUT"

    - id: history
      name: Fetch history and find the base
      shell: bash
      env:
        SCAN_PATH: ${{ inputs.path }}
        TOKEN: ${{ inputs.token }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
      run: |
        fail() { echo "::error::codedefect $1"; exit 2; }
        has() { git cat-file -e "$1^{commit}" 2> /dev/null; }
        fetch() {
          # The token is offered only to this GitHub server, only if it asks, and is stored nowhere.
          local helper='!f() { echo username=x-access-token; echo "password=$TOKEN"; }; f'
          GIT_TERMINAL_PROMPT=0 git ${TOKEN:+-c credential.helper= -c "credential.${GITHUB_SERVER_URL:-}.helper=$helper"} \
            fetch --quiet --no-tags --no-recurse-submodules "$@"
        }
        cd -- "$SCAN_PATH"

        # In a container, the checkout belongs to another user. Git is told to trust it in this action's steps only.
        settings=$(mktemp "$RUNNER_TEMP/codedefect-gitconfig-XXXXXX")
        cat "${GIT_CONFIG_GLOBAL:-$HOME/.gitconfig}" > "$settings" 2> /dev/null || true
        printf '\n[safe]\n\tdirectory = *\n' >> "$settings"
        export GIT_CONFIG_GLOBAL="$settings"
        {
          echo "git-settings=$settings"
          echo "root=$(git rev-parse --show-toplevel 2> /dev/null || echo "$GITHUB_WORKSPACE")"
        } >> "$GITHUB_OUTPUT"

        cure="check out with fetch-depth: 0"
        if [ "$(git rev-parse --is-shallow-repository 2> /dev/null)" = true ]; then
          fetch --unshallow origin "$(git rev-parse HEAD)" || echo "::warning::codedefect could not fetch the history; $cure"
        fi
        case "${GITHUB_EVENT_NAME:-}" in
          pull_request* | merge_group) ;;
          *) [ -n "${GITHUB_BASE_REF:-}" ] || exit 0 ;;
        esac

        has HEAD || fail "found no git repository to compare; install git 2.32 or later before the checkout step"
        if [ "${GITHUB_EVENT_NAME:-}" = pull_request_target ] && ! git merge-base --is-ancestor "$PULL_HEAD" HEAD 2> /dev/null; then
          fail "would not see the pull request's code; use the event pull_request, or check out with ref: set to the pull request's head"
        fi
        if [ -n "$QUEUE_BASE" ]; then
          base=$QUEUE_BASE
        elif [ -n "$PULL_HEAD" ] && [ "$(git rev-parse --quiet --verify HEAD^2)" = "$PULL_HEAD" ]; then
          base=HEAD^1 # GitHub's trial merge, whose base can be newer than the one in the event
        else
          base="refs/remotes/origin/${GITHUB_BASE_REF:-}"
          [ -z "${GITHUB_BASE_REF:-}" ] || fetch origin "+refs/heads/$GITHUB_BASE_REF:$base" || true
          # The branch may be gone, or may have merged the pull request since.
          if ! has "$base" || git merge-base --is-ancestor HEAD "$base"; then base=$PULL_BASE; fi
        fi
        [ -z "$base" ] || has "$base" || fetch origin "$base" || true
        shared=$(git merge-base "$base" HEAD 2> /dev/null) || fail "could not find the commit that this change builds on; $cure"
        [ "$shared" != "$(git rev-parse HEAD)" ] || fail "found the base checked out, and not the change; remove ref: from the checkout step"
        echo "base=$(git rev-parse "$base")" >> "$GITHUB_OUTPUT"

    - id: scan
      name: Scan
      shell: bash
      env:
        CODEDEFECT: ${{ steps.install.outputs.program }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        GIT_CONFIG_GLOBAL: ${{ steps.history.outputs.git-settings }}
        SCAN_PATH: ${{ inputs.path }}
        BASE: ${{ steps.history.outputs.base }}
        PYTHON: ${{ steps.install.outputs.python }}
      run: |
        export CODEDEFECT_CACHE_DIR="$RUNNER_TEMP/codedefect-cache"
        scan() { "$CODEDEFECT" scan "$@" -- "$SCAN_PATH"; }
        reports=$(mktemp -d "$RUNNER_TEMP/codedefect-XXXXXX")
        # The upload is always of a full scan, since a partial one would close every other alert.
        # Whether the job passes is for the last step to judge.
        scan --format sarif --output "$reports/codedefect.sarif" || [ $? = 1 ]
        scan --format markdown ${BASE:+--diff "$BASE"} --output "$reports/summary.md" || [ -f "$reports/summary.md" ]
        scan --format github ${BASE:+--diff "$BASE"} --output "$reports/annotations.txt" || [ -f "$reports/annotations.txt" ]
        if [ -n "$BASE" ]; then
          scan --format json --diff "$BASE" --top 1 --output "$reports/change.json" || [ -f "$reports/change.json" ]
          "$PYTHON" -I - "$reports/change.json" >> "$GITHUB_OUTPUT" << 'END'
        import json, pathlib, sys
        change = json.loads(pathlib.Path(sys.argv[1]).read_bytes())["change"]
        print(f"risk={change['risk']:.4f}", f"percentile={'' if change['percentile'] is None else change['percentile']}", sep="\n")
        END
        fi
        head -c 1000000 "$reports/summary.md" >> "$GITHUB_STEP_SUMMARY"
        # The upload step computes this fingerprint itself, and warns about each one that it would have computed otherwise.
        sed 's|"primaryLocationLineHash":|"codedefect/v1":|' "$reports/codedefect.sarif" > "$reports/upload.sarif"
        {
          echo "sarif=$reports/codedefect.sarif"
          echo "upload=$reports/upload.sarif"
          echo "summary=$reports/summary.md"
          echo "annotations=$reports/annotations.txt"
        } >> "$GITHUB_OUTPUT"

    - id: upload
      # Under pull_request_target, GitHub would file the pull request's findings under the base branch.
      if: inputs.upload == 'true' && github.event_name != 'pull_request_target'
      continue-on-error: true # without the permission or a licence for code scanning
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.scan.outputs.upload }}
        checkout_path: ${{ steps.history.outputs.root }}
        category: ${{ inputs.category || format('codedefect/{0}', inputs.path) }}

    - id: annotate
      name: Annotate
      # Code scanning shows an alert in a pull request only if the function's first line changed.
      if: steps.history.outputs.base != '' || steps.upload.outcome != 'success'
      shell: bash
      env:
        ANNOTATIONS: ${{ steps.scan.outputs.annotations }}
      run: cat "$ANNOTATIONS"

    - id: comment
      name: Comment
      if: inputs.comment == 'true' && github.event.pull_request.number && steps.history.outputs.base != ''
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        SUMMARY: ${{ steps.scan.outputs.summary }}
        TOKEN: ${{ inputs.token }}
        PULL_NUMBER: ${{ github.event.pull_request.number }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        JOB_TOKEN: ${{ github.token }}
        CATEGORY: ${{ inputs.category }}
        SCAN_PATH: ${{ inputs.path }}
      run: '"$PYTHON" -I -m codedefect.cli.comment "$SUMMARY"'

    - id: judge
      name: Report
      shell: bash
      env:
        CODEDEFECT: ${{ steps.install.outputs.program }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        GIT_CONFIG_GLOBAL: ${{ steps.history.outputs.git-settings }}
        SCAN_PATH: ${{ inputs.path }}
        BASE: ${{ steps.history.outputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        export CODEDEFECT_CACHE_DIR="$RUNNER_TEMP/codedefect-cache"
        # A file's name in the table must not be taken for a workflow command.
        pause="codedefect$RANDOM$RANDOM$RANDOM"
        echo "::stop-commands::$pause"
        trap 'echo "::$pause::"' EXIT
        "$CODEDEFECT" scan ${BASE:+--diff "$BASE"} ${FAIL_ON:+--fail-on "$FAIL_ON"} -- "$SCAN_PATH" 2>&1
