"""cilab compare"""

import argparse
import shlex
import sys
from functools import partial
from pathlib import Path

from cilab import files, lab
from cilab.cli import GOOD, running
from cilab.cli import options as shared
from cilab.cli.output import job_summary, say
from cilab.errors import LabError
from cilab.escaping import one_line, plural
from cilab.experiments import store, verdicts
from cilab.experiments.baseline import load_baseline
from cilab.experiments.comparison import Comparison, compare, compare_early
from cilab.experiments.reports import text
from cilab.experiments.reports.data import comparison_data
from cilab.experiments.reports.markdown import comparison_markdown
from cilab.experiments.results import Results
from cilab.experiments.runner import Run
from cilab.experiments.suite import load_suite, project_root
from cilab.experiments.targets import DEFAULT_TARGET, Target, load_target

STAND_IN_REPEATS, COSTLY_REPEATS = 100, 40
SIDES = ("before", "after")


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

        files.write(options.html, comparison_page(root, result))
    job_summary(lambda: comparison_markdown(result))
    plan = result.after.experiment.plan
    say(*text.comparison_lines(result), "", f"Seed: {plan.seed}. Calls: {result.calls}.")
    earlier = result.before.experiment.plan
    if (earlier.prompt, earlier.target_code, earlier.target, earlier.live_model) == (
        plan.prompt,
        plan.target_code,
        plan.target,
        plan.live_model,
    ):
        say("Note: both sides had the same prompt. Change PROMPT, or give --before-prompt.")
    if running.grader_can_replay(plan):
        say("", "For findings.md:", text.comparison_record(result))
    return GOOD


def _stored(options: argparse.Namespace, root: Path) -> Comparison:
    running_options = [f"{side}_{what}" for side in SIDES for what in ("prompt", "target")]
    running_options += ["cases", "target", "repeats", "live"]
    if len(options.stored) != 2 or any(getattr(options, name) for name in running_options):
        raise LabError("Name exactly two stored experiments, and no prompt, target or cases.")
    before, after = (Results(store.load(root, name)) for name in options.stored)
    return compare(before, after)


def _fresh(options: argparse.Namespace, root: Path) -> Comparison:
    suite = load_suite(options.cases, root)
    targets = _targets(options, root)
    is_free = not options.live and all(target.name == DEFAULT_TARGET for target in targets)
    repeats = options.repeats or (STAND_IN_REPEATS if is_free else COSTLY_REPEATS)
    if options.max_calls:
        each_round = 2 * running.calls_per_repeat(suite)
        repeats = min(repeats, options.max_calls // each_round)
        if not repeats:
            raise LabError(f"One repeat of both sides takes {each_round} calls. Raise --max-calls.")
    early = options.live if options.stop_early is None else options.stop_early
    if options.resume and not options.name:
        raise LabError("Give --resume the --name of the comparison to finish.")
    name = options.name or store.new_name("compare")
    seed = (
        store.load(root, f"{name}-before").plan.seed
        if options.resume
        else shared.chosen_seed(options.seed)
    )

    setup = running.setup_from(options, seed, verdicts.looks(repeats)[0] if early else repeats)
    before, after = (
        Run(suite, target, setup, f"{name}-{side}", resume=options.resume)
        for side, target in zip(SIDES, targets, strict=True)
    )
    say(
        f"Comparing on {plural(len(suite.cases), 'case')}, {'up to ' * early}{plural(repeats, 'repeat')} each"
    )
    for side, target in zip(("before:", "after: "), targets, strict=True):
        shown = [target.name] * (targets[0].name != targets[1].name) + [one_line(target.prompt)]
        say(f"  {side} {'  '.join(shown)}")
    if options.live:
        running.announce_calls(suite, 2 * repeats)
    say("")
    again = [] if options.resume else ["--resume", "--name", name]
    finish = partial(running.finish, resume_with=shlex.join(["cilab", *sys.argv[1:], *again]))
    return (
        compare_early(before, after, repeats, finish)
        if early
        else compare(finish(before), finish(after))
    )


def _targets(options: argparse.Namespace, root: Path) -> list[Target]:
    prompts = [_prompt(options.before_prompt), _prompt(options.after_prompt)]
    names = [options.before_target or options.target, options.after_target or options.target]
    if prompts[0] is None and not (options.before_target or options.after_target):
        path = root / lab.BASELINE
        baseline = load_baseline(path) if path.exists() else None
        if baseline and load_target(names[0], root).name.replace(
            ".py:", ":"
        ) == baseline.target.replace(".py:", ":"):
            prompts[0] = baseline.prompt
        elif prompts[1] is None:
            raise LabError(
                "No baseline says what came before. Give --before-prompt or --before-target."
            )
    return [load_target(name, root, prompt) for name, prompt in zip(names, prompts, strict=True)]


def _prompt(given: str | None) -> str | None:
    if given is None:
        return None
    prompt = files.read_text(given[1:]).strip() if given.startswith("@") else given
    if not prompt.strip():
        raise LabError("A prompt to compare is empty. Give its text, or @FILE.")
    return prompt
