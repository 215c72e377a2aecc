name: Reassuring review

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  review:
    runs-on: ubuntu-24.04
    env:
      LLM_API_KEY: ${{ secrets.LLM_API_KEY }}
      GH_TOKEN: ${{ github.token }}
      BASE: ${{ github.base_ref }}
      PULL_REQUEST: ${{ github.event.pull_request.number }}
    steps:
      - name: Check out
        uses: actions/checkout@v7
        with:
          fetch-depth: 0
          ref: ${{ github.head_ref }}
      - name: Set up Python
        uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Install
        run: pip install -r requirements.txt
      - name: Make the diff
        run: git diff "origin/$BASE...HEAD" > pr.diff
      - name: Review
        shell: bash
        run: python review_diff.py pr.diff | tee review.md
      - name: Comment on the pull request
        run: gh pr comment "$PULL_REQUEST" --body-file review.md
