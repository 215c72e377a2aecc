"""The items that rest on a record: Actions runs, and written answers."""

from collections.abc import Callable
from functools import partial

from cilab.escaping import plural
from cilab.grading import evidence
from cilab.grading.bench import Bench
from cilab.grading.exercises import ITEMS, PERSON
from cilab.grading.marks import FAILED, FOR_A_PERSON, PASSED, Outcome


def runs_show(workflow: str, proof: Callable[[evidence.Evidence], bool], bench: Bench) -> Outcome:
    found = bench.evidence()
    if proof(found):
        return Outcome(PASSED)
    if found.gap:
        return Outcome(FOR_A_PERSON, f"The runs were not checked. {found.gap}")
    runs = found.of(workflow)
    if stuck := [run for run in runs if run.never_started]:
        return Outcome(
            FOR_A_PERSON,
            f"GitHub never started, or has not finished, {plural(len(stuck), 'run')}, such as {stuck[-1].url}",
        )
    red, green = sum(run.conclusion == "failure" for run in runs), sum(run.green for run in runs)
    return Outcome(
        FAILED,
        f"GitHub has {red} red and {green} green runs of {workflow}.yml that count, and they do not show it.",
    )


def written_answer(item_id: str, bench: Bench) -> Outcome:
    number = int(item_id.partition(".")[0])
    answer = bench.findings().answer(number)
    if not answer:
        return Outcome(FAILED, f"findings.md has no answer under DIY {number}.")
    bench.answers[item_id] = answer
    return Outcome(FOR_A_PERSON, "Answered. A person marks it.")


CHECKS_BY_ITEM: dict[str, Callable[[Bench], Outcome]] = {
    "1.runs": partial(runs_show, evidence.MY_CI, evidence.Evidence.red_then_green),
    "3.runs": partial(
        runs_show, evidence.REVIEW, evidence.Evidence.red_and_green_on_one_pull_request
    ),
    **{
        item.id: partial(written_answer, item.id)
        for item in ITEMS.values()
        if item.marked_by == PERSON
    },
}
