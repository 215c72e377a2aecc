"""What the commands that run trials share: progress, advice on resuming, and reports."""

import argparse
import shlex
from pathlib import Path

from cilab import lab, report_files
from cilab.checks.rules import JUDGE
from cilab.cli.options import save_json
from cilab.cli.output import progress_bar, say
from cilab.errors import LabError
from cilab.escaping import plural
from cilab.experiments import store
from cilab.experiments.reports.data import results_data
from cilab.experiments.results import Results, overall_counts
from cilab.experiments.runner import Runner, Setup
from cilab.experiments.store import Plan
from cilab.experiments.suite import Suite
from cilab.experiments.targets import DEFAULT_TARGET
from cilab.models import context


def setup_from(options: argparse.Namespace, seed: int, repeats: int) -> Setup:
    return Setup(
        seed=seed, repeats=repeats, live=options.live, jobs=options.jobs, timeout=options.timeout
    )


def grader_can_replay(plan: Plan) -> bool:
    return (plan.target, plan.cases_file, plan.live_model) == (DEFAULT_TARGET, lab.CASES, "")


def calls_per_repeat(suite: Suite) -> int:
    return sum(1 + (JUDGE in case.checks) for case in suite.cases)


def announce_calls(suite: Suite, rounds: int) -> None:
    """Before a live run: what it may cost."""
    from cilab.models import settings

    hosted = settings.from_environment()
    calls = rounds * calls_per_repeat(suite)
    pace = (
        f", which takes up to {calls / hosted.per_minute:.1f} minutes" if hosted.per_minute else ""
    )
    say(f"This may make up to {calls:,} calls to {hosted.model}{pace}.")
    if hosted.on_google and calls > settings.FREE_PER_DAY:
        say(
            f"The free tier allows about {settings.FREE_PER_DAY} a day. A run that is stopped can be resumed."
        )


def take_stored_options(options: argparse.Namespace, root: Path, kind: str = "") -> Plan:
    """For --resume: fill in each option that was left out, from the run that is to be finished."""
    stored = store.load(root, options.name) if options.name else _latest_unfinished(root, kind)
    plan = stored.plan
    if options.repeats not in (None, plan.repeats):
        repeats = plural(plan.repeats, "repeat")
        raise LabError(f'"{stored.name}" has {repeats}. Leave out --repeats.')
    options.name, options.repeats = stored.name, plan.repeats
    options.cases = options.cases or root / plan.cases_file
    options.target = options.target or plan.target
    options.seed = plan.seed if options.seed is None else options.seed
    options.live = options.live or bool(plan.live_model)
    return plan


def _latest_unfinished(root: Path, kind: str) -> store.Experiment:
    """The newest experiment that has trials left to run, and whose name starts with `kind`."""
    for experiment in store.readable(root):
        if (
            experiment.name.startswith(kind)
            and overall_counts(experiment).total < experiment.plan.trial_count
        ):
            return experiment
    raise LabError("No unfinished run was found. Give its --name, or leave out --resume.")


def command_to_resume(options: argparse.Namespace, name: str) -> str:
    """This very command, with what it needs to carry on."""
    more = [] if options.resume else ["--resume", "--name", name]
    return shlex.join([*options.typed, *more])


def finish(run: Runner, resume_with: str = "") -> Results:
    """Run the missing trials. If that stops early, say how to carry on."""

    def kept() -> str:
        if not resume_with:
            return ""
        done, total = run.results.finished, run.experiment.plan.trial_count
        return f"{done} of {total} trials are saved. To finish: {resume_with}"

    unseeded = context.unseeded_calls()
    try:
        with progress_bar("Trials") as report:
            results = run.finish(report)
    except KeyboardInterrupt:
        raise KeyboardInterrupt(kept()) from None
    except LabError as error:
        raise LabError(f"{error}\n{kept()}") from None
    if context.unseeded_calls() > unseeded:
        say("The seed cannot repeat this run: the target asks from its own threads. Use --jobs 1.")
    return results


def save_reports(
    options: argparse.Namespace, root: Path, results: Results, metrics: dict[str, float]
) -> None:
    save_json(options, lambda: results_data(results, metrics))
    save_junit(options, results)
    save_page(options, root, results, metrics)


def save_page(
    options: argparse.Namespace, root: Path, results: Results, metrics: dict[str, float]
) -> None:
    if options.html:
        from cilab.experiments.reports.html import results_page

        report_files.write(options.html, results_page(root, results, metrics))


def save_junit(options: argparse.Namespace, *runs: Results) -> None:
    if options.junit:
        from cilab.experiments.reports.junit import junit_xml

        report_files.write(options.junit, junit_xml(*runs))
