"""The lines in which eval and compare say what the stand-in made of a prompt and its inputs."""

from itertools import islice

from cilab.cli.output import say
from cilab.escaping import one_line
from cilab.experiments.results import Results
from cilab.experiments.targets import DEFAULT_TARGET
from cilab.models.interface import STAND_IN

CASES_EXPLAINED = 10


def explain_stand_in(**runs: Results) -> None:
    """Print the lines, if the lab's summariser ran on the stand-in. Runs are labelled by key."""
    answered = {
        name: results
        for name, results in runs.items()
        if results.experiment.plan.target == DEFAULT_TARGET and STAND_IN in results.models
    }
    if not answered:
        return
    from cilab.models.stand_in import understood

    readings = []
    for name, results in answered.items():
        label = f"({name}) " if len(runs) > 1 else ""
        readings.append(label + understood(results.experiment.plan.prompt))
    latest = list(answered.values())[-1]
    say(f"The stand-in understood: {'; '.join(readings)}.", *_unread_cases(latest))


def _unread_cases(results: Results) -> list[str]:
    from cilab.models.stand_in import CHECKS_ON_READING, misreading

    never_passed = (
        case
        for case in results.experiment.cases
        if not results.cases[case.id].passed
        and not CHECKS_ON_READING.isdisjoint(results.cases[case.id].problems or ())
    )
    lines = (
        f"  {one_line(case.id)}: {reason}"
        for case in never_passed
        if (reason := misreading(case.input, case.checks))
    )
    shown = list(islice(lines, CASES_EXPLAINED))
    if not shown:
        return []
    if next(lines, None):
        shown.append("  There are more.")
    return ["It cannot read these inputs as their checks expect, whatever the prompt:", *shown]
