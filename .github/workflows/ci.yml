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
      # slurm/test.sh needs this host name, and Hadoop's own tests need a network namespace.
      options: --hostname localhost --privileged
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # make test-compat builds the latest release from the history
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - if: matrix.stage == 'old-java'
        uses: mamba-org/setup-micromamba@v2
      - run: .ci/run ${{ matrix.stage }}
