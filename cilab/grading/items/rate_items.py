"""The items whose numbers are measured again: DIY 5's rate, DIY 6 and DIY 7's baseline."""

import shlex
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from cilab import files, lab
from cilab.errors import LabError
from cilab.escaping import percent
from cilab.experiments import verdicts
from cilab.experiments.baseline import parse_baseline
from cilab.experiments.cases import Case, parse_cases
from cilab.experiments.overlap import overlap
from cilab.experiments.results import Counts, add_up
from cilab.experiments.stats import Pair, wilson
from cilab.grading import replay
from cilab.grading.bench import Bench
from cilab.grading.findings import ComparisonRecord, Rate, RateRecord, Replay
from cilab.grading.items.case_items import replayer
from cilab.grading.marks import FAILED, PASSED, Outcome, Rates
from cilab.release import PACKAGE

SEED, REPEATS, UNSEEN_REPEATS = 2027, 100, 150
TYPED_Z = 2.58  # an honest rate typed by hand misses this margin once in a hundred times
TYPED_COMPARISON_REPEATS = 10
RECORDS_TRIED = 3
CASES_CHANGED = "Your cases have changed since that line was printed."


def _counts(bench: Bench, prompt: str, note: Replay | None = None) -> list[Counts]:
    seed, repeats = (note.seed, note.repeats) if note else (SEED, REPEATS)
    again = replayer(bench)
    return bench.once(
        (prompt, seed, repeats), lambda: again.counts(again.cases, prompt, seed, repeats)
    )


def _pairs(before: list[Counts], after: list[Counts]) -> list[Pair]:
    return [
        ((old.passed, old.total), (new.passed, new.total))
        for old, new in zip(before, after, strict=True)
    ]


def _holds(claim: Rate, counts: list[Counts], note: Replay | None, usual_repeats: int) -> bool:
    """A pasted rate must be the very one. A typed one need only be within sampling error."""
    rate = add_up(counts).rate
    if note:
        return abs(claim.value - rate) <= max(2 * claim.precision, 1e-9)
    # 99% cannot come from one run of 12 cases, so it is held to the fewest repeats that give it.
    sizes = (len(counts) * repeats for repeats in range(usual_repeats, REPEATS))
    fitting = (
        size
        for size in sizes
        if abs(round(claim.value * size) / size - claim.value) <= claim.precision + 1e-9
    )
    trials = claim.trials or next(fitting, len(counts) * REPEATS)
    low, high = wilson(round(claim.value * trials), trials, TYPED_Z)
    our_own_error = 0.02
    return low - our_own_error <= rate <= high + our_own_error


def rate_holds(bench: Bench) -> Outcome:
    records = bench.findings().rate_records()[::-1][:RECORDS_TRIED]
    if not records:
        return Outcome(FAILED, "findings.md has no pass rate under DIY 5.")
    problems = [_rate_problem(bench, record) for record in records]
    return Outcome(FAILED, problems[0]) if all(problems) else Outcome(PASSED)


def _rate_problem(bench: Bench, record: RateRecord) -> str:
    if record.replay and record.replay.cases_digest != replayer(bench).digest:
        return CASES_CHANGED
    prompts = [bench.starter_prompt]  # it was recorded before DIY 6, or else after
    with suppress(LabError):
        prompts.append(bench.prompt())
    for prompt in prompts:
        counts = _counts(bench, prompt, record.replay)
        if _holds(record.rate, counts, record.replay, 1):
            return ""
    return f"You recorded {percent(record.rate.value)}, and the grader measured {percent(add_up(counts).rate)}."


def _changed_prompt(bench: Bench) -> str:
    if bench.prompt().split() == bench.starter_prompt.split():
        raise LabError("PROMPT is still the starter's.")
    return bench.prompt()


