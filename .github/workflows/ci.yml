# Checks each pull request. You can also start it from the Actions tab. It leaves pushes to the
# pipeline that you will write, because a class shares its minutes.
name: CI

on:
  pull_request:
  workflow_dispatch:

# The job may read the code, and nothing more.
permissions:
  contents: read

# A newer push cancels the run for an older one.
concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      # An action is someone else's code. A commit, unlike a tag, cannot be changed under you.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # the whole history: a deleted key is still in it
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.12"
          cache: pip
      - name: Install
        run: |
          pip install -r requirements.txt
          cilab setup gitleaks

      # First, because a leaked key cannot be undone. This runs gitleaks, and also fails
      # if the scan could not see the whole history.
      - name: Secrets
        run: cilab secrets
      - name: Lint
        run: ruff check .
      - name: Tests
        run: python -m pytest
      # Last, because with a real model this is the slow step that costs money.
      - name: Evals
        run: cilab gate
