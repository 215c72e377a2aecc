# Runs the pipeline on a real model, which spends quota. Start it from the Actions tab.
# To run it on pull requests that touch the prompt or the cases too, set the repository
# variable LIVE_EVALS to true.
name: Live evals

on:
  workflow_dispatch:
  pull_request:
    paths: [summarise.py, evals/**]

permissions:
  contents: read

concurrency:
  group: live-evals-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # GitHub counts a skipped job as passed, so do not make this a required check unless it is on.
  live-evals:
    if: github.event_name == 'workflow_dispatch' || vars.LIVE_EVALS == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 20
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
        run: |
          pip install -r requirements.txt
          cilab setup gitleaks
      - name: Install Gemini's own library
        if: vars.LLM_PROVIDER == 'gemini'
        run: pip install -c constraints.txt google-generativeai
      # The free checks come first, so no call is spent on broken code.
      - name: Pipeline
        env:
          LLM_API_KEY: ${{ secrets.LLM_API_KEY }}
          LLM_BASE_URL: ${{ vars.LLM_BASE_URL }}
          LLM_MODEL: ${{ vars.LLM_MODEL }}
          LLM_PROVIDER: ${{ vars.LLM_PROVIDER }}
          LLM_RPM: ${{ vars.LLM_RPM }}
          LLM_TIMEOUT: ${{ vars.LLM_TIMEOUT }}
        run: cilab pipeline --live
