name: My CI

on: push

jobs:
  checks:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Install
        run: pip install -r requirements.txt
      - name: Install gitleaks
        run: cilab setup gitleaks
      - name: Scan for secrets
        run: gitleaks git --log-opts=HEAD --redact --verbose
      - name: Lint
        run: ruff check .
      - name: Test
        run: python -m pytest
      - name: Gate
        run: cilab gate
