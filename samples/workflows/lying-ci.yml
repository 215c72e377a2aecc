# This workflow stays green whatever you push. It tells three lies. Repair it here, in place,
# and keep its job and step names. GitHub does not run files in this folder; a drill does:
#   cilab drill samples/workflows/lying-ci.yml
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
          fetch-depth: 1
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
        run: ruff check --output-format=concise --exit-zero .
      - name: Test
        continue-on-error: true
        run: python -m pytest
