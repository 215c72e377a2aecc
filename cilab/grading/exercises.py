"""Each exercise, described once. The handout, the hints and the grader all follow this."""

import msgspec

MACHINE, RUNS, PERSON = "machine", "Actions runs", "person"
MY_CI = ".github/workflows/my-ci.yml"
LYING_CI = "samples/workflows/lying-ci.yml"
LYING_REVIEW = "samples/workflows/lying-review.yml"


class Item(msgspec.Struct, frozen=True):
    id: str
    points: int
    expected: str
    advice: str
    marked_by: str = MACHINE
    needs: str | None = None  # an item that must pass first


class Exercise(msgspec.Struct, frozen=True):
    number: int
    title: str
    items: tuple[Item, ...]
    hints: tuple[str, ...]

    @property
    def points(self) -> int:
        return sum(item.points for item in self.items)


def _drill(path: str) -> str:
    return f"Run: cilab drill {path}"


def _answer(number: int, points: int) -> Item:
    advice = f"Answer the questions under DIY {number} in findings.md."
    return Item(f"{number}.answer", points, "a written answer", advice, PERSON)


def _gap(name: str, points: int, bad_answer: str) -> Item:
    expected = f"a case catches {bad_answer}, and still accepts good rewordings"
    return Item(
        f"5.{name}", points, expected, "Run cilab audit, and add the check that it suggests."
    )


