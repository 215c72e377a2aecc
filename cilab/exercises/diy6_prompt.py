"""DIY 6: the student improves the prompt, and proves that it helped."""

import shlex
from functools import cache, lru_cache
from pathlib import Path

from cilab import __version__, files
from cilab.errors import LabError
from cilab.escaping import percent
from cilab.experiments import verdicts
from cilab.experiments.cases import Case, cases_digest, parse_cases
from cilab.experiments.results import Counts, add_up, pair_of
from cilab.experiments.stats import Pair
from cilab.grading import replay
from cilab.grading.findings import PastedComparison
from cilab.grading.items import Exercise, item, question
from cilab.grading.marks import FAILED, PASSED, WAITING, Outcome, Rates
from cilab.grading.work import Work

EXERCISE = Exercise(
    number=6,
    title="Prove a change helped",
    minutes=20,
    hints=(
        "`cilab eval --repeats 50` shows which checks fail most.",
        "Each instruction cures one fault and may feed another. Read the cases that got worse.",
    ),
    to_paste="Paste the last line of each comparison.",
)

UNSEEN_SEED, UNSEEN_REPEATS = 2027, 150
SIZES_REPLAYED = 3  # each number of repeats costs a replay


@item("6.record", points=5, advice="Change PROMPT in summarise.py, as DIY 6 asks.")
def comparison_replays(work: Work) -> Outcome:
    """a line in findings.md, made with your seed on your cases, shows that your prompt is better."""
    prompt = _changed_prompt(work)
    lines = work.findings().comparisons[::-1]
    own = _likeliest(work, lines)
    problems = [_problem_with(work, line, prompt) for line in own]
    if "" in problems:
        holding = own[problems.index("")]
        return Outcome(
            PASSED, claimed=holding.rates, measured=_rates(work, prompt, holding.repeats)
        )

    # After DIY 7 the baseline holds the new prompt, so "before" has to be named.
    command = f"cilab compare --seed {work.variant.seed} --before-prompt {shlex.quote(work.starter_prompt)}"
    advice = f'Once this says "better", paste its last line under DIY 6: {command}'
    measured = _rates(work, prompt, own[0].repeats if own else verdicts.STAND_IN_REPEATS)
    claimed = (own or lines)[0].rates if lines else None
    if not own:
        happened = (
            f"findings.md has no line from cilab compare with your seed, {work.variant.seed}."
        )
        return Outcome(FAILED, happened, advice, claimed=claimed, measured=measured)
    if own[0].release != __version__ and own[0].verdict == verdicts.BETTER:
        happened = (
            f"That line is from cilab {own[0].release}, and does not replay on {__version__}."
        )
        return Outcome(WAITING, happened, advice, claimed=claimed, measured=measured)
    return Outcome(FAILED, problems[0], advice, claimed=claimed, measured=measured)


def _likeliest(work: Work, newest_first: list[PastedComparison]) -> list[PastedComparison]:
    """The lines with the student's seed. Those for today's cases come first, wherever they stand."""
    digest = cases_digest(replay.cases(work))
    own = [line for line in newest_first if line.seed == work.variant.seed]
    own.sort(key=lambda line: (line.cases_digest != digest, line.verdict != verdicts.BETTER))
    sizes = list(dict.fromkeys(line.repeats for line in own))[:SIZES_REPLAYED]
    return [line for line in own if line.repeats in sizes]


def _problem_with(work: Work, line: PastedComparison, prompt: str) -> str:
    if line.cases_digest != cases_digest(replay.cases(work)):
        return "Your cases have changed since that line was printed."
    claimed, measured = _in_words(line.rates), _in_words(_rates(work, prompt, line.repeats))
    if claimed != measured:
        return f"The line says {claimed}. The starter's prompt and today's PROMPT give {measured}."
    before, after = _counts(work, prompt, line.repeats)
    verdict = verdicts.decide(pairs_of(before, after)).name
    if verdict != verdicts.BETTER:
        return f'Those results give the verdict "{verdict}", and not "better".'
    return ""


def _counts(work: Work, prompt: str, repeats: int) -> list[list[Counts]]:
    """Before and after, on the student's cases. Before is always the starter's prompt."""

    def measure() -> list[list[Counts]]:
        cases, seed = replay.cases(work), work.variant.seed
        return [
            replay.counts(cases, one, seed, repeats, work) for one in (work.starter_prompt, prompt)
        ]

    return work.once(("comparison", repeats), measure)


def _rates(work: Work, prompt: str, repeats: int) -> Rates:
    return Rates(*(add_up(side).rate for side in _counts(work, prompt, repeats)))


@item("6.helps", points=2, advice="Aim at the commonest failures, and not at one article.")
def helps_on_other_articles(work: Work) -> Outcome:
    """your prompt also helps on articles that you did not tune on."""
    after = on_unseen_articles(_changed_prompt(work))
    before = on_unseen_articles(work.starter_prompt)
    verdict = verdicts.decide(pairs_of(before, after)).name
    if verdict == verdicts.BETTER:
        return Outcome(PASSED)
    rates = _in_words(Rates(add_up(before).rate, add_up(after).rate))
    return Outcome(FAILED, f'On other articles it went from {rates}: "{verdict}".')


ANSWER = question(
    "6.answer",
    points=4,
    text="Which failures did you aim at, and what did you change? Did any case get worse? How do "
    "you know that the difference is not luck?",
)


@cache
def unseen_cases() -> list[Case]:
    path = Path(__file__).with_name("unseen_cases.jsonl")
    return parse_cases(path.name, files.read_text(path), str)


@lru_cache(maxsize=5000)  # the debrief asks again for the whole class's
def on_unseen_articles(prompt: str) -> list[Counts]:
    """How a prompt does on the one set of cases that is the same for every student."""
    return replay.counts(unseen_cases(), prompt, UNSEEN_SEED, UNSEEN_REPEATS)


def _changed_prompt(work: Work) -> str:
    if work.prompt().split() == work.starter_prompt.split():
        raise LabError("PROMPT is still the starter's.")
    return work.prompt()


def pairs_of(before: list[Counts], after: list[Counts]) -> list[Pair]:
    return [pair_of(old, new) for old, new in zip(before, after, strict=True)]


def _in_words(rates: Rates) -> str:
    return f"{percent(rates.before)} to {percent(rates.after)}"
