"""Holds today's results to the baseline, and works out the next baseline."""

import math
from collections.abc import Sequence

import msgspec

from cilab.errors import LabError, did_you_mean
from cilab.escaping import percent
from cilab.experiments import baseline as stored
from cilab.experiments.baseline import Baseline, BaselineCase
from cilab.experiments.cases import Case, digest
from cilab.experiments.results import Results
from cilab.experiments.stats import Pair, difference, fisher_rise

OFFLINE_REPEATS, LIVE_REPEATS = 150, 3
DEFAULT_SEED = 1
DEFAULT_MAX_ERROR_RATE = 0.05
FLOOR_MARGIN = 0.15
FEWEST_USEFUL_TRIALS = 400  # with fewer, a fall of 15 points is often missed

# A baseline is one frozen sample, and a lucky one stays lucky. So a fall must be large as well
# as significant.
DROP, DROP_Z = 0.075, 3.1
COLLAPSE, COLLAPSE_ALPHA = 0.30, 0.001


class Overlap(msgspec.Struct):
    """Today's suite beside the baseline's."""

    held: list[Case]  # what both have, unchanged
    changed: list[Case]  # as they are today
    lost: list[str]
    added: list[str]


def overlap(baseline: Baseline, cases: list[Case], code: dict[str, str]) -> Overlap:
    today = {case.id: case for case in cases}
    rewritten = {name for name, old in baseline.custom_checks.items() if code.get(name, old) != old}
    found = Overlap([], [], [], [])
    for old in baseline.cases:
        case = today.pop(old.id, None)
        if case is None:
            found.lost.append(f"{old.id} was removed")
        elif digest(case.input) != old.input_digest:
            found.lost.append(f"{old.id}: its input was changed")
            found.changed.append(case)
        elif altered := [
            key
            for key, value in old.checks.items()
            if case.checks.get(key) != value or key in rewritten
        ]:
            found.lost += [
                f"{old.id}: the check {key} was {'changed' if key in case.checks else 'removed'}"
                for key in altered
            ]
            found.changed.append(case)
        else:
            found.held.append(msgspec.structs.replace(case, checks=old.checks))
            found.added += [
                f"{old.id}: new check {key}" for key in case.checks if key not in old.checks
            ]
    found.added += [f"{case_id}: new case" for case_id in today]
    return found


def really_lower(pairs: Sequence[Pair]) -> bool:
    change = difference(pairs)
    return change.size <= -DROP and change.z < -DROP_Z


def collapsed(pairs: Sequence[Pair]) -> list[int]:
    return [
        index
        for index, (before, after) in enumerate(pairs)
        if before[0] / before[1] - after[0] / after[1] >= COLLAPSE - 1e-9
        and fisher_rise(after, before) <= COLLAPSE_ALPHA / len(pairs)
    ]


def paired(baseline: Baseline, results: Results) -> dict[str, Pair]:
    return {
        old.id: ((old.passed, baseline.repeats), (new.passed, new.total))
        for old in baseline.cases
        if (new := results.cases.get(old.id))
    }


def regressions(baseline: Baseline, results: Results, metrics: dict[str, float]) -> list[str]:
    """Why the gate is red; nothing if it is green."""
    counts, problems = results.counts, []
    rate = f"the pass rate, {percent(counts.rate)},"
    if counts.error_rate > baseline.max_error_rate:
        problems.append(
            f"{percent(counts.error_rate)} of trials were errors, and the limit is "
            f"{percent(baseline.max_error_rate)}. The first: {results.first_error}"
        )
    if counts.rate < baseline.min_pass_rate:
        problems.append(f"{rate} is under the floor of {percent(baseline.min_pass_rate)}")
    if not results.experiment.plan.live_model:
        by_id = paired(baseline, results)
        ids, pairs = list(by_id), list(by_id.values())
        if really_lower(pairs):
            problems.append(
                f"{rate} is lower than the baseline's {percent(held_rate(baseline, results))}"
            )
        for index in collapsed(pairs):
            (was, of), (now, total) = pairs[index]
            reason = results.cases[ids[index]].commonest_problem
            problems.append(f"{ids[index]} collapsed from {was}/{of} to {now}/{total} ({reason})")
    return problems + broken_limits(baseline, metrics)


def broken_limits(baseline: Baseline, metrics: dict[str, float]) -> list[str]:
    problems = []
    for name, limit in baseline.metrics.items():
        if name not in metrics:
            raise LabError(
                f'The baseline holds the metric "{name}", which this run lacks. {did_you_mean(name, metrics)}'
            )
        if limit.min is not None and metrics[name] < limit.min:
            problems.append(f"{name} is {metrics[name]:g}, under its limit of {limit.min:g}")
        if limit.max is not None and metrics[name] > limit.max:
            problems.append(f"{name} is {metrics[name]:g}, over its limit of {limit.max:g}")
    return problems


def held_rate(baseline: Baseline, results: Results) -> float:
    """The baseline's rate on the cases that ran today."""
    pairs = paired(baseline, results).values()
    return sum(before[0] for before, _ in pairs) / (len(pairs) * baseline.repeats)


def next_baseline(
    results: Results, metric_code: dict[str, str], old: Baseline | None, kept_floor: float = 0.0
) -> Baseline:
    """`kept_floor` is the part of the old floor that the new one may not go under."""
    plan, counts = results.experiment.plan, results.counts
    error_limit = old.max_error_rate if old else DEFAULT_MAX_ERROR_RATE
    if counts.error_rate > error_limit:
        raise LabError(
            f"The baseline was not moved: {percent(counts.error_rate)} of trials were errors. "
            f"The first: {results.first_error}"
        )
    # A small sample needs more room under it, or an unchanged prompt would hit the floor.
    margin = max(FLOOR_MARGIN, 3 * math.sqrt(counts.rate * (1 - counts.rate) / counts.total))
    floor = max(math.floor(max(counts.rate - margin, kept_floor) * 100 + 1e-9) / 100, 0)
    return Baseline(
        format=stored.FORMAT,
        prompt=plan.prompt,
        model=", ".join(sorted(results.models)) or "none",
        live=bool(plan.live_model),
        target=plan.target,
        cases_file=plan.cases_file,
        seed=plan.seed,
        repeats=plan.repeats,
        min_pass_rate=floor,
        max_error_rate=error_limit,
        metrics=old.metrics if old else {},
        custom_checks=plan.custom_checks,
        custom_metrics=metric_code,
        cases=[
            BaselineCase(
                case.id, got.passed, got.failed, got.errors, digest(case.input), case.checks
            )
            for case, got in zip(results.experiment.cases, results.cases.values(), strict=True)
        ],
    )
