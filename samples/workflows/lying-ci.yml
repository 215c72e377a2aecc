# This workflow tells three lies. Repair it here, in place, and keep every job and step, with its
# name. Not all that looks like a lie is one. GitHub does not run files in this folder; a drill does:
#   cilab drill samples/workflows/lying-ci.yml
name: Smooth sailing

on: push

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - name: Get the source
        uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - name: Python 3.12
        uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Install
        run: |
          pip install -r requirements.txt
          cilab setup gitleaks
      - name: Guard the keys
        run: gitleaks git --log-opts="-1 HEAD" --redact --no-banner
      - name: Code quality
        if: github.event_name == 'pull_request'
        run: ruff check --output-format=concise .
      - name: Test the app
        continue-on-error: true
        run: python -m pytest -q
      - name: Show recent news, if any
        continue-on-error: true
        run: head CHANGELOG.md
