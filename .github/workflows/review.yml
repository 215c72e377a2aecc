# Asks a model to review each pull request, and keeps its answer in one comment.
name: AI review

on: pull_request

permissions:
  contents: read

concurrency:
  group: review-${{ github.ref }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
      pull-requests: write # to comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.12"
          cache: pip
      - name: Install
        run: pip install -r requirements.txt
      - name: Install Gemini's own library
        if: vars.LLM_PROVIDER == 'gemini'
        run: pip install -c constraints.txt google-generativeai

      # Values reach the shell as variables. Pasted into the command, they could run as code.
      - name: Make the diff
        env:
          BASE: ${{ github.base_ref }}
        # Without --text, git leaves out the lines of any source that it takes for binary.
        run: git diff --text "origin/$BASE...HEAD" > pr.diff

      # With no key this step is red, and says why. Skipping it would show a green tick for a
      # review that never ran. Pull requests from forks and from Dependabot get no key.
      - name: Review
        env:
          LLM_API_KEY: ${{ secrets.LLM_API_KEY }}
          LLM_BASE_URL: ${{ vars.LLM_BASE_URL }}
          LLM_MODEL: ${{ vars.LLM_MODEL }}
          LLM_PROVIDER: ${{ vars.LLM_PROVIDER }}
          LLM_RPM: ${{ vars.LLM_RPM }}
          LLM_TIMEOUT: ${{ vars.LLM_TIMEOUT }}
          GITHUB_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.number }}
        run: python review_diff.py pr.diff --comment "$PULL_REQUEST"
