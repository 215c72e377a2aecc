# This workflow stays green when no review has happened. It tells three lies. Repair it here, in
# place, and keep its job and step names. GitHub does not run files in this folder; a drill does:
#   cilab drill samples/workflows/lying-review.yml
name: Reassuring review

on: pull_request

permissions:
  contents: write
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
        if: env.LLM_API_KEY != ''
        run: python review_diff.py pr.diff | tee review.md
      - name: Comment on the pull request
        run: |
          test -s review.md || echo "No findings." > review.md
          git add --force review.md
          git -c user.name=review -c user.email=review@example.com commit -m "Add the review"
          git push
