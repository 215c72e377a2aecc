"""Marks one submission."""

import os
import re
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cilab.drills.rewriting import CannotDrill
from cilab.errors import LabError, describe
from cilab.escaping import one_line
from cilab.git import ask_git
from cilab.grading.bench import Bench
from cilab.grading.evidence import Evidence, gather
from cilab.grading.exercises import EXERCISES, ITEMS, Exercise
from cilab.grading.items import case_items, pytest_items, rate_items, record_items, workflow_items
from cilab.grading.marks import BLOCKED, FAILED, FOR_A_PERSON, PASSED, Mark, Outcome
from cilab.grading.submission import Submission
from cilab.programs import SETUP_ADVICE, MissingProgram
from cilab.release import grader_version
from cilab.sandbox import running as sandbox

CHECKS_BY_ITEM = {
    item_id: check
    for module in (workflow_items, pytest_items, case_items, rate_items, record_items)
    for item_id, check in module.CHECKS_BY_ITEM.items()
}


def grade(
    work: Submission,
    evidence: Callable[[], Evidence],
    exercises: Iterable[Exercise] = EXERCISES,
    *,
    cache: Path | None = None,
    children: int | None = None,
) -> Mark:
    """`cache` keeps what drills saw. It must be a folder that the student cannot write to, unless the mark is their own."""
    wanted = [item.id for exercise in exercises for item in exercise.items]
    with ThreadPoolExecutor(len(wanted)) as deciding, sandbox.child_pool(children) as pool:
        bench = Bench(work, evidence, pool, cache)
        outcomes = dict(
            zip(wanted, deciding.map(lambda item_id: _outcome(bench, item_id), wanted), strict=True)
        )
    return Mark(
        outcomes=outcomes,
        grader=grader_version(),
        commit=work.commit,
        uncommitted=work.uncommitted,
        answers=dict(sorted(bench.answers.items())),
        claimed=bench.claimed,
        measured=bench.measured,
    )


def _outcome(bench: Bench, item_id: str) -> Outcome:
    return bench.once(("item", item_id), lambda: _decide(bench, item_id))


def _decide(bench: Bench, item_id: str) -> Outcome:
    if (needed := ITEMS[item_id].needs) and (earlier := _outcome(bench, needed)).status != PASSED:
        if earlier.status == FOR_A_PERSON:
            return earlier
        return Outcome(
            BLOCKED,
            f"It waits for {needed}: {ITEMS[needed].expected}.",
            f"Run: cilab check {needed[0]}",
        )
    try:
        outcome = CHECKS_BY_ITEM[item_id](bench)
    except CannotDrill as error:
        outcome = Outcome(FOR_A_PERSON, f"A person must read this workflow: {error}.")
    except MissingProgram as error:
        outcome = Outcome(BLOCKED, str(error), SETUP_ADVICE)
    except LabError as error:
        cannot_be_read = re.search(r", (?:line|case|job) |cannot be loaded|not a valid", str(error))
        outcome = Outcome(FAILED, str(error), "Mend that file first." if cannot_be_read else "")
    except Exception as error:  # our fault, so it is not the student's loss, nor a pass
        outcome = Outcome(FOR_A_PERSON, f"The grader could not judge this ({describe(error)}).")
    return Outcome(outcome.status, one_line(outcome.happened, 600), outcome.advice)


def evidence_from_origin(root: Path) -> Evidence:
    """The runs of the repo that this folder was cloned from, if there is a token to read them."""
    if not (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN")):
        return Evidence(gap="There is no GITHUB_TOKEN to read them with.")
    from cilab.github import GitHub, repo_in

    address = ask_git(root, "config", "--get", "remote.origin.url")
    repo = repo_in(address) if ":" in address else None
    return (
        gather(GitHub(patience=0), repo)
        if repo
        else Evidence(gap="This folder's origin is not on GitHub.")
    )
