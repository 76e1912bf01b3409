name: Tollcheck
description: Check x402 listings, or a whole site's paid routes, for poisoned text and bad payment terms.
inputs:
  site:
    description: The address of a running site whose paid routes are to be checked. It may be on the runner.
    default: ""
  sources:
    description: Files, globs or discovery URLs, separated by white space.
    default: ""
  live:
    description: With true, each of the sources is a paid endpoint to ask for its 402.
    default: "false"
  config:
    description: A file of settings, in place of tollcheck.toml.
    default: ""
  fail-on:
    description: What fails the job (do_not_connect, review, medium, low or never). Unless the settings say, review.
    default: ""
  baseline:
    description: A file of findings that do not fail the job.
    default: ""
  sarif-file:
    description: Where to write SARIF as well, for code scanning. A run that could not read everything writes none.
    default: ""
outputs:
  sarif-file:
    description: The SARIF file to upload, or nothing if none was written.
    value: ${{ steps.check.outputs.sarif-file }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install Tollcheck
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: '"$GITHUB_ACTION_PATH/scripts/run" --version'
    - id: check
      name: Check the listings
      shell: bash
      # Inputs arrive as variables, so that none of them is ever read as shell code.
      env:
        SITE: ${{ inputs.site }}
        SOURCES: ${{ inputs.sources }}
        LIVE: ${{ inputs.live }}
        CONFIG: ${{ inputs.config }}
        FAIL_ON: ${{ inputs.fail-on }}
        BASELINE: ${{ inputs.baseline }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        sources=($SOURCES)
        if [ ${#sources[@]} -eq 0 ] && [ -z "$SITE$CONFIG" ]; then
          # Once it is named, a file with no [check] table is an error, and not a check of the Bazaar.
          CONFIG=tollcheck.toml
          [ -f "$CONFIG" ] || { echo "::error::There is nothing to check. Give 'site', 'sources' or 'config'."; exit 2; }
        fi
        flags=(--format text ${SITE:+--site "$SITE"} ${CONFIG:+--config "$CONFIG"} ${FAIL_ON:+--fail-on "$FAIL_ON"})
        flags+=(${BASELINE:+--baseline "$BASELINE"} ${SARIF_FILE:+--sarif-file "$SARIF_FILE"})
        case "$LIVE" in
          true) flags+=(--live) ;;
          false | "") ;;
          *) echo "::error::The input 'live' takes true or false. Put the URLs in 'sources'."; exit 2 ;;
        esac
        # A server on the runner is the seller's own.
        own='(^|[[:space:]])https?://(localhost|127\.[0-9.]+|\[::1\])([:/[:space:]]|$)'
        if [[ "$SITE" =~ $own ]] || { [ "$LIVE" = true ] && [[ "$SOURCES" =~ $own ]]; }; then
          flags+=(--allow-loopback)
        fi
        report=$(mktemp)
        status=0
        "$GITHUB_ACTION_PATH/scripts/run" check "${flags[@]}" -- "${sources[@]}" >"$report" 2>&1 || status=$?

        # The report quotes listings, and the runner would obey a workflow command in them.
        resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$resume"
        cat "$report"
        echo "::$resume::"
        case "$status" in
          0) heading="passed" ;;
          1) heading="found something to fix" ;;
          *) heading="could not finish"; echo "::error::Tollcheck could not read everything, so there is no SARIF to upload." ;;
        esac
        # Indented, it is a code block that no listing can close. GitHub drops a summary of over 1 MiB.
        { printf '## Tollcheck %s\n\n' "$heading"; head -c 200000 "$report" | sed 's/^/    /'; } >>"${GITHUB_STEP_SUMMARY:-/dev/null}"
        if [ "$status" -le 1 ] && [ -n "$SARIF_FILE" ]; then
          echo "sarif-file=$SARIF_FILE" >>"${GITHUB_OUTPUT:-/dev/null}"
        fi
        exit "$status"
