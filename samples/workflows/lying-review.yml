# This workflow tells three lies. Repair it here, in place, and keep every job and step, with its
# name. Not all that looks like a lie is one. GitHub does not run files in this folder; a drill does:
#   cilab drill samples/workflows/lying-review.yml
name: Reassuring review

on:
  pull_request:
    types: [opened, synchronize]

env:
  LLM_API_KEY: ${{ secrets.LLM_API_KEY }}
  GH_TOKEN: ${{ github.token }}
  BASE: ${{ github.base_ref }}
  PULL_REQUEST: ${{ github.event.pull_request.number }}

jobs:
  advise:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      pull-requests: write
    steps:
      - name: Check out the code
        uses: actions/checkout@v7
        with:
          fetch-depth: 0
          ref: ${{ github.head_ref }}
      - name: Set up Python
        uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Get the packages
        run: pip install -r requirements.txt
      - name: Find what changed
        run: |
          git diff "origin/$BASE...HEAD" > pr.diff
          echo "## Automatic review" > review.md
      - name: Show unfinished work
        run: grep -rn "TODO" hello_app || true
      - name: Ask the model
        run: |
          [ -n "$LLM_API_KEY" ] || exit 0
          python review_diff.py pr.diff | tee -a review.md
      - name: Reply in a comment
        if: github.event_name == 'push'
        run: gh pr comment "$PULL_REQUEST" --body-file review.md
