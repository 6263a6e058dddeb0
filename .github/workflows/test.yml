name: test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        python: ["3.14", "3.15"]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: .ci/run
        env:
          UV_PYTHON: ${{ matrix.python }}
          # The runner has no GPU, and torch's CPU build is gigabytes smaller.
          UV_TORCH_BACKEND: cpu
