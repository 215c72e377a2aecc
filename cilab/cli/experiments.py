"""cilab experiments"""

import argparse
from itertools import islice
from pathlib import Path

from cilab.cli import GOOD, running
from cilab.cli import options as shared
from cilab.cli.output import say
from cilab.errors import LabError
from cilab.escaping import one_line
from cilab.experiments import store
from cilab.experiments.metrics import all_metrics
from cilab.experiments.reports import text
from cilab.experiments.results import Counts, Results, overall_counts
from cilab.experiments.suite import project_root

LISTED = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="the one to show")
    parser.add_argument("--all", action="store_true", help=f"list more than the latest {LISTED}")
    shared.add_reports(parser)


def run(options: argparse.Namespace) -> int:
    if options.name:
        _show_one(options, project_root())
    elif options.html or options.junit:
        raise LabError("Name the experiment to report on: cilab experiments NAME --html FILE")
    else:
        _list(options, project_root())
    return GOOD


def _show_one(options: argparse.Namespace, root: Path) -> None:
    results = Results(store.load(root, options.name))
    metrics, plan = all_metrics(results, root), results.experiment.plan
    running.save_reports(options, root, results, metrics)
    say(f"{options.name}: {plan.target}, {plan.when}", f"Prompt: {one_line(plan.prompt)}", "")
    say(*text.result_lines(results, metrics))
    if unfinished := _unfinished(results.counts, plan):
        say(unfinished)


def _list(options: argparse.Namespace, root: Path) -> None:
    listed = []
    for experiment in islice(store.readable(root), None if options.all else LISTED):
        counts, plan = overall_counts(experiment), experiment.plan
        unfinished = _unfinished(counts, plan)
        listed.append(
            {
                "name": experiment.name,
                "pass_rate": counts.rate,
                "total": counts.total,
                "complete": not unfinished,
            }
        )
        say(f"{experiment.name:<36}  {plan.when}  {text.rate(counts)}  {unfinished}".rstrip())
    shared.save_json(options, lambda: {"experiments": listed})
    if (others := len(store.names(root)) - len(listed)) > 0:
        say(f"{others} more are older (--all lists them) or cannot be read.")
    elif not listed:
        say("No experiment is stored here yet. Run cilab eval first.")


def _unfinished(counts: Counts, plan: store.Plan) -> str:
    if counts.total < plan.trial_count:
        return f"Unfinished: {counts.total} of {plan.trial_count} trials ran."
    return ""
