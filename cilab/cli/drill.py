"""cilab drill"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cilab import files, lab
from cilab.cli import BAD, GOOD, drill_lies
from cilab.cli import options as shared
from cilab.cli.output import say
from cilab.course.starter import starter_files
from cilab.drills import CLEAN, DRILL_FAULTS, RED, CannotDrill, Drill, Scenario, parse_workflow
from cilab.errors import LabError
from cilab.escaping import one_line
from cilab.exercises import drilling, load_rubric
from cilab.grading.evidence import Evidence
from cilab.grading.submission import from_folder
from cilab.grading.work import Work
from cilab.sandbox.running import child_pool

_FIELDS = ("name", "expected", "observed", "step", "problem")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workflow", type=Path, help="such as .github/workflows/ci.yml")
    parser.add_argument(
        "--fault",
        action="extend",
        nargs="+",
        choices=list(DRILL_FAULTS),
        metavar="NAME",
        help=f"{', '.join(DRILL_FAULTS)}; default: those for the checks that it runs or names",
    )
    parser.add_argument("--hint", action="store_true", help="for a lying workflow: the next hint")
    shared.add_json(parser)


def run(options: argparse.Namespace) -> int:
    home = lab.find_lab() or lab.find_lab(options.workflow.parent) or Path.cwd()
    root = lab.workflows_root(home) if lab.is_lab(home) else home
    folders = (Path(), home, root, root / lab.WORKFLOWS)
    paths = [folder / options.workflow for folder in folders]
    path = next((one for one in paths if one.exists()), options.workflow)
    place = lab.Place(home, root)
    try:
        if lying := drill_lies.name_of(path, place):
            return drill_lies.run(options, place, lying)
        scenarios = _drill(path, place, options)
    except CannotDrill as error:
        reason = str(error)
        shared.save_json(options, lambda: {"scenarios": [], "could_not_be_run": reason})
        say(f"{options.workflow} could not be run: {reason}.")
        return BAD
    rows = [{key: getattr(scenario, key) for key in _FIELDS} for scenario in scenarios]
    shared.save_json(options, lambda: {"scenarios": rows})

    _show_table(scenarios)
    if not any(scenario.problem for scenario in scenarios):
        say("This workflow tells the truth.")
        return GOOD
    _show_problems(scenarios)
    say("This workflow cannot be trusted.")
    return BAD


def _drill(path: Path, place: lab.Place, options: argparse.Namespace) -> list[Scenario]:
    """Returns the clean scenario, and then those under faults."""
    with child_pool() as pool:
        drill = _prepare(path, place, str(options.workflow), pool)
        names = dict.fromkeys([CLEAN, *(options.fault or drill.faults())])
        started = [drill.start(name) for name in names]
        scenarios = [future.result() for future in started]
    if len(scenarios) == 1 and not scenarios[0].problem:
        raise LabError(
            f"{options.workflow} runs no check that a drill knows. Choose one with --fault."
        )
    return scenarios


def _prepare(path: Path, place: lab.Place, name: str, pool: ThreadPoolExecutor) -> Drill:
    """The exercise's own file is drilled by the grader's code, so that the two cannot disagree."""
    text = files.read_text(path)
    work = from_folder(*place)
    if path.resolve() == place.path_of(work.either_spelling(lab.MY_CI)):
        cache = files.state_folder(place.home) / "drills"
        return drilling.drill_of(Work(work, load_rubric(), Evidence, pool, cache), lab.MY_CI)
    return Drill(
        parse_workflow(text, name),
        starter_files(work.prefix),
        pool,
        prefix=work.prefix,
        default_branch=work.default_branch,
        supporting_files=work.files,
        executable=work.executable,
    )


def _show_table(scenarios: list[Scenario]) -> None:
    say(f"{'Fault':<14}{'Expected':<10}{'Observed':<10}Step")
    for one in scenarios:
        say(f"{one.name:<14}{one.expected:<10}{one.observed:<10}{one.step}".rstrip())
    say("")
    if skipped := scenarios[0].skipped_runners:
        say(f"A drill has only Ubuntu, so it left out {one_line(' and '.join(skipped))}.", "")


def _show_problems(scenarios: list[Scenario]) -> None:
    clean, *faults = scenarios
    if clean.observed == RED:  # until it can be green, what it does under a fault shows nothing
        faults = []
    names_by_problem: dict[str, list[str]] = {}
    for one in (clean, *faults):
        if one.problem:
            names_by_problem.setdefault(one.problem, []).append(one.name)
    for problem, names in names_by_problem.items():
        say(f"{', '.join(names)}: {problem}.")
    say("")
