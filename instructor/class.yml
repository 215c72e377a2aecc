# Marks a class on GitHub Actions. Copy it to .github/workflows/ in a PRIVATE copy of this repo,
# commit roster.csv, and add a read-only token as the secret CLASS_TOKEN. See docs/class.md.
name: Mark the class

on:
  workflow_dispatch:
    inputs:
      deadline:
        description: Such as 2027-03-01T17:00Z; empty keeps the course's deadline
        required: false
      regrade:
        description: Let marks change although the work has not
        type: boolean
        default: false

permissions:
  contents: read

concurrency:
  group: class

jobs:
  # The only job with the token. It runs no student code.
  collect:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - name: Refuse to put marks in a public repo
        if: ${{ !github.event.repository.private }}
        run: exit 1
      - &checkout
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - &python
        uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt
      - run: cilab class roster.csv --out class --deadline "$DEADLINE" --collect-only
        env:
          DEADLINE: ${{ inputs.deadline }}
          GH_TOKEN: ${{ secrets.CLASS_TOKEN }}
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: collected
          path: class
          if-no-files-found: error

  grade:
    needs: collect
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - *checkout
      - *python
      - &install
        run: |
          pip install -r requirements.txt
          cilab setup
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - &collected
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: collected
          path: class
      # A shard hands on only the marks that it wrote. Its old copy of another's would undo that one.
      - run: |
          mkdir -p class/graded
          find class/graded -type f -exec touch -t 200001010000 {} +
          cilab class roster.csv --out class --shard "$SHARD/4" ${REGRADE:+--regrade}
          find class/graded -type f ! -newermt 2000-01-02 -delete
        env:
          SHARD: ${{ matrix.shard }}
          REGRADE: ${{ inputs.regrade && 'yes' || '' }}
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: graded-${{ matrix.shard }}
          path: class/graded
          if-no-files-found: ignore

  merge:
    needs: [collect, grade]
    # It marks whatever a failed shard left.
    if: ${{ !cancelled() && needs.collect.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - *checkout
      - *python
      - *install
      - *collected
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: graded-*
          merge-multiple: true
          path: class/graded
      - run: cilab class roster.csv --out class --offline
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: ${{ !cancelled() }}
        with:
          name: class
          path: class
          if-no-files-found: error
