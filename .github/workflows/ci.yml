name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  list:
    runs-on: ubuntu-latest
    outputs:
      stages: ${{ steps.list.outputs.stages }}
    steps:
      - uses: actions/checkout@v5
      - id: list
        run: echo "stages=$(.ci/run --list | jq -Rnc '[inputs]')" >>"$GITHUB_OUTPUT"

  stage:
    name: ${{ matrix.stage }}
    needs: list
    strategy:
      fail-fast: false
      matrix:
        stage: ${{ fromJSON(needs.list.outputs.stages) }}
    runs-on: ubuntu-latest
    # .ci/run installs Debian's packages and starts a Slurm, both as root.
    container:
      image: golang:1.26-bookworm
      options: --hostname localhost # which slurm/test.sh needs, and may not set inside a container
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # make test-compat builds the latest release from the history
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run ${{ matrix.stage }}
