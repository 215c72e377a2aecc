"""Runs a student's own tests in the sandbox."""

from functools import partial

from cilab.errors import LabError
from cilab.grading.children.student_tests import Request, Round, Tally, TestResults
from cilab.grading.work import Work
from cilab.sandbox.remembering import remembered

SUMMARY_TESTS = "tests/test_summary.py"
SECONDS = 20


def run_tests(work: Work, paths: list[str], options: list[str], rounds: list[Round]) -> list[Tally]:
    """How the tests in these files went, in each round. `options` are pytest's."""
    request = Request(_files_for(work, paths), [*paths, *options], rounds)

    def is_whole(reply: TestResults) -> bool:
        return not reply.load_error and len(reply.tallies) == len(rounds)

    run = partial(work.run_child, "student_tests", request, TestResults, SECONDS, "Your tests")
    reply = remembered(work.cache, request, TestResults, run, is_whole)
    if not is_whole(reply):
        raise LabError(reply.load_error or "pytest could not run your tests.")
    return reply.tallies


def _files_for(work: Work, paths: list[str]) -> dict[str, bytes]:
    """Most students leave the app and its tests as they were given, so one run serves them all."""
    given = {name: text.encode() for name, text in work.starter.items()}
    own = work.lab_files()
    under_test = [*paths, *(name for name in own if name.startswith("hello_app/"))]
    if all(own[name] == given.get(name) for name in under_test):
        return {name: content for name, content in given.items() if not name.startswith("docs/")}
    return own
