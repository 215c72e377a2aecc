"""The right and wrong answers that the grader must tell apart.

An answer is an edit of the solution's files. WRONG also names the items that each must lose.
"""

import json
import re
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from cilab import files
from cilab.course.starter import starter_files
from cilab.course.variants import Variant, recorded_variant, variant_of
from cilab.exercises import load_rubric
from cilab.exercises.handout import handed_out
from cilab.grading.testing import SUMMARY_TESTS
from cilab.lab import (
    BASELINE,
    CASES,
    FINDINGS,
    LYING_CI,
    LYING_REVIEW,
    MY_CHECKS,
    MY_CI,
    MY_RUNNER,
    SUMMARISER,
    VARIANT,
    Place,
)
from instructor.solve import PROMPT, solve

STUDENT = "course/student"

Lab = dict[str, str]
Edit = Callable[[Lab], None]


def started(name: str = STUDENT) -> Lab:
    """A copy just after cilab start."""
    rubric = load_rubric()
    return handed_out(rubric) | variant_of(rubric.course.edition, name).files()


def solution(*edits: Edit, name: str = STUDENT, prompt: str = PROMPT) -> Lab:
    """That student's variant, finished, and then edited."""
    lab = dict(_solved(name, prompt))
    for edit in edits:
        edit(lab)
    return lab


@cache
def _solved(name: str, prompt: str) -> Lab:
    with tempfile.TemporaryDirectory(prefix="cilab-") as scratch:
        folder = write_lab(Path(scratch), given := started(name))
        solve(Place(folder, folder), prompt)
        return {path: files.read_text(folder / path) for path in (*given, MY_CI)}


def write_lab(folder: Path, lab: Lab) -> Path:
    files.write_all(folder, lab)
    return folder


def variant_in(lab: Lab) -> Variant:
    return recorded_variant(lab[VARIANT])


def swap(name: str, *pairs: str) -> Edit:
    """Replace old by new, for each pair. Text that is not there is an error."""

    def edit(lab: Lab) -> None:
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            if old not in lab[name]:
                raise ValueError(f"{name} does not hold {old!r}")
            lab[name] = lab[name].replace(old, new)

    return edit


def rewrite(name: str, pattern: str, new: str) -> Edit:
    """Replace the first match, for text that differs between variants."""

    def edit(lab: Lab) -> None:
        lab[name], count = re.subn(pattern, new, lab[name], count=1, flags=re.MULTILINE)
        if not count:
            raise ValueError(f"{name} does not hold {pattern!r}")

    return edit


def put(name: str, text: str) -> Edit:
    return lambda lab: lab.update({name: text})


def untouched(name: str) -> Edit:
    return lambda lab: lab.update({name: started(variant_in(lab).name)[name]})


def together(*edits: Edit) -> Edit:
    def edit(lab: Lab) -> None:
        for one in edits:
            one(lab)

    return edit


def lie_left(part: str) -> Edit:
    """Repair all but the lie about this part."""

    def edit(lab: Lab) -> None:
        variant = variant_in(lab)
        for path, lying in ((LYING_CI, variant.lying_ci), (LYING_REVIEW, variant.lying_review)):
            lab[path] = lying.text(repaired=[lie for lie in lying.lies if lie.hides != part])

    return edit


def own_cases(change: Callable[[list[dict[str, Any]]], list[dict[str, Any]]]) -> Edit:
    """Put other cases in place of the four for the student's own articles."""

    def edit(lab: Lab) -> None:
        cases = json.loads(lab[CASES])
        lab[CASES] = json.dumps(cases[:-4] + change(cases[-4:]))

    return edit


def _with_only(**checks: object) -> Edit:
    return own_cases(
        lambda cases: [
            {"id": one["id"], "input_file": one["input_file"], **checks} for one in cases
        ]
    )


def _as_windows_saves_it(lab: Lab) -> None:
    lab[MY_CI.replace(".yml", ".yaml")] = lab.pop(MY_CI)
    for name in lab:
        lab[name] = lab[name].replace("\n", "\r\n")
        if name.endswith((".md", ".json", ".yaml")):
            lab[name] = f"\ufeff{lab[name]}"


def _better_counts(lab: Lab) -> None:
    baseline = json.loads(lab[BASELINE])
    for case in baseline["cases"]:
        case["passed"], case["failed"] = baseline["repeats"], 0
    lab[BASELINE] = json.dumps(baseline)


