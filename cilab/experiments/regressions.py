"""The gate's tests: is today really worse than the baseline, or only unlucky?

Together they call an unchanged feature worse less than once in a thousand runs, at any size.
"""

import math
from collections.abc import Sequence

from cilab.escaping import percent
from cilab.experiments.results import Counts, add_up, pair_of
from cilab.experiments.stats import Pair, difference, fisher_rise, wilson

FALL_Z = 3.4
CASE_ALPHA = 0.0005  # shared among the cases
ERRORS_ALPHA = 0.0001  # for the whole run, and again shared among the cases
COLLAPSE = 0.30  # a case's fall is called a collapse from this size
FLOOR_MARGIN = 0.15
_Z_95_POWER = 1.645

BeforeAndNow = tuple[Counts, Counts]


def regressions(cases: dict[str, BeforeAndNow]) -> list[str]:
    """Each way in which these cases have got worse by more than luck would explain."""
    cases = {name: (was, now) for name, (was, now) in cases.items() if now.total}
    if not cases:
        return []
    problems = []
    before, today = (add_up(list(side)) for side in zip(*cases.values(), strict=True))
    if _is_really_lower([pair_of(was, now) for was, now in cases.values()]):
        problems.append(
            f"the pass rate, {percent(today.rate)}, is lower than the baseline's {percent(before.rate)}"
        )
    if _errors_rose(before, today, ERRORS_ALPHA):
        problems.append(f"errors rose {_errors(before, today)}")
    return problems + list(case_regressions(cases).values())


def case_regressions(cases: dict[str, BeforeAndNow]) -> dict[str, str]:
    """Each case that has got worse by itself, and how."""
    found = {}
    for name, (was, now) in cases.items():
        if _errors_rose(was, now, ERRORS_ALPHA / len(cases)):
            found[name] = f"{name}: errors rose {_errors(was, now)}"
        elif now.rate < was.rate and fisher_rise(*pair_of(now, was)) <= CASE_ALPHA / len(cases):
            verb = "collapsed" if was.rate - now.rate >= COLLAPSE else "fell"
            found[name] = f"{name} {verb} from {was.passed}/{was.total} to {now.passed}/{now.total}"
    return found


def _is_really_lower(pairs: Sequence[Pair]) -> bool:
    return difference(pairs).corrected_z < -FALL_Z


def _errors_rose(was: Counts, now: Counts, alpha: float) -> bool:
    return now.errors > 0 and fisher_rise((was.errors, was.total), (now.errors, now.total)) <= alpha


def _errors(was: Counts, now: Counts) -> str:
    return f"from {was.errors}/{was.total} to {now.errors}/{now.total}"


def smallest_fall_caught(before: Counts, trials: int) -> float | None:
    """The fall that a run of this size finds 19 times in 20; None if even the largest may pass."""
    if not (before.total and trials):
        return None
    sizes = 1 / before.total + 1 / trials
    for points in range(1, int(before.rate * 100) + 1):
        lower = before.rate - points / 100
        pooled = (before.passed + lower * trials) / (before.total + trials)
        needed = FALL_Z * math.sqrt(pooled * (1 - pooled) * sizes) + sizes / 2
        spread = math.hypot(_spread(before.rate, before.total), _spread(lower, trials))
        if points / 100 - _Z_95_POWER * spread >= needed:
            return points / 100
    return None


def floor_under(counts: Counts) -> float:
    """15 points under the rate, or further if a sample this small could get there by luck."""
    z = FALL_Z / math.sqrt(2)  # the luck is shared between this run and a later one
    true_rate = wilson(counts.passed, counts.total, z)[0]
    return min(counts.rate - FLOOR_MARGIN, true_rate - z * _spread(true_rate, counts.total))


def _spread(rate: float, trials: int) -> float:
    return math.sqrt(max(rate * (1 - rate), 0) / trials)