EXERCISES = (
    Exercise(
        1,
        "A pipeline from nothing",
        (
            Item(
                "1.drill",
                7,
                "my-ci.yml is green on a clean push, and red when a test fails",
                f"Write {MY_CI} as in docs/lab.md. Then run: cilab drill {MY_CI}",
            ),
            Item(
                "1.tests",
                2,
                "your tests pass, and fail when a page of the app is broken",
                "Run python -m pytest. Mend a test by putting its real assertion back.",
                needs="1.drill",
            ),
            Item(
                "1.runs",
                6,
                "a red run of my-ci.yml on GitHub, then a green one",
                "Break a test and push. When the run is red, mend the test and push.",
                RUNS,
            ),
        ),
        (
            "A workflow needs a trigger (`on:`), a job, a runner (`runs-on:`) and steps.",
            "A runner starts empty: check out the code, set up Python and install before you test.",
            "YAML is indented with spaces, never tabs, and each step starts with a dash.",
        ),
    ),
    Exercise(
        2,
        "Cheap checks first",
        (
            Item(
                "2.secret",
                3,
                "my-ci.yml scans the whole history for keys, before its other checks",
                _drill(MY_CI),
                needs="1.drill",
            ),
            Item(
                "2.lint",
                3,
                "my-ci.yml is red on a lint error, in a step of its own",
                _drill(MY_CI),
                needs="1.drill",
            ),
            Item(
                "2.repair-secret",
                3,
                "lying-ci.yml is red when a key is in the history",
                _drill(LYING_CI),
            ),
            Item("2.repair-lint", 3, "lying-ci.yml is red on a lint error", _drill(LYING_CI)),
            Item("2.repair-test", 3, "lying-ci.yml is red when a test fails", _drill(LYING_CI)),
            _answer(2, 5),
        ),
        (
            "A step fails only if its command exits with something other than 0.",
            "A checkout fetches one commit unless `fetch-depth` says otherwise; 0 means all of them.",
            "Ask of each check: does it see everything, does it report failure, and does the job care?",
        ),
    ),
    Exercise(
        3,
        "A review that cannot lie",
        (
            Item("3.no-key", 4, "lying-review.yml is red with no key", _drill(LYING_REVIEW)),
            Item("3.bad-key", 2, "lying-review.yml is red with a wrong key", _drill(LYING_REVIEW)),
            Item(
                "3.http-error", 2, "lying-review.yml is red on an HTTP error", _drill(LYING_REVIEW)
            ),
            Item(
                "3.empty-answer",
                2,
                "lying-review.yml is red on an empty answer",
                _drill(LYING_REVIEW),
            ),
            Item(
                "3.comment",
                4,
                "on a good answer, lying-review.yml is green, posts it and makes no commit",
                _drill(LYING_REVIEW),
            ),
            Item(
                "3.runs",
                6,
                "a red and a green run of review.yml on one pull request of yours",
                "Open a pull request before adding the key. Then add it, and re-run the job.",
                RUNS,
            ),
        ),
        (
            "A skipped step counts as a pass. Let the review run with no key, and fail.",
            "A pipe reports only its last command. `shell: bash` turns on `pipefail`, which reports any.",
            'This posts a file as a comment: `gh pr comment "$PULL_REQUEST" --body-file review.md`.',
        ),
    ),
    Exercise(
        4,
        "Watch equality fail",
        (
            Item(
                "4.exact",
                3,
                "test_exact fails for most seeds, and passes when the summary is its string",
                "In tests/test_summary.py, assert that summarise(ARTICLE) equals one fixed string.",
            ),
            _answer(4, 2),
        ),
        (
            "Copy the fixed string from one run of `python summarise.py samples/article_1.txt`.",
            "`xfail` needs `import pytest` at the top of the file.",
        ),
    ),
    Exercise(
        5,
        "Climb the ladder",
        (
            Item(
                "5.cases",
                4,
                "at least four new cases, each with an input of its own",
                "Add cases to evals/cases.json. Keep the eight that are there.",
            ),
            _gap("invented", 4, "an invented figure"),
            _gap("cause", 4, "a dropped cause"),
            _gap("cut-off", 3, "an answer that is cut off"),
            Item(
                "5.check",
                3,
                "a check of your own accepts its case's example, and rejects a bad answer",
                "Write a function in evals/my_checks.py, and use its name as a key in a case.",
            ),
            Item(
                "5.rate",
                2,
                "the pass rate in findings.md holds",
                "Run python evals/run_evals.py --repeats 20, and paste its last line under DIY 5.",
            ),
        ),
        (
            "Give each new case an `example`: the audit makes its bad answers from that.",
            "An example needs a cause after its figure, led in by words such as `because of` or `thanks to`.",
            "A finished summary ends in a full stop. That is a check that you can write in three lines.",
        ),
    ),
    Exercise(
        6,
        "Prove a change helped",
        (
            Item(
                "6.record",
                4,
                "the comparison in findings.md holds",
                "Change PROMPT, run cilab compare, and paste its last line under DIY 6.",
            ),
            Item(
                "6.helps",
                3,
                "your prompt also helps on articles that you did not tune on",
                "Read the table at the top of summarise.py, and aim at the commonest failures.",
            ),
            _answer(6, 3),
        ),
        (
            "`python evals/run_evals.py --repeats 50` shows which checks fail most.",
            "Each instruction cures one fault and may feed another, so combine them.",
        ),
    ),
    Exercise(
        7,
        "Make it a gate",
        (
            Item(
                "7.gate",
                3,
                "my-ci.yml is red on a worse prompt",
                f"Add a step that runs cilab gate. Then run: cilab drill {MY_CI}",
                needs="1.drill",
            ),
            Item(
                "7.order",
                3,
                "after a failing test, the evals never start",
                "Put the gate after the tests, or in a job that needs them.",
                needs="7.gate",
            ),
            Item(
                "7.baseline",
                4,
                "the baseline holds your better prompt, with counts that reproduce",
                "Run cilab gate --update, and commit evals/baseline.json.",
                needs="6.helps",
            ),
        ),
        (
            "An eval reports a rate and exits with 0. Only `cilab gate` can turn a rate red.",
            "After any change to the prompt, the cases or your check, run `cilab gate --update` again.",
        ),
    ),
)

ITEMS = {item.id: item for exercise in EXERCISES for item in exercise.items}