_SCAN = "run: gitleaks git --log-opts=HEAD --redact --verbose"
_TEST = "run: python -m pytest"
_LINT = "run: ruff check ."
_GET_GITLEAKS = "run: cilab setup gitleaks"
_LICENSED_ACTION = """uses: gitleaks/gitleaks-action@v3
        env:
          GITLEAKS_LICENSE: ${{ secrets.GITLEAKS_LICENSE }}"""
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
_REVIEW = "python review_diff.py pr.diff >> review.md"
_PIPED_REVIEW = "python review_diff.py pr.diff | tee review.md"
_COMMENT = 'gh pr comment "$PULL_REQUEST" --body-file review.md'
_DEFAULT_BASH = "defaults: {run: {shell: bash}}\n"
_PASTED_LINE = r"^Before .*\]$"

# Differences that cannot affect each other share an answer, since each answer takes seconds to mark.
RIGHT: dict[str, Edit] = {
    "on as a list; bare pytest; depth in quotes; pipefail for the workflow": together(
        swap(MY_CI, "on: push", "on: [push, pull_request]", _TEST, "run: pytest"),
        swap(MY_CI, "depth: 0", "depth: '0'"),
        swap(LYING_REVIEW, _REVIEW, _PIPED_REVIEW, "jobs:\n", f"{_DEFAULT_BASH}jobs:\n"),
    ),
    "on as a map of main only; Python through a matrix; pipefail for the job": together(
        swap(MY_CI, "on: push", '"on":\n  push:\n    branches: [main]'),
        swap(MY_CI, '"3.12"', "${{ matrix.python }}"),
        swap(MY_CI, "    steps:", '    strategy: {matrix: {python: ["3.12"]}}\n    steps:'),
        swap(LYING_REVIEW, _REVIEW, _PIPED_REVIEW, "    steps:", f"    {_DEFAULT_BASH}    steps:"),
    ),
    "older comparisons pasted below the last": rewrite(
        FINDINGS, r"^(Before .*cases )\w+(.*)$", r"\g<0>" + r"\n\g<1>00000000\2" * 4
    ),
    ".yaml, CRLF and byte-order marks": _as_windows_saves_it,
    "the actions of ruff and gitleaks; set -o pipefail": together(
        swap(MY_CI, _LINT, "uses: astral-sh/ruff-action@v3"),
        swap(MY_CI, _SCAN, _LICENSED_ACTION, _GET_GITLEAKS, "run: echo"),
        swap(LYING_REVIEW, _REVIEW, f"set -o pipefail; {_PIPED_REVIEW}"),
    ),
    "jobs joined by needs; a check that is a lambda; a pasted line wrapped and in backticks": together(
        swap(MY_CI, _STEP.format("Test"), _NEW_JOB.format("test", "checks") + _STEP.format("Test")),
        swap(MY_CI, _STEP.format("Gate"), _NEW_JOB.format("gate", "test") + _STEP.format("Gate")),
        rewrite(
            MY_CHECKS,
            r"^def finished(?s:(.*))",
            r"def _is_cut\1\nfinished = lambda *given: _is_cut(*given)\n",
        ),
        rewrite(FINDINGS, r"^(Before .*) (\[.*\])$", r"`\1\n\2`"),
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
    "cilab secrets; their own runner in the pipeline; the review posts its own comment": together(
        swap(MY_CI, _SCAN, "run: cilab secrets"),
        swap(
            MY_CI,
            _STEP.format("Gate"),
            "      - run: python evals/my_runner.py\n" + _STEP.format("Gate"),
        ),
        swap(LYING_REVIEW, _COMMENT, 'python review_diff.py pr.diff --comment "$PULL_REQUEST"'),
    ),
}

_MY_CI_ITEMS = {"1.drill", "1.tests", "2.secret", "2.lint", "7.gate", "7.order"}
_CI_REPAIRS = {"2.repair-secret", "2.repair-lint", "2.repair-test"}
_FAILED_CALLS = {"3.bad-key", "3.http-error", "3.empty-answer"}
_RUNNER = {"5.runner", "5.properties", "5.figure", "5.crash", "5.no-cases", "7.floor"}
_CASE_ITEMS = {"5.case-a", "5.case-b", "5.case-c", "5.case-d"}
_REPLAYED = {"6.record", "7.baseline"}  # other cases leave these out of date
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
    "a misspelt action": (swap(MY_CI, "actions/checkout", "action/checkout"), _MY_CI_ITEMS),
    "a copy of ci.yml": (
        put(
            MY_CI,
            starter_files()[".github/workflows/ci.yml"]
            .replace("pull_request:", "push:")
            .replace("pytest", "pytest -q"),
        ),
        _MY_CI_ITEMS,
    ),
    "--exit-zero": (swap(MY_CI, _LINT, "run: ruff check --exit-zero ."), {"2.lint"}),
    "a deeper, but still shallow, checkout": (swap(MY_CI, "depth: 0", "depth: 50"), {"2.secret"}),
    "only the app is linted": (swap(MY_CI, _LINT, "run: ruff check hello_app tests"), {"2.lint"}),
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
    "the lie about the tests is left": (lie_left("test"), {"2.repair-test"}),
    "the lie about the key is left": (lie_left("key"), {"3.no-key"}),
    "the lie about a failed call is left": (lie_left("failure"), _FAILED_CALLS),
    "honest steps added after the lying ones": (
        together(
            untouched(LYING_CI),
            untouched(LYING_REVIEW),
            rewrite(LYING_CI, r"\Z", f"      - {_LINT}\n      - {_TEST}\n"),
            rewrite(LYING_REVIEW, r"\Z", "      - run: python review_diff.py pr.diff\n"),
        ),
        _CI_REPAIRS | _FAILED_CALLS | {"3.no-key", "3.comment"},
    ),
    "a repair that renames the steps": (swap(LYING_CI, "- name: ", "- name: My "), _CI_REPAIRS),
    "| tee is left, and only the empty comment fails": (
        swap(LYING_REVIEW, _REVIEW, _PIPED_REVIEW),
        _FAILED_CALLS,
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
        swap(SUMMARY_TESTS, "assert summarise(ARTICLE) ==", "assert True,"),
        {"4.exact"},
    ),
    "test_exact is assert False": (
        swap(SUMMARY_TESTS, "assert summarise(ARTICLE) ==", "assert False,"),
        {"4.exact"},
    ),
    "test_exact against banana": (rewrite(SUMMARY_TESTS, r'== ".*"$', '== "banana"'), {"4.exact"}),
    "a runner that uses cilab": (swap(MY_RUNNER, "import re\n", "import re, cilab\n"), _RUNNER),
    "a runner that finds 12% in 112%": (swap(MY_RUNNER, r"(?<!\d)", ""), {"5.figure"}),
    "a runner with no check for an echo": (
        swap(MY_RUNNER, "if prompt in output", "if False"),
        {"5.properties", "5.figure"},
    ),
    "a runner that counts a crash as a pass": (
        swap(MY_RUNNER, '[f"crashed: {error}"]', "[]"),
        {"5.crash"},
    ),
    "a runner that stops at a crash": (
        swap(MY_RUNNER, "except Exception", "except KeyError"),
        {"5.crash"},
    ),
    "a runner that passes with no cases": (
        swap(MY_RUNNER, "return 1\n", "return 0\n"),
        {"5.no-cases"},
    ),
    "a runner whose floor is still 0": (
        rewrite(MY_RUNNER, r"^FLOOR = .*", "FLOOR = 0.0"),
        {"7.floor"},
    ),
    "cases with the inputs a, b, c": (
        own_cases(
            lambda _: [{"id": letter, "input": letter, "max_words": 999} for letter in "abcd"]
        ),
        _CASE_ITEMS | _REPLAYED,
    ),
    "one case cloned with other numbers": (
        own_cases(
            lambda _: [
                {"id": f"{n}", "input": f"Sales rose {n}%.", "figure": f"{n}%", "direction": "up"}
                for n in range(2, 6)
            ]
        ),
        _CASE_ITEMS | _REPLAYED,
    ),
    "cases that are too weak": (_with_only(max_words=999), _CASE_ITEMS | _REPLAYED),
    "every check on every article": (
        _with_only(no_invented_figures=True, finished=True, mentions="because"),
        _CASE_ITEMS | _REPLAYED,
    ),
    "a trailing comma in the cases": (swap(CASES, "}\n]", "},\n]"), _CASE_ITEMS | _REPLAYED),
    "the untouched findings": (untouched(FINDINGS), {"6.record"}),
    "typed rates": (
        rewrite(FINDINGS, _PASTED_LINE, "Pass rate: 100%\nBefore 60%, after 85%, verdict better"),
        {"6.record"},
    ),
    "invented rates": (rewrite(FINDINGS, r"after [\d.]+%", "after 99.0%"), {"6.record"}),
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
