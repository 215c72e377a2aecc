"""cilab drill, on one of the student's two lying workflows: it shows each lie, and explains none."""

import argparse
from pathlib import Path

from cilab import files, lab
from cilab.cli import BAD, GOOD, hints
from cilab.cli import options as shared
from cilab.cli.output import say
from cilab.drills import CLEAN, DRILL_FAULTS, GREEN, REVIEW, Scenario
from cilab.errors import LabError
from cilab.exercises import all_exercises, drilling, load_rubric
from cilab.grading.evidence import Evidence
from cilab.grading.marks import PASSED
from cilab.grading.scheduler import decide_all
from cilab.grading.submission import from_folder
from cilab.grading.work import Work
from cilab.sandbox.running import child_pool

FAULTS = {
    lab.LYING_CI: ["secret", "lint", "test"],
    lab.LYING_REVIEW: [name for name, fault in DRILL_FAULTS.items() if fault.check == REVIEW],
}


def name_of(path: Path, place: lab.Place) -> str | None:
    """Which of the lying workflows this file is, if it is one."""
    return next((name for name in FAULTS if place.path_of(name) == path.resolve()), None)


def run(options: argparse.Namespace, place: lab.Place, name: str) -> int:
    if others := [fault for fault in options.fault or [] if fault not in FAULTS[name]]:
        raise LabError(f"{name} has no check for {others[0]}. Use: {', '.join(FAULTS[name])}.")
    with child_pool() as pool:
        cache = files.state_folder(place.home) / "drills"
        work = Work(from_folder(*place), load_rubric(), Evidence, pool, cache)
        drill = drilling.drill_of(work, name)
        started = [
            drill.start(one) for one in dict.fromkeys([CLEAN, *(options.fault or FAULTS[name])])
        ]
        clean, *faulty = (future.result() for future in started)
        problems = {CLEAN: drilling.problem_of_clean(clean, name)}
        problems |= {one.name: drilling.problem_of(work, name, one) for one in faulty}
        help_lines = (
            _next_hint(work, place, name) if options.hint and clean.observed == GREEN else []
        )

    scenarios = [clean, *faulty]
    shared.save_json(options, lambda: {"scenarios": [_data(one, problems) for one in scenarios]})
    is_trusted = not any(problems.values())
    say(
        f"{'Fault':<14}{'Expected':<10}Observed",
        *(f"{one.name:<14}{one.expected:<10}{one.observed}" for one in scenarios),
        "",
        *_remarks(clean, problems),
        *help_lines,
        "This workflow tells the truth." if is_trusted else "This workflow cannot be trusted.",
    )
    return GOOD if is_trusted else BAD


def _remarks(clean: Scenario, problems: dict[str, str]) -> list[str]:
    """What the table does not show."""
    if clean.observed != GREEN:  # until it can be green, what it does under a fault shows nothing
        return [f"{CLEAN}: {problems[CLEAN]}."]
    unseen = {fault: why for fault, why in problems.items() if why != drilling.STILL_GREEN}
    return [f"{fault}: {why}." for fault, why in unseen.items() if why]


def _next_hint(work: Work, place: lab.Place, name: str) -> list[str]:
    """About the first lie that cilab check would still find."""
    lying = work.variant.lying_workflows[name]
    for number, lie in enumerate(lying.lies, 1):
        if not _is_repaired(work, lie.hides):
            return [
                *hints.next_hints(place.home, f"{Path(name).name}, lie {number}", lie.hints),
                "",
            ]
    return []


def _is_repaired(work: Work, part: str) -> bool:
    items = {item.id: item for exercise in all_exercises().values() for item in exercise.items}
    about_it = [item for item in items.values() if item.lie_about == part]
    return all(outcome.status == PASSED for outcome in decide_all(about_it, items, work).values())


def _data(scenario: Scenario, problems: dict[str, str]) -> dict[str, str]:
    return {
        "name": scenario.name,
        "expected": scenario.expected,
        "observed": scenario.observed,
        "step": scenario.step,
        "problem": problems[scenario.name],
    }
