"""How often the comparison and the gate are right, by seeded simulation: python -m benchmarks.verdict_rates"""

from collections import Counter
from random import Random

from benchmarks.timing import row
from cilab.experiments import gate, verdicts
from cilab.experiments.regressions import floor_under, regressions
from cilab.experiments.results import Counts, add_up
from cilab.experiments.stats import Pair

COMPARISONS, BASELINES, SEEDS_EACH = 4000, 5000, 10
PROFILES = {"equal": [0.62] * 8, "unequal": [0.15, 0.3, 0.45, 0.6, 0.75, 0.85, 0.9, 0.96]}
GOOD_PROFILES = {
    "equal, 92%": [0.92] * 8,
    "unequal, 92%": [0.8, 0.85, 0.9, 0.93, 0.95, 0.96, 0.98, 0.99],
}

chance = Random(2027)


def passes(rate: float, repeats: int) -> int:
    return sum(chance.random() < rate for _ in range(repeats))


def shifted(rates: list[float], change: float) -> list[float]:
    """The same change overall, shared among the cases by the room that each has."""
    room = [1 - rate if change > 0 else rate for rate in rates]
    return [
        rate + change * len(rates) * own / sum(room) for rate, own in zip(rates, room, strict=True)
    ]


def comparison(before: list[float], after: list[float], early: bool) -> tuple[str, int]:
    pairs: list[Pair] = [((0, 0), (0, 0))] * len(before)
    for look in verdicts.looks(40) if early else [40]:
        pairs = [
            ((x + passes(old, look - done), look), (y + passes(new, look - done), look))
            for ((x, done), (y, _)), old, new in zip(pairs, before, after, strict=True)
        ]
        name = verdicts.decide(pairs, many_looks=early, last_look=look == 40).name
        if name != verdicts.CANNOT_TELL:
            break
    return name, 2 * look * len(before)


def outcome(before: list[float], after: list[float], counted: set[str], early: bool) -> str:
    results = [comparison(before, after, early) for _ in range(COMPARISONS)]
    names = Counter(name for name, _ in results)
    share = f"{sum(names[name] for name in counted) / COMPARISONS:.1%}"
    if not early:
        return share
    return f"{share} in {sum(calls for _, calls in results) / COMPARISONS:.0f} calls"


def sample(rates: list[float], repeats: int) -> list[Counts]:
    passed = [passes(rate, repeats) for rate in rates]
    return [Counts(count, repeats - count) for count in passed]


def red_share(before: list[float], after: list[float], repeats: int = gate.OFFLINE_REPEATS) -> str:
    red = 0
    for _ in range(BASELINES):
        baseline = sample(before, repeats)
        floor = floor_under(add_up(baseline))
        for _ in range(SEEDS_EACH):
            today = sample(after, repeats)
            cases = {str(n): pair for n, pair in enumerate(zip(baseline, today, strict=True))}
            red += add_up(today).rate < floor or bool(regressions(cases))
    return f"{red / (BASELINES * SEEDS_EACH):.3%}"


def main() -> None:
    for profile, rates in PROFILES.items():
        apart = [0.37, 0.87, *rates[2:]]
        scenarios = {
            "unchanged, called changed": (rates, rates, {"better", "worse", "moved"}),
            **{
                f"{change * 100:+.0f} points, found": (
                    rates,
                    shifted(rates, change),
                    {"better" if change > 0 else "worse"},
                )
                for change in (0.15, -0.15, 0.3, -0.3)
            },
            "two cases swap, moved": (apart, [0.87, 0.37, *rates[2:]], {"moved"}),
        }
        for name, scenario in scenarios.items():
            row(profile, name, outcome(*scenario, True), outcome(*scenario, False))
    for profile, rates in (PROFILES | GOOD_PROFILES).items():
        fall = -0.07 if profile in GOOD_PROFILES else -0.15
        row(
            profile,
            f"gate red: unchanged; unchanged and live; {fall * 100:.0f} points",
            red_share(rates, rates),
            red_share(rates, rates, gate.LIVE_REPEATS),
            red_share(rates, shifted(rates, fall)),
        )


if __name__ == "__main__":
    main()
