"""Holds one run of every case to the baseline, or makes it the next baseline."""

import math
from pathlib import Path

import msgspec

from cilab import files
from cilab.errors import LabError, did_you_mean
from cilab.escaping import percent
from cilab.experiments.baseline import FORMAT, Baseline, BaselineCase
from cilab.experiments.cases import digest
from cilab.experiments.metrics import built_in_metrics, custom_metrics, metric_digests
from cilab.experiments.overlap import Match, Overlap, before_and_now, overlap
from cilab.experiments.regressions import (
    case_regressions,
    floor_under,
    regressions,
    smallest_fall_caught,
)
from cilab.experiments.results import Counts, Results, add_up

OFFLINE_REPEATS, LIVE_REPEATS = 150, 3
DEFAULT_SEED = 1
DEFAULT_MAX_ERROR_RATE = 0.05
_TO_ACCEPT = "if you mean it, run cilab gate --update"


class Decision(msgspec.Struct, kw_only=True):
    baseline: Baseline  # as it is now
    held_to: Baseline | None  # as it was before this run
    problems: list[str]
    notes: list[str]
    is_update: bool = False
    could_catch: float | None = None  # the smallest fall that would have turned it red

    @property
    def headline(self) -> str:
        if self.is_update:
            return "The baseline was not moved" if self.problems else "The baseline was moved"
        return "Gate: red" if self.problems else "Gate: green"


class Standing(msgspec.Struct):
    """How one of today's cases stands beside the baseline."""

    kind: str
    before: Counts | None = None


class _Common(msgspec.Struct):
    """What the cases that both have scored then, and score now on the same checks."""

    before: Counts
    now: Counts
    regressions: list[str]


def check(baseline: Baseline, path: Path, results: Results, root: Path) -> Decision:
    """Red if anything that the baseline holds got worse or was changed, or anything new never passes."""
    shared = _overlap(baseline, results)
    held = _common(shared.held, results)
    problems = [f"{change}; {_TO_ACCEPT}" for change in shared.lost]
    notes = _model_change(baseline, results)
    if shared.added and not shared.lost:
        notes.append(f"the baselined cases and checks alone score {percent(held.now.rate)}")
    notes += [f"{added}; cilab gate --update adds it to the baseline" for added in shared.added]

    if too_many := _too_many_errors(results, baseline.max_error_rate):
        problems.append(too_many)
    if shared.held and held.now.rate < baseline.min_pass_rate:
        problems.append(_under_the_floor(held, baseline))
    problems += held.regressions + list(_never_passing(shared, results).values())
    problems += _broken_limits(baseline, results, root)

    decision = Decision(
        baseline=baseline,
        held_to=baseline,
        problems=problems,
        notes=notes,
        could_catch=smallest_fall_caught(held.before, held.now.total),
    )
    _hold_metric_code(decision, path, results, root)
    return decision


def update(
    old: Baseline | None,
    path: Path,
    results: Results,
    root: Path,
    target_code: str,
    *,
    allow_lower: bool,
) -> Decision:
    """Write the next baseline, unless that would lower the bar without `allow_lower`."""
    if too_many := _too_many_errors(results, _error_limit(old)):
        raise LabError(f"The baseline was not moved: {too_many}")
    floor = floor_under(results.counts)
    notes = [f"{name} never passed" for name, case in results.cases.items() if not case.passed]
    if old:
        shared = _overlap(old, results)
        common = _common(shared.matches, results)
        lowering = _ways_down(old, shared, common, results)
        problems = [
            f"{why}; change that limit in {path.name}" for why in _broken_limits(old, results, root)
        ]
        if not allow_lower:
            problems += [f"{why}; add --allow-lower if you mean it" for why in lowering]
        if problems:
            return Decision(baseline=old, held_to=old, problems=problems, notes=[], is_update=True)
        if not lowering:  # a floor set by hand stays, lowered only by what harder cases cost
            cost = max(old.counts.rate - results.counts.rate, 0)
            floor = max(floor, min(old.min_pass_rate - cost, results.counts.rate))
        notes += _model_change(old, results) + shared.lost + shared.added

    new = _measured(results, root, target_code, floor, old)
    files.write_json(path, new)
    return Decision(baseline=new, held_to=old, problems=[], notes=notes, is_update=True)


def standings(baseline: Baseline | None, results: Results) -> dict[str, Standing]:
    """For a report: what the gate makes of each case."""
    found = {name: Standing("new case") for name in results.cases}
    if baseline is None:
        return found
    shared = _overlap(baseline, results)
    for match in shared.matches:
        standing = found[match.case.id] = Standing("holds", match.old.counts)
        if match.changes:
            standing.kind = "changed"
        elif match.new_checks:
            standing.kind = "new check"
    for name in _never_passing(shared, results):
        found[name].kind = "never passes"
    for name in case_regressions(before_and_now(shared.held, results)):
        found[name].kind = "worse"
    return found


def _measured(
    results: Results, root: Path, target_code: str, floor: float, old: Baseline | None
) -> Baseline:
    """This run as a baseline, with the limits that a person set in the old one."""
    plan = results.experiment.plan
    return Baseline(
        format=FORMAT,
        prompt=plan.prompt,
        model=_models(results),
        live=bool(plan.live_model),
        live_model=plan.live_model,
        target=plan.target,
        target_code=target_code,
        cases_file=plan.cases_file,
        seed=plan.seed,
        repeats=plan.repeats,
        min_pass_rate=max(math.floor(floor * 100 + 1e-9) / 100, 0),
        max_error_rate=_error_limit(old),
        metrics=old.metrics if old else {},
        custom_checks=plan.custom_checks,
        custom_metrics=metric_digests(results, root),
        cases=[
            BaselineCase(
                case.id, got.passed, got.failed, got.errors, digest(case.input), case.checks
            )
            for case, got in zip(results.experiment.cases, results.cases.values(), strict=True)
        ],
    )


