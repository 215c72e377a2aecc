"""cilab gate"""

import argparse
from contextlib import nullcontext
from pathlib import Path

from cilab import files, lab, report_files
from cilab.cli import BAD, GOOD, running
from cilab.cli import options as shared
from cilab.cli.output import job_summary, say
from cilab.errors import LabError
from cilab.escaping import percent, plural
from cilab.experiments import gate, store
from cilab.experiments.baseline import Baseline, default_baseline, load_baseline
from cilab.experiments.metrics import built_in_metrics
from cilab.experiments.reports import text
from cilab.experiments.reports.data import gate_data
from cilab.experiments.reports.markdown import results_markdown
from cilab.experiments.results import Results
from cilab.experiments.runner import Runner
from cilab.experiments.suite import load_suite, project_root
from cilab.experiments.targets import load_target


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--update", action="store_true", help="move the baseline to today's results")
    add("--allow-lower", action="store_true", help="let --update move it down")
    add(
        "--baseline", type=Path, help=f"default: {lab.BASELINE}, or with --live {lab.LIVE_BASELINE}"
    )
    add("--cases", type=Path, help="default: the baseline's")
    shared.add_running(parser)
    shared.add_resuming(parser)


def run(options: argparse.Namespace) -> int:
    if options.allow_lower and not options.update:
        raise LabError("--allow-lower goes with --update.")
    root = project_root()
    with files.locked(root, "baseline") if options.update else nullcontext():
        if options.resume:
            running.take_stored_options(options, root, "gate")
        path, old = _baseline(options, root)
        runner = _runner(options, root, old)
        if options.live and not options.resume:
            running.announce_calls(runner.suite, runner.setup.repeats)
        results = running.finish(runner, running.command_to_resume(options, runner.experiment.name))
        if not results.has_an_answer:
            running.save_page(options, root, results, {})
            job_summary(lambda: results_markdown(results, "Gate: could not run"))
        results.require_some_answer()
        if old and not options.update:
            decision = gate.check(old, path, results, root)
        else:
            code = runner.target.code_without_prompt(root)
            decision = gate.update(old, path, results, root, code, allow_lower=options.allow_lower)
    _save_reports(options, root, results, decision)
    _print(results, decision)
    return BAD if decision.problems else GOOD


def _baseline(options: argparse.Namespace, root: Path) -> tuple[Path, Baseline | None]:
    """Its path, and what is there: nothing only if this run is to make it."""
    path = (options.baseline or default_baseline(root, live=options.live)).absolute()
    if options.update and not path.exists():
        return path, None
    old = load_baseline(path, root)
    if old.live and not options.live:
        raise LabError(f"{path.name} was measured on a live model. Add --live.")
    if options.update and options.live and not old.live:
        if options.baseline:
            raise LabError(f"{path.name} was measured offline. Name another --baseline.")
        return root / lab.LIVE_BASELINE, None
    return path, old


def _runner(options: argparse.Namespace, root: Path, old: Baseline | None) -> Runner:
    suite = load_suite(options.cases or (root / old.cases_file if old else None), root)
    target = load_target(options.target or (old.target if old else None), root)
    repeats = gate.LIVE_REPEATS if options.live else gate.OFFLINE_REPEATS
    if old and old.live == options.live:
        repeats = old.repeats
    if (options.repeats or repeats) < repeats and not (options.live or options.update):
        raise LabError(
            f"Under the baseline's {repeats} repeats, a real fall could pass. Leave out --repeats."
        )
    seed = options.seed
    if seed is None:
        seed = old.seed if old else gate.DEFAULT_SEED
    setup = running.setup_from(options, seed, options.repeats or repeats)
    name = options.name or store.new_name("gate")
    return Runner(suite, target, setup, name, resume=options.resume)


def _save_reports(
    options: argparse.Namespace, root: Path, results: Results, decision: gate.Decision
) -> None:
    metrics = built_in_metrics(results)
    shared.save_json(options, lambda: gate_data(results, metrics, decision))
    running.save_junit(options, results)
    if options.html:
        from cilab.experiments.reports.html import gate_page

        report_files.write(options.html, gate_page(root, results, metrics, decision))
    remarks = decision.problems + text.gate_remarks(decision)
    job_summary(lambda: results_markdown(results, decision.headline, remarks))


def _print(results: Results, decision: gate.Decision) -> None:
    baseline = decision.baseline
    say(f"Ran {plural(len(results.cases), 'case')}, seed {results.experiment.plan.seed}", "")
    say(*text.case_lines(results), "")
    say(f"Pass rate: {text.rate(results.counts)}")
    say(f"95% interval: {text.interval(results.counts)}, for these cases only")
    say(f"Baseline: {text.rate(baseline.counts)}, floor {percent(baseline.min_pass_rate)}")
    say(*text.gate_remarks(decision), "")
    say(decision.headline, *(f"  - {problem}" for problem in decision.problems))
