"""The arithmetic of rates. A sample is a pair: passes, and trials."""

import math
from collections.abc import Sequence
from functools import lru_cache

import msgspec

Z_95 = 1.959963984540054

Sample = tuple[int, int]
Pair = tuple[Sample, Sample]  # one case, before and after


def wilson(passed: int, total: int, z: float = Z_95) -> tuple[float, float]:
    """Wilson's score interval, which is never zero wide, even at 0% or 100%."""
    if not total:
        return 0.0, 1.0
    centre = (passed + z * z / 2) / (total + z * z)
    half = z * math.sqrt(passed * (total - passed) / total + z * z / 4) / (total + z * z)
    return (
        max(centre - half, 0.0) if passed else 0.0,
        min(centre + half, 1.0) if passed < total else 1.0,
    )


@lru_cache(maxsize=100_000)
def fisher_rise(before: Sample, after: Sample) -> float:
    """Fisher's exact one-sided p: the chance of a rise at least this large if nothing changed."""
    passes, trials = before[0] + after[0], before[1] + after[1]
    ways = _log_choose(trials, passes)
    tail = sum(
        math.exp(_log_choose(after[1], k) + _log_choose(before[1], passes - k) - ways)
        for k in range(after[0], min(passes, after[1]) + 1)
    )
    return min(tail, 1.0)


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


class Difference(msgspec.Struct):
    """After minus before, with each case compared only with itself."""

    size: float
    standard_error: float
    z: float  # Cochran-Mantel-Haenszel, signed
    corrected_z: float  # the same with a continuity correction, for a single look


def difference(pairs: Sequence[Pair]) -> Difference:
    excess = null_variance = size = variance = 0.0
    for (x, m), (y, n) in pairs:
        passes, trials = x + y, m + n
        excess += y - n * passes / trials
        null_variance += m * n * passes * (trials - passes) / (trials * trials * (trials - 1))
        size += y / n - x / m
        variance += _variance(x, m) + _variance(y, n)
    spread = math.sqrt(null_variance) or math.inf
    corrected = math.copysign(max(abs(excess) - 0.5, 0), excess)
    return Difference(
        size / len(pairs), math.sqrt(variance) / len(pairs), excess / spread, corrected / spread
    )


def _variance(passed: int, total: int) -> float:
    # Half a pass and half a failure are added, so that a few identical results prove little.
    rate = (passed + 0.5) / (total + 1)
    return rate * (1 - rate) / total
