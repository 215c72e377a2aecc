"""DIY 7: the student turns a rate into a red or green tick, in the pipeline and in their runner."""

from cilab import lab
from cilab.drills import EVALS
from cilab.exercises import drilling, runner_trials
from cilab.experiments.baseline import Baseline, parse_baseline
from cilab.experiments.cases import Case
from cilab.experiments.overlap import overlap
from cilab.grading import replay
from cilab.grading.items import Exercise, item
from cilab.grading.marks import FAILED, PASSED, Outcome
from cilab.grading.work import Work

EXERCISE = Exercise(
    number=7,
    title="Make it a gate",
    minutes=20,
    hints=(
        "An eval reports a rate and exits with 0. A gate is what turns a rate into an exit code.",
        "After any change to the prompt, the cases or your check, the baseline must be moved again.",
    ),
)


@item("7.gate", points=2, needs="1.drill", advice=drilling.advice(f"{lab.MY_CI} --fault prompt"))
def red_on_a_worse_prompt(work: Work) -> Outcome:
    """my-ci.yml is red on a worse prompt."""
    drilling.caught_in_own_step(work, "prompt")
    return Outcome(PASSED)


@item("7.order", points=1, needs="7.gate", advice="Free and quick checks go before costly ones.")
def evals_wait_for_the_tests(work: Work) -> Outcome:
    """after a failing test, the evals never start."""
    if drilling.caught(work, lab.MY_CI, "test").ran(EVALS):
        return Outcome(FAILED, "With a failing test, the evals still ran.")
    return Outcome(PASSED)


@item("7.floor", points=2, needs="5.runner", advice=f"Give {lab.MY_RUNNER} a floor, as DIY 7 asks.")
def runner_has_a_floor(work: Work) -> Outcome:
    """my_runner.py exits with 1 under its floor, and with 0 at or above it."""
    for script, situation, should_fail in (
        ("under the floor", "With a rate of 0.625 and a floor of 0.75", True),
        ("on the floor", "With a rate of 0.75 and a floor of 0.75", False),
        ("over the floor", "With a rate of 0.875 and a floor of 0.75", False),
        ("program at 25%", "Run as a program with its own FLOOR, at a rate of 0.25", True),
        ("program at 95%", "Run as a program with its own FLOOR, at a rate of 0.95", False),
    ):
        if runner_trials.played(work, script, situation).value != should_fail:
            return Outcome(FAILED, f"{situation}, your runner did not give {int(should_fail)}.")
    return Outcome(PASSED)


@item("7.baseline", points=5, needs="6.helps", advice="Move the baseline, as DIY 7 asks.")
def baseline_reproduces(work: Work) -> Outcome:
    """the baseline holds your prompt and your seed, with counts that reproduce."""
    baseline = parse_baseline(work.submission.text(lab.BASELINE), lab.BASELINE)
    if problem := _problem_with(work, baseline):
        advice = f"Run cilab gate --update --seed {work.variant.seed}, and commit {lab.BASELINE}."
        return Outcome(FAILED, problem, advice)
    return Outcome(PASSED)


def _problem_with(work: Work, baseline: Baseline) -> str:
    if baseline.prompt != work.prompt():
        return "The baseline holds another prompt than today's PROMPT."
    if baseline.seed != work.variant.seed:
        return f"The baseline was made with the seed {baseline.seed}, which is not yours."
    # A rewritten check shows in the counts, so its digest is not needed here.
    shared = overlap(baseline, replay.cases(work), {})
    if shared.lost:
        return f"The baseline no longer fits your cases ({shared.lost[0]})."
    cases = [Case(match.case.id, match.case.input, match.old.checks) for match in shared.held]
    counts = replay.counts(cases, baseline.prompt, baseline.seed, baseline.repeats, work)
    for recorded, again in zip(baseline.cases, counts, strict=True):
        if recorded.passed != again.passed:
            return (
                f"The baseline says that {recorded.id} passed {recorded.passed} times, "
                f"and the same seed gives {again.passed}."
            )
    return ""
