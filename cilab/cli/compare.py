"""cilab compare"""

import argparse
from functools import partial
from pathlib import Path

from cilab import files, lab, report_files
from cilab.cli import GOOD, running
from cilab.cli import options as shared
from cilab.cli.output import job_summary, say
from cilab.cli.stand_in_notes import explain_stand_in
from cilab.errors import LabError
from cilab.escaping import one_line, plural
from cilab.experiments import before as baselined
from cilab.experiments import store, verdicts
from cilab.experiments.baseline import Baseline, default_baseline, load_baseline
from cilab.experiments.comparison import Comparison, compare, compare_early
from cilab.experiments.reports import text
from cilab.experiments.reports.data import comparison_data
from cilab.experiments.reports.markdown import comparison_markdown
from cilab.experiments.results import Results
from cilab.experiments.runner import Runner, Setup
from cilab.experiments.suite import Suite, load_suite, project_root
from cilab.experiments.targets import DEFAULT_TARGET, Target, load_target

SIDES = ("before", "after")
STORED_COUNTS = "the baseline's stored counts"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "stored", nargs="*", metavar="EXPERIMENT", help="two stored experiments: before, then after"
    )
    for side in SIDES:
        add(f"--{side}-prompt", metavar="TEXT|@FILE")
        add(f"--{side}-target", metavar="TARGET")
    add("--cases", type=Path, help=f"default: {lab.CASES}")
    add(
        "--stop-early",
        action=argparse.BooleanOptionalAction,
        help="stop at the first verdict; the default with --live",
    )
    add(
        "--max-calls",
        type=shared.whole_number(1, 10**9),
        metavar="N",
        help="for both sides together",
    )
    shared.add_running(parser)
    shared.add_resuming(parser)


def run(options: argparse.Namespace) -> int:
    root = project_root()
    result = _stored(options, root) if options.stored else _fresh(options, root)
    shared.save_json(options, lambda: comparison_data(result))
    running.save_junit(options, result.before, result.after)
    if options.html:
        from cilab.experiments.reports.html import comparison_page

        report_files.write(options.html, comparison_page(root, result))
    job_summary(lambda: comparison_markdown(result))
    plan = result.after.experiment.plan
    say(*text.comparison_lines(result), "", f"Seed: {plan.seed}. Calls: {result.calls}.")
    explain_stand_in(before=result.before, after=result.after)
    if not result.before.experiment.has_outputs:
        return GOOD
    if _what_ran(result.before) == _what_ran(result.after):
        say("Note: both sides had the same prompt. Change PROMPT, or give --before-prompt.")
    if running.grader_can_replay(plan):
        say("", "For findings.md:", text.comparison_record(result))
    return GOOD


def _what_ran(side: Results) -> tuple[str, ...]:
    plan = side.experiment.plan
    return plan.prompt, plan.target, plan.target_code, plan.live_model


def _stored(options: argparse.Namespace, root: Path) -> Comparison:
    running_options = [f"{side}_{what}" for side in SIDES for what in ("prompt", "target")]
    running_options += ["cases", "target", "repeats", "live"]
    if len(options.stored) != 2 or any(getattr(options, name) for name in running_options):
        raise LabError("Name exactly two stored experiments, and no prompt, target or cases.")
    before, after = (Results(store.load(root, name)) for name in options.stored)
    return compare(before, after)


def _fresh(options: argparse.Namespace, root: Path) -> Comparison:
    if options.resume and not options.name:
        raise LabError("Give --resume the --name of the comparison to finish.")
    options.name = options.name or store.new_name("compare")
    seed = shared.chosen_seed(options.seed)
    if options.resume:
        seed = store.load(root, f"{options.name}-after").plan.seed
    setup = running.setup_from(options, seed, 1)
    suite = load_suite(options.cases, root)
    after = load_target(options.after_target or options.target, root, _prompt(options.after_prompt))
    before = load_target(
        options.before_target or options.target, root, _prompt(options.before_prompt)
    )
    baseline = _baseline(options, root, before)
    if baseline is None:
        return _measured(options, suite, setup, before, after)

    rerun = baselined.rerun_of(baseline, before, root, setup, running.finish)
    if rerun is None:
        suite = baselined.comparable_part(baseline, suite, live=options.live)
        return _measured(options, suite, setup, baseline, after)
    result = _measured(options, suite, setup, rerun, after)
    if baselined.contradicts(baseline, result.before):
        say(f"The old prompt no longer scores as it did, so before is {STORED_COUNTS}.", "")
        return compare(baselined.stored_results(baseline, result.after.experiment), result.after)
    return result


def _baseline(options: argparse.Namespace, root: Path, target: Target) -> Baseline | None:
    """The baseline that says what came before. None if the options say it."""
    if options.before_prompt or options.before_target or options.after_target:
        return None
    path = default_baseline(root, live=options.live)
    baseline = load_baseline(path, root) if path.exists() else None
    if baseline and target.is_named(baseline.target, root):
        return baseline
    if options.after_prompt:
        return None
    raise LabError("No baseline says what came before. Give --before-prompt or --before-target.")


def _measured(
    options: argparse.Namespace,
    suite: Suite,
    setup: Setup,
    before: Target | Baseline,
    after: Target,
) -> Comparison:
    """Run each side that is a target, and compare them."""
    targets = {"after": after}
    if isinstance(before, Target):
        targets = {"before": before, "after": after}
    repeats = _repeats(options, suite, list(targets.values()))
    early = options.live if options.stop_early is None else options.stop_early
    setup.repeats = verdicts.looks(repeats)[0] if early else repeats
    runs = [
        Runner(suite, target, setup, f"{options.name}-{side}", resume=options.resume)
        for side, target in targets.items()
    ]

    times = f"up to {plural(repeats, 'repeat')}" if early else plural(repeats, "repeat")
    say(f"Comparing on {plural(len(suite.cases), 'case')}, {times} each")
    say(f"  before: {_described(before, after)}", f"  after:  {_described(after, before)}")
    if options.live:
        running.announce_calls(suite, len(runs) * repeats)
    say("")
    finish = partial(running.finish, resume_with=running.command_to_resume(options, options.name))

    def finish_both() -> tuple[Results, Results]:
        if isinstance(before, Baseline):
            return baselined.stored_results(before, runs[0].experiment), finish(runs[0])
        return finish(runs[0]), finish(runs[1])

    return compare_early(runs, repeats, finish_both) if early else compare(*finish_both())


def _repeats(options: argparse.Namespace, suite: Suite, targets: list[Target]) -> int:
    is_free = not options.live and all(target.name == DEFAULT_TARGET for target in targets)
    repeats: int = options.repeats or (
        verdicts.STAND_IN_REPEATS if is_free else verdicts.COSTLY_REPEATS
    )
    if options.max_calls:
        each_round = len(targets) * running.calls_per_repeat(suite)
        repeats = min(repeats, options.max_calls // each_round)
        if not repeats:
            raise LabError(f"One repeat of both sides takes {each_round} calls. Raise --max-calls.")
    return repeats


def _described(side: Target | Baseline, other: Target | Baseline) -> str:
    if isinstance(side, Baseline):
        return f"{STORED_COUNTS}, which today's code may no longer give"
    if isinstance(other, Target) and side.name != other.name:
        return f"{side.name}  {one_line(side.prompt)}"
    return one_line(side.prompt)


def _prompt(given: str | None) -> str | None:
    if given is None:
        return None
    prompt = files.read_text(given[1:]).strip() if given.startswith("@") else given
    if not prompt.strip():
        raise LabError("A prompt to compare is empty. Give its text, or @FILE.")
    return prompt
