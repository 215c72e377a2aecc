"""cilab drill"""

import argparse
from pathlib import Path

from cilab import files, lab
from cilab.cli import BAD, GOOD, drill_lies
from cilab.cli import options as shared
from cilab.cli.output import say
from cilab.course.starter import starter_files
from cilab.drills.drill import Drill
from cilab.drills.faults import DRILL_FAULTS
from cilab.drills.judging import CLEAN, Scenario, faults_named
from cilab.drills.rewriting import CannotDrill
from cilab.drills.workflows import parse_workflow
from cilab.errors import LabError
from cilab.grading.submission import default_branch, from_folder
from cilab.sandbox.running import child_pool


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workflow", type=Path, help="such as .github/workflows/ci.yml")
    parser.add_argument(
        "--fault",
        action="extend",
        nargs="+",
        choices=list(DRILL_FAULTS),
        metavar="NAME",
        help=f"{', '.join(DRILL_FAULTS)}; default: those for the checks that it names",
    )
    parser.add_argument("--hint", action="store_true", help="for a lying workflow: the next hint")
    shared.add_json(parser)


def run(options: argparse.Namespace) -> int:
    home = lab.find_lab() or lab.find_lab(options.workflow.parent) or Path.cwd()
    root = lab.workflows_root(home) if lab.is_lab(home) else home
    places = (folder / options.workflow for folder in (Path(), home, root, root / lab.WORKFLOWS))
    path = next((place for place in places if place.exists()), options.workflow)
    if lying := drill_lies.name_of(path, lab.Place(home, root)):
        return drill_lies.run(options, lab.Place(home, root), lying)
    workflow = parse_workflow(files.read_text(path), str(options.workflow))
    faults = list(dict.fromkeys(options.fault or faults_named(workflow)))
    if not faults:
        raise LabError(
            f"{options.workflow} names no check that a drill knows. Choose one with --fault."
        )
    try:
        with child_pool() as pool:
            drill = Drill(
                workflow,
                starter_files(lab.prefix_of(home, root)),
                pool,
                prefix=lab.prefix_of(home, root),
                default_branch=default_branch(root),
                supporting_files=from_folder(home, root).files,
            )
            scenarios = [
                started.result() for started in [drill.start(name) for name in (CLEAN, *faults)]
            ]
    except CannotDrill as error:
        raise LabError(
            f"{options.workflow} cannot be drilled: {error}. A person must read it."
        ) from None
    shared.save_json(options, lambda: {"scenarios": [_data(scenario) for scenario in scenarios]})

    say(f"{'Fault':<14}{'Expected':<10}{'Observed':<10}Step")
    for one in scenarios:
        say(f"{one.name:<14}{one.expected:<10}{one.observed:<10}{one.step}".rstrip())
    lies = [one for one in scenarios if one.problem]
    say("", *(f"{one.name}: {one.problem}." for one in lies))
    say(
        *[""] * bool(lies),
        "This workflow cannot be trusted." if lies else "This workflow tells the truth.",
    )
    return BAD if lies else GOOD


def _data(scenario: Scenario) -> dict[str, str]:
    return {
        key: getattr(scenario, key) for key in ("name", "expected", "observed", "step", "problem")
    }