def comparison_holds(bench: Bench) -> Outcome:
    records = []
    with suppress(LabError):
        records = bench.findings().comparison_records()[::-1][:RECORDS_TRIED]
    if records:
        bench.claimed = Rates(records[0].before.value, records[0].after.value)
    prompt = _changed_prompt(bench)
    if not records:
        bench.measured = Rates(
            *(add_up(_counts(bench, one)).rate for one in (bench.starter_prompt, prompt))
        )
        bench.findings()  # if it cannot be read, that is the better thing to say
        return Outcome(
            FAILED, "findings.md has no comparison under DIY 6: two rates and a verdict."
        )
    problems = []
    for record in records:
        problems.append(_comparison_problem(bench, record, prompt))
        if not problems[-1]:
            bench.claimed = Rates(record.before.value, record.after.value)
            return Outcome(PASSED)
    # After DIY 7 the baseline holds the new prompt, so "before" has to be named.
    command = f"cilab compare --before-prompt {shlex.quote(bench.starter_prompt)}"
    return Outcome(
        FAILED, problems[0], f"Run it again, and paste its last line under DIY 6: {command}"
    )


def _comparison_problem(bench: Bench, record: ComparisonRecord, prompt: str) -> str:
    is_stale = record.replay and record.replay.cases_digest != replayer(bench).digest
    note = None if is_stale else record.replay
    before, after = _counts(bench, bench.starter_prompt, note), _counts(bench, prompt, note)
    measured = bench.measured = Rates(add_up(before).rate, add_up(after).rate)
    if is_stale:
        return CASES_CHANGED
    if not all(
        _holds(claim, counts, note, TYPED_COMPARISON_REPEATS)
        for claim, counts in ((record.before, before), (record.after, after))
    ):
        return (
            f"You recorded {percent(record.before.value)} then {percent(record.after.value)}. The starter's "
            f"prompt and today's PROMPT give {percent(measured.before)} then {percent(measured.after)}."
        )
    pairs = _pairs(before, after)
    found = verdicts.decide(pairs)
    honest = {found.name, verdicts.decide(pairs, many_looks=True).name}
    if not note:  # another seed, or fewer repeats, could have said any of these
        honest.add(verdicts.CANNOT_TELL)
        if abs(found.change.z) > 1:
            honest.add(verdicts.BETTER if found.change.z > 0 else verdicts.WORSE)
        if abs(found.change.z) < 3:
            honest.add(verdicts.SAME)
    return (
        ""
        if record.verdict in honest
        else f'You recorded the verdict "{record.verdict}", and those results give "{found.name}".'
    )


@lru_cache(maxsize=4)
def _on_unseen_articles(prompt: str) -> list[Counts]:
    path = PACKAGE / "grading" / "unseen_cases.jsonl"
    cases: list[Case] = parse_cases(path.name, files.read_text(path), str)
    return replay.counts(cases, prompt, SEED, UNSEEN_REPEATS)


def prompt_helps(bench: Bench) -> Outcome:
    after = _on_unseen_articles(_changed_prompt(bench))
    before = _on_unseen_articles(bench.starter_prompt)
    verdict = verdicts.decide(_pairs(before, after)).name
    if verdict == verdicts.BETTER:
        return Outcome(PASSED)
    return Outcome(
        FAILED,
        f'On other articles it went from {percent(add_up(before).rate)} to {percent(add_up(after).rate)}: "{verdict}".',
    )


def baseline_reproduces(bench: Bench) -> Outcome:
    baseline = parse_baseline(bench.work.text(lab.BASELINE), lab.BASELINE)
    if baseline.prompt != bench.prompt():
        return Outcome(FAILED, "The baseline holds another prompt than today's PROMPT.")
    # A rewritten check shows in the counts, so its digest is not needed here.
    shared = overlap(baseline, replayer(bench).cases, {})
    if shared.lost:
        return Outcome(FAILED, f"The baseline no longer fits your cases ({shared.lost[0]}).")
    cases = [Case(match.case.id, match.case.input, match.old.checks) for match in shared.held]
    counts = replayer(bench).counts(cases, baseline.prompt, baseline.seed, baseline.repeats)
    for recorded, again in zip(baseline.cases, counts, strict=True):
        if recorded.passed != again.passed:
            return Outcome(
                FAILED,
                f"The baseline says that {recorded.id} passed {recorded.passed} times, "
                f"and the same seed gives {again.passed}.",
            )
    return Outcome(PASSED)


CHECKS_BY_ITEM: dict[str, Callable[[Bench], Outcome]] = {
    "5.rate": rate_holds,
    "6.record": comparison_holds,
    "6.helps": prompt_helps,
    "7.baseline": baseline_reproduces,
}
