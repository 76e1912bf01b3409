name: Tollcheck
description: Check x402 listings for poisoned text and bad payment terms.
inputs:
  sources:
    description: Files, globs or discovery URLs, separated by white space.
    required: true
  fail-on:
    description: The answer that fails the job (review, do_not_connect or never).
    default: review
  baseline:
    description: A file of findings that do not fail the job.
    default: ""
  sarif-file:
    description: Where to write SARIF as well, for code scanning.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install Tollcheck
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: '"$GITHUB_ACTION_PATH/scripts/run" --version'
    - name: Check the listings
      shell: bash
      # Inputs arrive as variables, so that none of them is ever read as shell code.
      env:
        SOURCES: ${{ inputs.sources }}
        FAIL_ON: ${{ inputs.fail-on }}
        BASELINE: ${{ inputs.baseline }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        sources=($SOURCES)
        if [ ${#sources[@]} -eq 0 ]; then
          echo "::error::The input 'sources' is empty."
          exit 2
        fi
        check=("$GITHUB_ACTION_PATH/scripts/run" check --fail-on "$FAIL_ON" ${BASELINE:+--baseline "$BASELINE"})
        if [ -n "$SARIF_FILE" ]; then
          "${check[@]}" --format sarif -- "${sources[@]}" >"$SARIF_FILE" 2>/dev/null || true
        fi
        # The report quotes listings, and the runner would obey a workflow command in them.
        resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$resume"
        status=0
        "${check[@]}" -- "${sources[@]}" 2>&1 || status=$?
        echo "::$resume::"
        exit "$status"
