"""The items that the student's own tests decide: DIY 1 and 4."""

import ast
from collections.abc import Callable

from cilab.errors import LabError
from cilab.grading.bench import Bench
from cilab.grading.children.student_tests import Reply, Request, Round, Tally
from cilab.grading.marks import FAILED, PASSED, Outcome
from cilab.prompts import parse_python
from cilab.sandbox import running as sandbox

SUMMARY_TESTS = "tests/test_summary.py"
ROUTES = ("/", "/api/hello", "/summaries")
SECONDS, SEEDS, MAX_STRINGS = 20, 20, 40


def _run(bench: Bench, arguments: list[str], rounds: list[Round]) -> list[Tally]:
    request = Request(bench.lab_files(), arguments, rounds)
    try:
        reply = bench.pool.submit(
            sandbox.run_child, "cilab.grading.children.student_tests", request, Reply, SECONDS
        ).result()
    except LabError as error:
        raise LabError(f"Your tests did not finish: {error}.") from None
    if reply.load_error or len(reply.tallies) != len(rounds):
        raise LabError(reply.load_error or "pytest could not run your tests.")
    return reply.tallies


def tests_notice_a_broken_app(bench: Bench) -> Outcome:
    # DIY 4's test fails on purpose, so it has no say here.
    paths = [
        name for name in bench.work.files if name.startswith("tests/") and name != SUMMARY_TESTS
    ]
    if not paths:
        return Outcome(FAILED, "tests/test_app.py is missing.")
    healthy, *broken = _run(
        bench,
        [*paths, "-k", "not test_exact"],
        [Round(), *(Round(broken_route=route) for route in ROUTES)],
    )
    if healthy.failed:
        return Outcome(FAILED, f"{healthy.first_failure} fails.")
    for route, tally in zip(ROUTES, broken, strict=True):
        if not tally.failed:
            return Outcome(FAILED, f"With the page {route} broken, none of your tests failed.")
    return Outcome(PASSED)


def exact_test(bench: Bench) -> Outcome:
    nodes = list(ast.walk(parse_python(bench.work.text(SUMMARY_TESTS), SUMMARY_TESTS)))
    tests = [
        node for node in nodes if isinstance(node, ast.FunctionDef) and node.name == "test_exact"
    ]
    if not tests:
        return Outcome(FAILED, f"{SUMMARY_TESTS} has no test_exact.")
    constants = [
        node.value for node in (*ast.walk(tests[0]), *nodes) if isinstance(node, ast.Constant)
    ]
    strings = [
        value.encode(errors="replace").decode()
        for value in dict.fromkeys(constants)
        if isinstance(value, str) and value.strip()
    ][:MAX_STRINGS]
    rounds = [Round(seed) for seed in range(SEEDS)]
    rounds += [Round(forced_summary=text + more) for text in strings for more in ("", " And more.")]
    tallies = _run(bench, [SUMMARY_TESTS, "-k", "test_exact", "--runxfail"], rounds)

    failures = sum(bool(tally.failed) for tally in tallies[:SEEDS])
    if failures <= SEEDS // 2:
        return Outcome(FAILED, f"test_exact failed for only {failures} of {SEEDS} seeds.")
    exact, longer = tallies[SEEDS::2], tallies[SEEDS + 1 :: 2]
    if not any(same.passed and other.failed for same, other in zip(exact, longer, strict=True)):
        return Outcome(
            FAILED,
            "No string in the file makes test_exact pass when it is the whole summary, and only then.",
        )
    unmarked = not any(isinstance(node, ast.Attribute) and node.attr == "xfail" for node in nodes)
    return Outcome(
        PASSED,
        advice="Mark test_exact with xfail(strict=False), or it will turn your pipeline red."
        * unmarked,
    )


CHECKS_BY_ITEM: dict[str, Callable[[Bench], Outcome]] = {
    "1.tests": tests_notice_a_broken_app,
    "4.exact": exact_test,
}