def _ways_down(old: Baseline, shared: Overlap, common: _Common, results: Results) -> list[str]:
    """How an update would lower the bar. Adding harder cases or checks does not."""
    ways = [*_never_passing(shared, results).values(), *common.regressions]
    repeats = results.experiment.plan.repeats
    if repeats < old.repeats:
        ways.append(f"{repeats} repeats would notice less than the baseline's {old.repeats}")
    if common.now.rate < common.before.rate:
        ways.append(
            f"the baselined cases fell from {percent(common.before.rate)} to {percent(common.now.rate)}"
        )
    elif shared.matches and common.now.rate < old.min_pass_rate:
        ways.append(_under_the_floor(common, old))
    if shared.removed and results.counts.rate < old.counts.rate:
        ways.append(
            f"with {shared.removed[0]} gone, the rate falls from {percent(old.counts.rate)} "
            f"to {percent(results.counts.rate)}"
        )
    return ways


def _overlap(baseline: Baseline, results: Results) -> Overlap:
    return overlap(baseline, results.experiment.cases, results.experiment.plan.custom_checks)


def _common(matches: list[Match], results: Results) -> _Common:
    cases = before_and_now(matches, results)
    return _Common(
        add_up([before for before, _ in cases.values()]),
        add_up([now for _, now in cases.values()]),
        regressions(cases),
    )


def _under_the_floor(common: _Common, baseline: Baseline) -> str:
    rate, floor = percent(common.now.rate), percent(baseline.min_pass_rate)
    return f"the pass rate, {rate}, is under the floor of {floor}"


def _error_limit(baseline: Baseline | None) -> float:
    return baseline.max_error_rate if baseline else DEFAULT_MAX_ERROR_RATE


def _too_many_errors(results: Results, limit: float) -> str | None:
    if results.counts.error_rate <= limit:
        return None
    return (
        f"{percent(results.counts.error_rate)} of trials were errors, and the limit is "
        f"{percent(limit)}. The first: {results.first_error}"
    )


def _never_passing(shared: Overlap, results: Results) -> dict[str, str]:
    """With nothing to compare them with, this is all that can be asked of new cases and checks."""
    new = {case.id: "it is new" for case in shared.new_cases}
    for match in shared.matches:
        if match.new_checks and match.old.passed:
            new[match.case.id] = f"it has the new check {', '.join(match.new_checks)}"
    return {
        name: f"{name} never passes, and {why} ({results.cases[name].commonest_problem})"
        for name, why in new.items()
        if not results.cases[name].passed
    }


def _models(results: Results) -> str:
    return ", ".join(sorted(results.models)) or "none"


def _model_change(baseline: Baseline, results: Results) -> list[str]:
    asked_for = results.experiment.plan.live_model
    if baseline.live_model and baseline.live_model != asked_for:
        return [f"the model has changed, from {baseline.live_model} to {asked_for}"]
    if baseline.model != _models(results):
        return [f"the model has changed, from {baseline.model} to {_models(results)}"]
    return []


def _broken_limits(baseline: Baseline, results: Results, root: Path) -> list[str]:
    if not baseline.metrics:
        return []
    metrics = built_in_metrics(results)
    if baseline.metrics.keys() - metrics.keys():
        metrics |= custom_metrics(results, root)
    problems = []
    for name, limit in baseline.metrics.items():
        if name not in metrics:
            hint = did_you_mean(name, metrics)
            raise LabError(f'The baseline holds the metric "{name}", which this run lacks. {hint}')
        if limit.min is not None and metrics[name] < limit.min:
            problems.append(f"{name} is {metrics[name]:g}, under its limit of {limit.min:g}")
        if limit.max is not None and metrics[name] > limit.max:
            problems.append(f"{name} is {metrics[name]:g}, over its limit of {limit.max:g}")
    return problems


def _hold_metric_code(decision: Decision, path: Path, results: Results, root: Path) -> None:
    """A limit means nothing if its metric can be rewritten, so the baseline holds the code too."""
    baseline = decision.baseline
    digests = metric_digests(results, root) if baseline.metrics else {}
    for name in sorted(digests.keys() & baseline.metrics.keys()):
        if name not in baseline.custom_metrics and _is_being_edited(path):
            baseline.custom_metrics[name] = digests[name]
            files.write_json(path, baseline)
            decision.notes.append(f"the code of {name} is now recorded in {path.name}")
        elif name not in baseline.custom_metrics:
            decision.problems.append(
                f"the baseline limits {name}, but has no record of its code; {_TO_ACCEPT}"
            )
        elif baseline.custom_metrics[name] != digests[name]:
            decision.problems.append(f"the metric {name} was changed; {_TO_ACCEPT}")


def _is_being_edited(path: Path) -> bool:
    """False for a file just as it was committed, as in CI, where a change to it would be lost."""
    from cilab.git import ask_git

    is_tracked = ask_git(path.parent, "ls-files", "--", path.name)
    return not is_tracked or bool(ask_git(path.parent, "status", "--porcelain", "--", path.name))
