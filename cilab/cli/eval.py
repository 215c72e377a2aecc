"""cilab eval, and the steps that evals/run_evals.py shows."""

import argparse
import shlex
from pathlib import Path

from cilab import lab
from cilab.cli import GOOD, Parser, running
from cilab.cli import options as shared
from cilab.cli.output import job_summary, say
from cilab.errors import LabError
from cilab.escaping import plural
from cilab.experiments import store
from cilab.experiments.metrics import built_in_metrics, custom_metrics
from cilab.experiments.reports import text
from cilab.experiments.reports.markdown import results_markdown
from cilab.experiments.results import Results
from cilab.experiments.runner import Run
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
    """Fill in what was left out: from the stored plan, if a run is being resumed."""
    options.root, options.prompt = root, None
    if not options.resume:
        return
    stored = store.load(root, options.name) if options.name else running.latest_unfinished(root)
    plan = stored.plan
    if options.repeats not in (None, plan.repeats):
        raise LabError(
            f'"{stored.name}" has {plural(plan.repeats, "repeat")}. Leave out --repeats.'
        )
    options.name, options.repeats = stored.name, plan.repeats
    options.cases = options.cases or root / plan.cases_file
    options.target = options.target or plan.target
    options.seed = plan.seed if options.seed is None else options.seed
    options.prompt = plan.prompt if plan.prompt_overridden else None
    options.live = options.live or bool(plan.live_model)


def run_trials(suite: Suite, target: Target, options: argparse.Namespace) -> Results:
    setup = running.setup_from(options, shared.chosen_seed(options.seed), options.repeats or 1)
    name = options.name or store.new_name("eval")
    trials = Run(suite, target, setup, name, resume=options.resume)
    times = f", {setup.repeats} times each" if setup.repeats > 1 else ""
    say(f"Running {plural(len(suite.cases), 'case')}{times}", "")
    if setup.live and not options.resume:
        running.announce_calls(suite, setup.repeats)
    return running.finish(trials, f"cilab eval --resume --name {shlex.quote(name)}")


def report(results: Results, options: argparse.Namespace) -> None:
    plan = results.experiment.plan
    answered = results.counts.errors < results.finished
    metrics = built_in_metrics(results) | (
        custom_metrics(results, options.root) if answered else {}
    )
    try:
        running.save_reports(options, options.root, results, metrics)
        job_summary(lambda: results_markdown(results))
    finally:
        say(*text.result_lines(results, metrics), f"Stored as: {results.experiment.name}")
    results.require_some_answer()
    if running.grader_can_replay(plan):
        say("", "For findings.md:", text.eval_record(results))
