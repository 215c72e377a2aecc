"""Numbers about a whole experiment: the built-in ones, and those in my_metrics.py."""

import math
from pathlib import Path

from cilab.errors import LabError, describe
from cilab.experiments.guard import guarded
from cilab.experiments.results import Results
from cilab.experiments.suite import METRICS_FILE, companion
from cilab.experiments.user_code import public_functions


def all_metrics(results: Results, root: Path) -> dict[str, float]:
    """The built-in metrics, and the custom ones if there is any answer for them to measure."""
    if not results.has_an_answer:
        return built_in_metrics(results)
    return built_in_metrics(results) | custom_metrics(results, root)


def built_in_metrics(results: Results) -> dict[str, float]:
    counts = results.counts
    metrics = {"pass_rate": counts.rate, "error_rate": counts.error_rate}
    if results.confusion:
        right = sum(
            count for (wanted, given), count in results.confusion.items() if wanted == given
        )
        metrics["accuracy"] = right / results.confusion.total()
    if (agreement := consistency(results)) is not None:
        metrics["consistency"] = agreement
    if seconds := sorted(results.seconds):
        metrics["latency_median"] = seconds[math.ceil(len(seconds) * 0.5) - 1]
        metrics["latency_p95"] = seconds[math.ceil(len(seconds) * 0.95) - 1]
    return metrics | {"tokens_in": results.tokens_in, "tokens_out": results.tokens_out}


def consistency(results: Results) -> float | None:
    """The chance that two repeats of one case have the same outcome."""
    if results.experiment.plan.repeats < 2 or not results.has_an_answer:
        return None
    alike = pairs = 0
    for case in results.cases.values():
        alike += sum(math.comb(count, 2) for count in (case.passed, case.failed, case.errors))
        pairs += math.comb(case.total, 2)
    return alike / pairs if pairs else None


def _metrics_file(results: Results, root: Path) -> Path:
    return companion(root / results.experiment.plan.cases_file, root, METRICS_FILE)


def metric_digests(results: Results, root: Path) -> dict[str, str]:
    from cilab.experiments.fingerprints import file_digests

    path = _metrics_file(results, root)
    return file_digests(path, root, sorted(public_functions(path)))


def custom_metrics(results: Results, root: Path) -> dict[str, float]:
    path = _metrics_file(results, root)
    functions = public_functions(path)
    if not functions:
        return {}
    if taken := sorted(functions.keys() & built_in_metrics(results).keys()):
        raise LabError(f'{path}: "{taken[0]}" is a built-in metric. Rename your function.')
    trials = sorted(results.experiment.trials(), key=lambda trial: (trial.repeat, trial.case))
    metrics = {}
    for name, metric in functions.items():
        try:
            with guarded():
                value = metric(list(trials))
        except (Exception, SystemExit) as error:
            raise LabError(
                f"{path}: the metric {name} raised {describe(error)}. Mend it."
            ) from None
        if not isinstance(value, int | float) or not math.isfinite(value):
            raise LabError(f"{path}: the metric {name} returned {value!r:.40}. Return a number.")
        metrics[name] = float(value)
    return metrics
