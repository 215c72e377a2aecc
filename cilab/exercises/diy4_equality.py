"""DIY 4: the student tests a summary by equality, and sees why that cannot work."""

import ast

from cilab.grading.children.student_tests import Round
from cilab.grading.items import Exercise, item, question
from cilab.grading.marks import FAILED, PASSED, Outcome
from cilab.grading.testing import SUMMARY_TESTS, run_tests
from cilab.grading.work import Work
from cilab.models.stand_in import can_write
from cilab.prompts import parse_python

EXERCISE = Exercise(
    number=4,
    title="Watch equality fail",
    minutes=10,
    hints=(
        "The test that is already in the file shows how to call the summariser.",
        "Copy the summary exactly as it was printed, with its full stop.",
    ),
)

SEEDS, MAX_STRINGS = 20, 40
MARK_IT = "Mark test_exact with xfail(strict=False), or it will turn your pipeline red."


@item(
    "4.exact",
    points=2,
    advice=f"In {SUMMARY_TESTS}, assert that summarise(ARTICLE) equals one summary that it gave you.",
)
def exact_test(work: Work) -> Outcome:
    """test_exact demands one summary that the summariser can give, and so mostly fails."""
    nodes = list(ast.walk(parse_python(work.submission.text(SUMMARY_TESTS), SUMMARY_TESTS)))
    tests = [one for one in nodes if isinstance(one, ast.FunctionDef) and one.name == "test_exact"]
    if not tests:
        return Outcome(FAILED, f"{SUMMARY_TESTS} has no test_exact.")

    strings = _strings_in([*ast.walk(tests[0]), *nodes])
    rounds = [Round(seed) for seed in range(SEEDS)]
    for text in strings:
        rounds += [Round(forced_summary=text), Round(forced_summary=f"{text} And more.")]
    tallies = run_tests(work, [SUMMARY_TESTS], ["-k", "test_exact", "--runxfail"], rounds)

    failures = sum(bool(tally.failed) for tally in tallies[:SEEDS])
    if failures <= SEEDS // 2:
        return Outcome(FAILED, f"test_exact failed for only {failures} of {SEEDS} seeds.")
    trials = zip(strings, tallies[SEEDS::2], tallies[SEEDS + 1 :: 2], strict=True)
    demanded = [text for text, exact, longer in trials if exact.passed and longer.failed]
    if not demanded:
        return Outcome(
            FAILED,
            "No string in the file makes test_exact pass when it is the whole summary, and only then.",
        )
    if not any(_is_possible(work, text) for text in demanded):
        return Outcome(
            FAILED, f'The summariser never says "{demanded[0]}", so the test cannot pass.'
        )
    if not any(isinstance(node, ast.Attribute) and node.attr == "xfail" for node in nodes):
        return Outcome(PASSED, advice=MARK_IT)
    return Outcome(PASSED)


ANSWER = question(
    "4.answer",
    points=2,
    text="Why does `test_exact` fail, even when the summary is good? What should a test check instead?",
)


def _strings_in(nodes: list[ast.AST]) -> list[str]:
    values = [node.value for node in nodes if isinstance(node, ast.Constant)]
    strings = [value for value in values if isinstance(value, str) and value.strip()]
    return [one.encode(errors="replace").decode() for one in dict.fromkeys(strings)][:MAX_STRINGS]


def _is_possible(work: Work, summary: str) -> bool:
    """Under either prompt, so that nothing done in DIY 6 can undo this."""
    prompts = {work.starter_prompt, work.prompt_or_starters()}
    articles = [work.text(name) for name in work.starter if name.startswith("samples/article_")]
    articles += [article.text for article in work.variant.articles]
    return any(can_write(summary, article, prompt) for article in articles for prompt in prompts)
