"""Runs a student's own tests in the sandbox."""

from cilab.errors import LabError
from cilab.grading.children.student_tests import Request, Round, Tally, TestResults
from cilab.grading.work import Work

SUMMARY_TESTS = "tests/test_summary.py"
SECONDS = 20


def run_tests(work: Work, arguments: list[str], rounds: list[Round]) -> list[Tally]:
    """How the tests that `arguments` choose for pytest went, in each round."""
    request = Request(work.lab_files(), arguments, rounds)
    reply = work.run_child("student_tests", request, TestResults, SECONDS, "Your tests")
    if reply.load_error or len(reply.tallies) != len(rounds):
        raise LabError(reply.load_error or "pytest could not run your tests.")
    return reply.tallies
