"""Short ways to write a workflow, and to get a drill's verdict on it."""

import textwrap

from benchmarks.drill_verdicts import verdict_on
from cilab.sandbox.running import child_pool

CHECKOUT = "uses: actions/checkout@v7"
DEEP = "{uses: actions/checkout@v7, with: {fetch-depth: 0}}"
PYTHON = '{uses: actions/setup-python@v7, with: {python-version: "3.12"}}'
INSTALL = "run: pip install -r requirements.txt"
READY = (DEEP, PYTHON, INSTALL)


def script(*lines):
    return "run: |\n" + textwrap.indent("\n".join(lines), "  ")


def job(name, *steps, options=""):
    if "runs-on" not in options:
        options = f"runs-on: ubuntu-24.04\n{options}"
    listed = "".join(f"  - {textwrap.indent(step, '    ').lstrip()}\n" for step in steps)
    return textwrap.indent(
        f"{name}:\n" + textwrap.indent(f"{options}\nsteps:\n{listed}", "  "), "  "
    )


def pipeline(*steps, options="", more=""):
    return f"on: push\njobs:\n{job('a', *steps, options=options)}{more}"


def review(*steps, more=""):
    options = (
        "permissions: {contents: read, pull-requests: write}\nenv:\n"
        "  LLM_API_KEY: ${{ secrets.LLM_API_KEY }}\n"
        "  GH_TOKEN: ${{ github.token }}\n"
        "  PR: ${{ github.event.pull_request.number }}\n"
    )
    diff = 'run: git diff "origin/$GITHUB_BASE_REF...HEAD" > pr.diff'
    return f"on: pull_request\njobs:\n{job('a', *READY, diff, *steps, options=options)}{more}"


def verdict(folder, workflow, files=None):
    """Returns the verdict, a colon, and the reason or the faults that were caught."""
    for name, text in {"workflow.yml": workflow, **(files or {})}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    with child_pool() as pool:
        return ": ".join(verdict_on(folder / "workflow.yml", pool))
