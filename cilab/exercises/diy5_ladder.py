"""DIY 5: the student writes an eval runner, and chooses the checks for four articles."""

from cilab import lab
from cilab.course.articles import ANSWERS_PAGE, Article
from cilab.exercises import runner_trials
from cilab.grading import replay
from cilab.grading.items import Exercise, item
from cilab.grading.marks import FAILED, PASSED, Outcome
from cilab.grading.work import Work

EXERCISE = Exercise(
    number=5,
    title="Climb the ladder",
    minutes=90,
    hints=(
        "Write `problems` first, and try it by hand on a few outputs, good and bad.",
        "A regular expression can look at what stands just before and after a match. Some "
        "characters in a figure mean something to it: see `re.escape`.",
        "For each article, finish this sentence before you pick a key: every bad answer, and no "
        "good one, ...",
        "One article's bad answers go wrong in more than one form. Look at how each one ends.",
    ),
)

READ_THE_REQUIREMENTS = f"Hold {lab.MY_RUNNER} to each requirement in DIY 5."
READ_THE_ANSWERS = f"Read that article's answers in {ANSWERS_PAGE}. How do the bad ones differ?"


@item("5.runner", points=2, advice=READ_THE_REQUIREMENTS)
def runner_counts(work: Work) -> Outcome:
    """my_runner.py loads cases, calls a function on each, and prints the true pass rate."""
    situation = "With 7 cases of which 4 pass, and 3 repeats"
    runner_trials.require_count(work, "4 good of 7, 3 times", situation, "12/21")
    runner_trials.require_count(work, "2 good of 2", "With 2 cases that pass", "2/2")
    return Outcome(PASSED)


@item("5.properties", points=3, advice=READ_THE_REQUIREMENTS)
def runner_checks_five_properties(work: Work) -> Outcome:
    """problems() checks the five properties, and accepts every good output."""
    runner_trials.require_judged_rightly(work, runner_trials.PROPERTIES)
    return Outcome(PASSED)


@item("5.figure", points=1, needs="5.properties", advice=READ_THE_REQUIREMENTS)
def runner_reads_whole_figures(work: Work) -> Outcome:
    """problems() does not take 112% for 12%."""
    runner_trials.require_judged_rightly(work, runner_trials.FIGURES)
    return Outcome(PASSED)


@item("5.crash", points=1, needs="5.runner", advice=READ_THE_REQUIREMENTS)
def runner_survives_a_crash(work: Work) -> Outcome:
    """a call that crashes counts as a failure, and loses nothing else."""
    situation = "With 5 cases and 2 repeats, where 3 calls crash and the rest pass"
    runner_trials.require_count(work, "3 crashes in 10", situation, "7/10")
    return Outcome(PASSED)


@item("5.no-cases", points=1, needs="5.runner", advice=READ_THE_REQUIREMENTS)
def runner_refuses_no_cases(work: Work) -> Outcome:
    """with no cases, run() returns 1."""
    if not runner_trials.played(work, "no cases", "With no cases").value:
        return Outcome(FAILED, "With no cases, run() reported success.")
    if runner_trials.played(work, "2 good of 2", "With 2 cases that pass").value:
        return Outcome(FAILED, "run() does not return 0 even when every case passes.")
    return Outcome(PASSED)


@item("5.case-a", points=4, advice=READ_THE_ANSWERS)
def case_a(work: Work) -> Outcome:
    """your case for article_a.txt accepts every good answer, and rejects every bad one."""
    return _sorts_the_answers(work, work.variant.articles[0])


@item("5.case-b", points=4, advice=READ_THE_ANSWERS)
def case_b(work: Work) -> Outcome:
    """the same, for article_b.txt."""
    return _sorts_the_answers(work, work.variant.articles[1])


@item("5.case-c", points=4, advice=READ_THE_ANSWERS)
def case_c(work: Work) -> Outcome:
    """the same, for article_c.txt."""
    return _sorts_the_answers(work, work.variant.articles[2])


@item("5.case-d", points=4, advice=READ_THE_ANSWERS)
def case_d(work: Work) -> Outcome:
    """the same, for article_d.txt."""
    return _sorts_the_answers(work, work.variant.articles[3])


def _sorts_the_answers(work: Work, article: Article) -> Outcome:
    """Unseen answers are never quoted, or a check could be fitted to them one by one."""
    cases = replay.cases_about(work, article.path, article.text)
    if not cases:
        happened = f"{lab.CASES} has no case whose input_file is {article.path}."
        return Outcome(FAILED, happened, "Add one, as DIY 5 asks.")
    shown, unseen = article.shown, article.unseen
    answers = [*shown.good, *shown.bad, *unseen.good, *unseen.bad]
    pairs = [(case, answer) for answer in answers for case in cases]
    failures: dict[str, replay.Failures] = {answer: {} for answer in answers}
    # The starter's prompt, so that nothing done in DIY 6 can change this.
    for (_, answer), found in zip(
        pairs, replay.score(pairs, work.starter_prompt, work), strict=True
    ):
        failures[answer] |= found

    for answer in shown.good:
        if failures[answer]:
            why = "; ".join(failures[answer].values())
            return Outcome(FAILED, f'Too strict: it rejects the good answer "{answer}" ({why}).')
    for answer in shown.bad:
        if not failures[answer]:
            return Outcome(FAILED, f'Too weak: it accepts the bad answer "{answer}"')
    advice = "Check for the kind of fault, and not for the words of the answers that you can see."
    for answer in unseen.good:
        if failures[answer]:
            key = next(iter(failures[answer]))
            happened = f'Too strict: "{key}" rejects a good answer that you have not seen.'
            return Outcome(FAILED, happened, advice)
    if not all(failures[answer] for answer in unseen.bad):
        return Outcome(FAILED, "Too weak: it accepts a bad answer that you have not seen.", advice)
    return Outcome(PASSED)
