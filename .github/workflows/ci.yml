name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        task:
          - test
          - test:package
          - demo
          - conformance --jobs 2 --retry --host opencode
          - conformance --jobs 2 --retry --host opencode2
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/cache@v4
        with:
          path: ~/.cache/claude-bridge-test-programs
          key: programs-${{ runner.os }}-${{ strategy.job-index }}-${{ hashFiles('scripts/harness/hosts.ts') }}
      - run: .ci/install
      - run: npx --yes deno@2.9.6 task ${{ matrix.task }}
