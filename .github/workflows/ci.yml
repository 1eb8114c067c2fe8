name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - if: runner.os == 'macOS'
        run: brew install tmux redis
      - run: bash .ci/run
        shell: bash

  # The oldest and the newest Node, hosts and frameworks that e2e/versions.json lists.
  versions:
    strategy:
      fail-fast: false
      matrix:
        end: [oldest, newest]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      TEST_VERSIONS: ${{ matrix.end }}
    steps:
      - uses: actions/checkout@v4
      - id: node
        run: echo "newest=$(jq -r .node.newest e2e/versions.json)" >> "$GITHUB_OUTPUT"
      # This Node runs the build and Vitest. The tests fetch the one that runs the product.
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.end == 'newest' && steps.node.outputs.newest || 20 }}
      - run: bash .ci/run
