"""cilab eval, and the steps that evals/run_evals.py shows."""

import argparse
import shlex
from pathlib import Path

from cilab import lab
from cilab.cli import GOOD, Parser, running
from cilab.cli import options as shared
from cilab.cli.output import job_summary, say
from cilab.cli.stand_in_notes import explain_stand_in
from cilab.escaping import plural
from cilab.experiments import store
from cilab.experiments.metrics import all_metrics
from cilab.experiments.reports import text
from cilab.experiments.reports.markdown import results_markdown
from cilab.experiments.results import Results
from cilab.experiments.runner import Runner
from cilab.experiments.suite import Suite, load_suite, project_root
from cilab.experiments.targets import Target, load_target


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cases", nargs="?", type=Path, help=f"default: {lab.CASES}")
    shared.add_running(parser)
    shared.add_resuming(parser)


def run(options: argparse.Namespace) -> int:
    _settle(options, project_root())
    suite = load_suite(options.cases, options.root)
    target = load_target(options.target, options.root, options.prompt)
    report(run_trials(suite, target, options), options)
    return GOOD


def read_options(root: Path) -> argparse.Namespace:
    parser = Parser(description="Score the cases into a pass rate.")
    add_arguments(parser)
    options = parser.options()
    _settle(options, root)
    return options


def _settle(options: argparse.Namespace, root: Path) -> None:
    """Add the project's folder, and the prompt of a run that is being resumed."""
    options.root, options.prompt = root, None
    if options.resume:
        plan = running.take_stored_options(options, root)
        options.prompt = plan.prompt if plan.prompt_overridden else None


def run_trials(suite: Suite, target: Target, options: argparse.Namespace) -> Results:
    setup = running.setup_from(options, shared.chosen_seed(options.seed), options.repeats or 1)
    name = options.name or store.new_name("eval")
    trials = Runner(suite, target, setup, name, resume=options.resume)
    times = f", {setup.repeats} times each" if setup.repeats > 1 else ""
    say(f"Running {plural(len(suite.cases), 'case')}{times}", "")
    if setup.live and not options.resume:
        running.announce_calls(suite, setup.repeats)
    return running.finish(trials, f"cilab eval --resume --name {shlex.quote(name)}")


def report(results: Results, options: argparse.Namespace) -> None:
    metrics = all_metrics(results, options.root)
    try:
        running.save_reports(options, options.root, results, metrics)
        job_summary(lambda: results_markdown(results))
    finally:
        say(*text.result_lines(results, metrics), f"Stored as: {results.experiment.name}")
    results.require_some_answer()
    explain_stand_in(run=results)
