"""The items about the student's cases and their own check: DIY 5."""

from collections.abc import Callable
from functools import partial

from cilab import lab
from cilab.checks.rules import Answer, built_in_failures, folded
from cilab.errors import LabError
from cilab.escaping import one_line
from cilab.experiments import audit_answers
from cilab.experiments.cases import Case, parse_cases
from cilab.experiments.fingerprints import source_digests
from cilab.grading import replay
from cilab.grading.bench import Bench
from cilab.grading.marks import FAILED, PASSED, Outcome
from cilab.grading.replay import Replayer, Score
from cilab.prompts import parse_python

NEW_CASES = 4

# Things that a student's own check might reasonably object to, beyond the audit's bad answers.
_OTHER_FAULTS = (
    "I think that {0} Sorry, as an AI we may be wrong, maybe!",
    '# Summary\n\n- **{0}**\n- "Amazing" (see https://example.com)? 🙂',
    "here is a summary:  {0} {0}...",
    "Nothing",
)


def replayer(bench: Bench) -> Replayer:
    return bench.once("replayer", lambda: Replayer(bench.text, bench.lab_files(), bench.pool))


def new_cases(bench: Bench) -> Outcome:
    starter = parse_cases(lab.CASES, bench.starter[lab.CASES], bench.starter.__getitem__)
    known = {case.id for case in starter}
    added = [
        case
        for case in replayer(bench).cases
        if case.id not in known
        and all((case.input, case.checks) != (old.input, old.checks) for old in starter)
    ]
    unsound = {
        case.id: "; ".join(failures.values())
        for case in added
        if case.example
        and (failures := built_in_failures(Answer(case.example, case.input, case.checks), ""))
    }
    inputs = {folded(case.input) for case in added if case.id not in unsound}
    if len(inputs) >= NEW_CASES:
        return Outcome(PASSED)
    for case_id, reason in unsound.items():
        return Outcome(
            FAILED,
            f"{case_id} rejects its own example ({reason}).",
            "Mend that case, and run cilab audit.",
        )
    return Outcome(FAILED, f"The new cases have {len(inputs)} different inputs. Copies count once.")


def _audit(bench: Bench) -> list[tuple[Case, audit_answers.AuditAnswer, Score]]:
    def run() -> list[tuple[Case, audit_answers.AuditAnswer, Score]]:
        # The starter's prompt, so that nothing done in DIY 6 can change this.
        made = [
            (case, probe)
            for case in replayer(bench).cases
            for probe in audit_answers.answers_for(case, bench.starter_prompt, unseen=True)
        ]
        scores = replayer(bench).score(
            [(case, probe.text) for case, probe in made], bench.starter_prompt
        )
        return [(case, probe, score) for (case, probe), score in zip(made, scores, strict=True)]

    return bench.once("audit", run)


def catches(kind: str, bench: Bench) -> Outcome:
    audit = _audit(bench)
    unsound = {
        case.id: (probe, score)
        for case, probe, score in reversed(audit)
        if probe.good and not score.passed
    }
    # Being a few words longer is not what is wrong with these answers.
    catchers = [
        case.id
        for case, probe, score in audit
        if probe.kind == kind and score.failures.keys() - {"max_words"}
    ]
    if any(case_id not in unsound for case_id in catchers):
        return Outcome(PASSED)
    if broken := next((score.error for _, _, score in audit if score.error), None):
        return Outcome(
            FAILED, f"One of your checks could not run: {broken}", f"Mend {lab.MY_CHECKS}."
        )
    if catchers:
        probe, score = unsound[catchers[0]]
        why = one_line("; ".join(score.failures.values()))
        happened = f'{catchers[0]} catches it, but also rejects the good answer "{one_line(probe.text)}" ({why}).'
        return Outcome(FAILED, happened, "Loosen that check, and run cilab audit.")
    return Outcome(
        FAILED, f'Every case with an example lets "{kind}" through, or objects only to its length.'
    )


def own_check(bench: Bench) -> Outcome:
    source = bench.text(lab.MY_CHECKS)
    parse_python(source, lab.MY_CHECKS)
    given, written = source_digests(bench.starter[lab.MY_CHECKS]).values(), source_digests(source)
    own = [name for name in replay.check_names(source) if written[name] not in given]
    uses = [
        (name, case)
        for case in replayer(bench).cases
        for name in own
        if name in case.checks and case.example
    ]
    if not uses:
        raise LabError(
            'No case with an "example" uses a function that you wrote.'
            if own
            else f"{lab.MY_CHECKS} has no new check."
        )

    answers = [
        [(case, text) for text in (case.example, *_bad_answers(bench, case, name))]
        for name, case in uses
    ]
    scores = iter(
        replayer(bench).score(
            [answer for group in answers for answer in group], bench.starter_prompt
        )
    )
    problem = ""
    for (name, case), group in zip(uses, answers, strict=True):
        example, *others = (next(scores) for _ in group)
        if example.error:
            problem = example.error
        elif name in example.failures:
            problem = f"{name} rejects the example of {case.id}: {example.failures[name]}"
        elif any(name in other.failures for other in others):
            return Outcome(PASSED)
        else:
            problem = f"{name} accepted every bad answer that the grader tried."
    return Outcome(FAILED, problem)


def _bad_answers(bench: Bench, case: Case, name: str) -> list[str]:
    return [
        *(
            probe.text
            for probe in audit_answers.answers_for(case, bench.starter_prompt)
            if not probe.good
        ),
        *(output for _, output in replay.summaries(case, bench.starter_prompt, 0, 20)),
        *(fault.format(case.example) for fault in _OTHER_FAULTS),
        case.example.upper(),
        f"{case.example} {case.checks[name]}.",
        case.input[:2000],
    ]


CHECKS_BY_ITEM: dict[str, Callable[[Bench], Outcome]] = {
    "5.cases": new_cases,
    "5.invented": partial(catches, audit_answers.INVENTED),
    "5.cause": partial(catches, audit_answers.CAUSE_DROPPED),
    "5.cut-off": partial(catches, audit_answers.CUT_OFF),
    "5.check": own_check,
}
