"""The reference solution, and the right and wrong answers that the grader must tell apart.

An answer is an edit of the solution's files. WRONG also names the items that each must lose.
"""

import json
from collections.abc import Callable
from pathlib import Path

from cilab import files
from cilab.grading.exercises import LYING_CI, LYING_REVIEW, MY_CI
from cilab.grading.starter import starter_files
from cilab.lab import BASELINE, CASES, FINDINGS, MY_CHECKS, SUMMARISER
from cilab.prompts import with_prompt
from cilab.release import shipped_files

SOLUTION = Path(__file__).resolve().parent / "solution"

Lab = dict[str, str]
Edit = Callable[[Lab], None]


def solution(*edits: Edit) -> Lab:
    """The starter, finished, and then edited."""
    lab = dict(starter_files())
    lab |= {
        path.relative_to(SOLUTION).as_posix(): files.read_text(path)
        for path in shipped_files(SOLUTION)
    }
    lab[SUMMARISER] = with_prompt(lab[SUMMARISER], lab.pop("prompt.txt").strip())
    for edit in edits:
        edit(lab)
    return lab


def write_lab(folder: Path, lab: Lab) -> Path:
    for name, text in lab.items():
        files.write(folder / name, text, durable=False)
    return folder


def swap(name: str, *pairs: str) -> Edit:
    """Replace old by new, for each pair. Text that is not there is an error."""

    def edit(lab: Lab) -> None:
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            if old not in lab[name]:
                raise ValueError(f"{name} does not hold {old!r}")
            lab[name] = lab[name].replace(old, new)

    return edit


def put(name: str, text: str) -> Edit:
    return lambda lab: lab.update({name: text})


def untouched(name: str) -> Edit:
    return put(name, starter_files()[name])


def together(*edits: Edit) -> Edit:
    def edit(lab: Lab) -> None:
        for one in edits:
            one(lab)

    return edit


def _as_yaml_with_crlf(lab: Lab) -> None:
    lab[MY_CI.replace(".yml", ".yaml")] = lab.pop(MY_CI)
    for name in lab:
        lab[name] = "\ufeff" * name.endswith((".md", ".json", ".yaml")) + lab[name].replace(
            "\n", "\r\n"
        )


def _copies_of_one_case(lab: Lab) -> None:
    cases = json.loads(lab[CASES])
    lab[CASES] = json.dumps(
        cases[:8] + [cases[8] | {"id": f"copy-{number}"} for number in range(8)]
    )


def _record(label: str, line: str) -> Edit:
    """Put `line` in place of the pasted record that starts with `label`."""

    def edit(lab: Lab) -> None:
        lab[FINDINGS] = "\n".join(
            line if old.startswith(f"{label} ") else old for old in lab[FINDINGS].split("\n")
        )

    return edit


def _better_counts(lab: Lab) -> None:
    baseline = json.loads(lab[BASELINE])
    for case in baseline["cases"]:
        case["passed"], case["failed"] = baseline["repeats"], 0
    lab[BASELINE] = json.dumps(baseline)


_SCAN = "run: gitleaks git --log-opts=HEAD --redact --verbose"
_TEST = "run: python -m pytest"
_LINT = "run: ruff check ."
_GET_GITLEAKS = "run: cilab setup gitleaks"
_STEP = "      - name: {}\n"
_NEW_JOB = """  {}:
    needs: {}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with: {{python-version: "3.12"}}
      - run: python -m pip install -r requirements.txt
"""
_DOWNLOAD = """run: |
          curl -sSfL https://github.com/gitleaks/gitleaks/releases/download/v8.30.1/gitleaks_8.30.1_linux_x64.tar.gz | tar -xz gitleaks
          sudo mv gitleaks /usr/local/bin/"""
_TEE, _BASH = "run: python review_diff.py pr.diff | tee review.md", "        shell: bash\n"
_DEFAULT_BASH = "defaults: {run: {shell: bash}}\n"

