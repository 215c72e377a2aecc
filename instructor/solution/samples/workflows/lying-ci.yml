name: Reassuring CI

on: push

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    steps:
      - name: Check out
        uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - name: Set up Python
        uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Install
        run: |
          pip install -r requirements.txt
          cilab setup gitleaks
      - name: Scan for secrets
        run: gitleaks git --log-opts=HEAD --redact --verbose
      - name: Lint
        run: ruff check --output-format=concise .
      - name: Test
        run: python -m pytest
