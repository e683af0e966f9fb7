name: twintest
description: Annotates duplicate tests, and fails the pull requests that add them

inputs:
  path:
    description: The directory to analyze.
    default: .
  base:
    description: The commit whose duplicates are accepted. When it is empty, the whole project is gated.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  args:
    description: More flags for twintest, separated by white space.
    default: ''

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.* crates -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "hash=$hash" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/twintest
        key: twintest-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        rustup toolchain install 1.95 --profile minimal --no-self-update
        cargo +1.95 install --locked --path "$GITHUB_ACTION_PATH/crates/twintest" --root "$RUNNER_TEMP/twintest"
    - shell: bash
      env:
        TWINTEST: ${{ runner.temp }}/twintest/bin/twintest
        INPUT_PATH: ${{ inputs.path }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ARGS: ${{ inputs.args }}
      run: '"$GITHUB_ACTION_PATH/.github/action/check"'
