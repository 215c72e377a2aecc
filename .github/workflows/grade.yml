# Start this from the Actions tab, to see your progress on the run's summary page. Green means
# that the grader ran: the mark is in the summary. Your instructor's own run is the official one.
name: Progress

on: workflow_dispatch

permissions:
  contents: read

concurrency:
  group: grade-${{ github.ref }}
  cancel-in-progress: true

jobs:
  progress:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
      actions: read # to see your red and green runs
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.12"
          cache: pip
      - name: Install
        run: |
          pip install -r requirements.txt
          cilab setup
      - name: Grade
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: cilab grade
