"""cilab flag"""

import argparse

from cilab.cli import GOOD
from cilab.cli import options as shared
from cilab.cli.output import say
from cilab.errors import LabError
from cilab.escaping import one_line, plural
from cilab.experiments import flagging, store
from cilab.experiments.case_files import Record
from cilab.experiments.cases import Case
from cilab.experiments.store import Trial
from cilab.experiments.suite import Suite, load_suite, project_root


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("experiment", nargs="?", help="default: the latest")
    add(
        "--sample",
        type=shared.whole_number(1, 10_000),
        default=10,
        metavar="N",
        help="outputs to read",
    )
    add("--seed", type=shared.seed_number, metavar="S", help="makes the sample repeatable")
    shared.add_json(parser)


def run(options: argparse.Namespace) -> int:
    root = project_root()
    experiment = store.load(root, options.experiment)
    suite = load_suite(root / experiment.plan.cases_file, root)
    cases = {case.id: case for case in experiment.cases}
    trials = flagging.sample(experiment, options.sample, options.seed)
    if not trials:
        raise LabError(f'"{experiment.name}" holds no outputs. Run cilab eval first.')
    added = []
    try:
        for number, trial in enumerate(trials, 1):
            case = cases[trial.case]
            say(
                "", f"{number} of {len(trials)}: {case.id}", f"Input:  {one_line(case.input, 1000)}"
            )
            say(
                f"Output: {one_line(trial.output, 1000)}",
                f"Checks: {one_line(trial.reason) or 'passed'}",
            )
            answer = "?"
            while answer not in ("g", "b", "q", ""):
                answer = input("[g]ood, [b]ad or [q]uit? ").strip().lower()[:1]
            if answer == "q":
                break
            if answer == "b" and (
                record := _ask_for_checks(suite, case, trial, experiment.plan.prompt)
            ):
                added.append(flagging.add_case(suite, case.id, record))
                say(f"Added {added[-1]}.")
    except EOFError:
        say("")
    shared.save_json(options, lambda: {"added": added})
    say(f"Added {plural(len(added), 'case')} to {experiment.plan.cases_file}.")
    return GOOD


def _ask_for_checks(suite: Suite, case: Case, trial: Trial, prompt: str) -> Record | None:
    say("What should a good answer have? One check to a line, such as mentions=renewals.")
    while True:
        say("End with an empty line. Give no check to skip this output.")
        wanted: Record = {}
        while line := input("> ").strip():
            key, _, value = (part.strip() for part in line.partition("="))
            wanted[key] = (
                f"{wanted[key]}|{value}" if key in wanted and key in flagging.CUMULATIVE else value
            )
        if not wanted:
            return None
        try:
            return flagging.new_record(suite, case, trial, wanted, prompt)
        except LabError as error:
            say(str(error))
