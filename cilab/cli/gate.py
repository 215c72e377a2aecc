"""cilab gate"""

import argparse
from contextlib import nullcontext
from pathlib import Path

from cilab import files, lab
from cilab.cli import BAD, GOOD, running
from cilab.cli import options as shared
from cilab.cli.output import job_summary, say
from cilab.errors import LabError
from cilab.escaping import percent, plural
from cilab.experiments import gate, store
from cilab.experiments.baseline import Baseline, default_baseline, load_baseline
from cilab.experiments.metrics import built_in_metrics
from cilab.experiments.reports import text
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
        results.require_some_answer()
        if old and not options.update:
            decision = gate.check(old, path, results, root)
            headline = "Gate: red" if decision.problems else "Gate: green"
        else:
            code = runner.target.code_without_prompt(root)
            decision = gate.update(old, path, results, root, code, allow_lower=options.allow_lower)
            headline = (
                "The baseline was not moved" if decision.problems else "The baseline was moved"
            )
    _report(options, root, results, decision, headline)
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


def _report(
    options: argparse.Namespace,
    root: Path,
    results: Results,
    decision: gate.Decision,
    headline: str,
) -> None:
    baseline, remarks = decision.baseline, [f"Note: {note}" for note in decision.notes]
    if not (decision.problems or options.update):
        remarks.append(_reach(decision.could_catch))
    outcome: dict[str, object] = {
        "ok": not decision.problems,
        "problems": decision.problems,
        "notes": decision.notes,
        "could_catch": decision.could_catch,
    }
    running.save_reports(options, root, results, built_in_metrics(results), outcome)
    job_summary(lambda: results_markdown(results, headline, decision.problems + remarks))
    say(f"Ran {plural(len(results.cases), 'case')}, seed {results.experiment.plan.seed}", "")
    say(*text.case_lines(results), "")
    say(f"Pass rate: {text.rate(results.counts)}")
    say(f"95% interval: {text.interval(results.counts)}, for these cases only")
    say(f"Baseline: {text.rate(baseline.counts)}, floor {percent(baseline.min_pass_rate)}")
    say(*remarks, "")
    say(headline, *(f"  - {problem}" for problem in decision.problems))


def _reach(could_catch: float | None) -> str:
    """What a green gate has ruled out."""
    if could_catch is None:
        return "So few trials could catch no fall but one through the floor. Use more --repeats."
    return f"This run would catch a fall of {plural(round(could_catch * 100), 'point')}, 19 times in 20."