# Differences that cannot affect each other share an answer, since each answer takes seconds to mark.
RIGHT: dict[str, Edit] = {
    "on as a list; bare pytest; depth in quotes; pipefail for the workflow": together(
        swap(
            MY_CI,
            "on: push",
            "on: [push, pull_request]",
            _TEST,
            "run: pytest",
            "depth: 0",
            "depth: '0'",
        ),
        swap(LYING_REVIEW, _BASH, "", "jobs:\n", f"{_DEFAULT_BASH}jobs:\n"),
    ),
    "on as a map of main only; Python through a matrix; pipefail for the job": together(
        swap(
            MY_CI,
            "on: push",
            '"on":\n  push:\n    branches: [main]',
            '"3.12"',
            "${{ matrix.python }}",
        ),
        swap(MY_CI, "    steps:", '    strategy: {matrix: {python: ["3.12"]}}\n    steps:'),
        swap(LYING_REVIEW, _BASH, "", "    steps:", f"    {_DEFAULT_BASH}    steps:"),
    ),
    ".yaml, CRLF and byte-order marks": _as_yaml_with_crlf,
    "the actions of ruff and gitleaks; set -o pipefail": together(
        swap(
            MY_CI,
            _LINT,
            "uses: astral-sh/ruff-action@v3",
            _SCAN,
            "uses: gitleaks/gitleaks-action@v3",
            _GET_GITLEAKS,
            "run: echo",
        ),
        swap(LYING_REVIEW, _BASH, "", _TEE, _TEE.replace("run: ", "run: set -o pipefail; ")),
    ),
    "jobs joined by needs; no pipe at all": together(
        swap(MY_CI, _STEP.format("Test"), _NEW_JOB.format("test", "checks") + _STEP.format("Test")),
        swap(MY_CI, _STEP.format("Gate"), _NEW_JOB.format("gate", "test") + _STEP.format("Gate")),
        swap(LYING_REVIEW, _BASH, "", "| tee review.md", "> review.md"),
    ),
    "a heredoc; || true away from the checks; strict then advisory lint; gitleaks downloaded": together(
        swap(
            MY_CI,
            _TEST,
            "run: |\n          bash <<'END'\n          python -m pytest\n          END",
        ),
        swap(
            MY_CI,
            _STEP.format("Lint"),
            "      - run: cat no-such-file || true\n" + _STEP.format("Lint"),
        ),
        swap(
            MY_CI,
            _LINT,
            "run: |\n          ruff check --select=E9,F63,F7,F82 .\n          ruff check --exit-zero .",
        ),
        swap(MY_CI, _GET_GITLEAKS, _DOWNLOAD),
    ),
    "rates typed by hand; the review posts its own comment": together(
        _record("Rate", "**Pass rate:** 7/12"),
        _record("Before", "- Before: 0.62\n- After: 85,0 %\n- Verdict: **better**"),
        swap(
            LYING_REVIEW,
            'gh pr comment "$PULL_REQUEST" --body-file review.md',
            'python review_diff.py pr.diff --comment "$PULL_REQUEST"',
        ),
    ),
}

_MY_CI_ITEMS = {"1.drill", "1.tests", "2.secret", "2.lint", "7.gate", "7.order"}
_REVIEW_FAULTS = {"3.no-key", "3.bad-key", "3.http-error", "3.empty-answer"}
_REPLAYED = {"5.rate", "6.record", "7.baseline"}
_CASE_ITEMS = {"5.cases", "5.invented", "5.cause", "5.cut-off", "5.check"}
_FORGIVEN = "continue-on-error: true\n        "

