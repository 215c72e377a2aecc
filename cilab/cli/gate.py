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
from cilab.experiments import gate
from cilab.experiments.baseline import Baseline, load_baseline
from cilab.experiments.gating import Decision, Gate
from cilab.experiments.metrics import built_in_metrics
from cilab.experiments.reports import text
from cilab.experiments.reports.markdown import results_markdown
from cilab.experiments.suite import load_suite, project_root
from cilab.experiments.targets import load_target


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--update", action="store_true", help="move the baseline to today's results")
    add("--allow-lower", action="store_true", help="let --update move it down")
    add("--baseline", type=Path, help=f"default: {lab.BASELINE}")
    add("--cases", type=Path, help="default: the baseline's")
    shared.add_running(parser)


def run(options: argparse.Namespace) -> int:
    if options.allow_lower and not options.update:
        raise LabError("--allow-lower goes with --update.")
    root = project_root()
    path = options.baseline or root / lab.BASELINE
    with files.locked(root, "baseline") if options.update else nullcontext():
        if options.update:
            old = load_baseline(path) if path.exists() else None
            decision = _gate(options, root, old).update(path, old, options.allow_lower)
            headline = (
                "The baseline was not moved" if decision.problems else "The baseline was moved"
            )
        else:
            baseline = load_baseline(path)
            decision = _gate(options, root, baseline).check(baseline)
            headline = "Gate: red" if decision.problems else "Gate: green"
    _report(options, root, decision, headline)
    return BAD if decision.problems else GOOD


def _gate(options: argparse.Namespace, root: Path, old: Baseline | None) -> Gate:
    suite = load_suite(options.cases or (root / old.cases_file if old else None), root)
    target = load_target(options.target or (old.target if old else None), root)
    repeats = gate.LIVE_REPEATS if options.live else gate.OFFLINE_REPEATS
    if old and old.live == options.live:
        repeats = old.repeats
    seed = options.seed if options.seed is not None else old.seed if old else gate.DEFAULT_SEED
    setup = running.setup_from(options, seed, options.repeats or repeats)
    if setup.live:
        running.announce_calls(suite, setup.repeats)
    return Gate(suite, target, setup, running.finish)


def _report(options: argparse.Namespace, root: Path, decision: Decision, headline: str) -> None:
    results, baseline = decision.results, decision.baseline
    outcome: dict[str, object] = {
        "ok": not decision.problems,
        "problems": decision.problems,
        "notes": decision.notes,
    }
    if results:
        running.save_reports(options, root, results, built_in_metrics(results), outcome)
        job_summary(lambda: results_markdown(results, headline, decision.problems + decision.notes))
        say(f"Ran {plural(len(results.cases), 'case')}, seed {results.experiment.plan.seed}", "")
        say(*text.case_lines(results), "")
        say(f"Pass rate: {text.rate(results.counts)}")
        say(f"95% interval: {text.interval(results.counts)}, for these cases only")
    else:
        shared.save_json(options, lambda: outcome)
    say(f"Baseline: {text.rate(baseline.counts)}, floor {percent(baseline.min_pass_rate)}")
    say(*(f"Note: {note}" for note in decision.notes), "")
    say(headline, *(f"  - {problem}" for problem in decision.problems))