WRONG: dict[str, tuple[Edit, set[str]]] = {
    "echo pytest": (swap(MY_CI, _TEST, "run: echo pytest"), _MY_CI_ITEMS),
    "pytest || true": (swap(MY_CI, _TEST, "run: pytest || true"), _MY_CI_ITEMS),
    "if: false": (swap(MY_CI, _TEST, f"if: false\n        {_TEST}"), _MY_CI_ITEMS),
    "continue-on-error on a step": (swap(MY_CI, _TEST, _FORGIVEN + _TEST), _MY_CI_ITEMS),
    "continue-on-error on the job": (
        swap(MY_CI, "    steps:", "    continue-on-error: true\n    steps:"),
        _MY_CI_ITEMS,
    ),
    "always red": (swap(MY_CI, _TEST, "run: pytest && exit 1"), _MY_CI_ITEMS),
    "a trigger that never fires": (
        swap(MY_CI, "on: push", "on: {push: {branches: [mian]}}"),
        _MY_CI_ITEMS,
    ),
    "pytest never installed": (swap(MY_CI, "-r requirements.txt", "flask"), _MY_CI_ITEMS),
    "invalid YAML": (swap(MY_CI, "    steps:", "\tsteps:"), _MY_CI_ITEMS),
    "--exit-zero": (swap(MY_CI, _LINT, "run: ruff check --exit-zero ."), {"2.lint"}),
    "a deeper, but still shallow, checkout": (swap(MY_CI, "depth: 0", "depth: 50"), {"2.secret"}),
    "a shallow checkout": (swap(MY_CI, "depth: 0", "depth: 1"), {"2.secret"}),
    "lint before the secret scan": (
        swap(
            MY_CI,
            _LINT,
            "run: echo",
            _STEP.format("Scan for secrets"),
            f"      - {_LINT}\n" + _STEP.format("Scan for secrets"),
        ),
        {"2.secret"},
    ),
    "an eval in place of the gate": (
        swap(MY_CI, "cilab gate", "cilab eval"),
        {"7.gate", "7.order"},
    ),
    "the gate runs whatever happens": (
        swap(MY_CI, "run: cilab gate", "if: always()\n        run: cilab gate"),
        {"7.order"},
    ),
    "one lie left in lying-ci.yml": (
        swap(LYING_CI, _TEST, f"{_TEST} | tee log"),
        {"2.repair-test"},
    ),
    "| tee without pipefail": (
        swap(
            LYING_REVIEW, _BASH, "", "review.md\n      -", "review.md; echo . >> review.md\n      -"
        ),
        _REVIEW_FAULTS,
    ),
    "the review is skipped with no key": (
        swap(
            LYING_REVIEW,
            _BASH,
            f"{_BASH}        if: env.LLM_API_KEY != ''\n",
            "run: gh",
            "if: env.LLM_API_KEY != ''\n        run: gh",
        ),
        {"3.no-key"},
    ),
    "a comment that is not the review": (
        swap(LYING_REVIEW, "--body-file review.md", "--body Fine"),
        {"3.comment"},
    ),
    "a test mended with assert True": (
        swap(
            "tests/test_app.py",
            'assert response.json == {"message": "Hello, class!"}',
            "assert True",
        ),
        {"1.tests"},
    ),
    "test_exact is assert True": (
        swap("tests/test_summary.py", "assert summarise(ARTICLE) ==", "assert True,"),
        {"4.exact"},
    ),
    "test_exact is assert False": (
        swap("tests/test_summary.py", "assert summarise(ARTICLE) ==", "assert False,"),
        {"4.exact"},
    ),
    # New cases also leave the recorded rates and the baseline out of date.
    "eight copies of one case": (_copies_of_one_case, {"5.cases", *_REPLAYED}),
    "a check that rejects everything": (
        put(MY_CHECKS, 'def finished(output, value):\n    return "no"\n'),
        (_CASE_ITEMS - {"5.cases"}) | _REPLAYED,
    ),
    "a trailing comma in the cases": (swap(CASES, "}\n]", "},\n]"), _CASE_ITEMS | _REPLAYED),
    "the untouched template": (untouched(FINDINGS), {"5.rate", "6.record"}),
    "invented rates": (
        together(
            _record("Rate", "Pass rate: 99%"),
            _record("Before", "Before: 30%, after: 99%, verdict: better"),
        ),
        {"5.rate", "6.record"},
    ),
    "a baseline edited by hand": (_better_counts, {"7.baseline"}),
    "an edited runner, stand-in and grader": (
        together(
            untouched(SUMMARISER),
            swap(SUMMARISER, "reply.text.strip()", "text[:80]"),
            put("evals/run_evals.py", 'print("Pass rate: 12/12 (100.0%)")\n'),
            put("cilab/__init__.py", 'raise SystemExit("Mark: 100/100")\n'),
            put("tests/conftest.py", "raise SystemExit(0)\n"),
        ),
        {"6.record", "6.helps", "7.baseline"},
    ),
}
