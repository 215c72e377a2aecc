"""Sets today's cases beside the baseline's."""

import msgspec

from cilab.checks.rules import JUDGE
from cilab.experiments.baseline import Baseline, BaselineCase
from cilab.experiments.cases import Case, digest
from cilab.experiments.results import Counts, Results


class Match(msgspec.Struct):
    """A baselined case, and what it has become."""

    old: BaselineCase
    case: Case
    changes: list[str]  # in sentences; adding a check is no change

    @property
    def new_checks(self) -> list[str]:
        return [key for key in self.case.checks if key not in self.old.checks]


class Overlap(msgspec.Struct):
    matches: list[Match]
    removed: list[str]
    new_cases: list[Case]

    @property
    def held(self) -> list[Match]:
        """The cases that are as the baseline has them."""
        return [match for match in self.matches if not match.changes]

    @property
    def lost(self) -> list[str]:
        changed = [change for match in self.matches for change in match.changes]
        return [f"{case_id} was removed" for case_id in self.removed] + changed

    @property
    def added(self) -> list[str]:
        checks = [f"{m.case.id}: new check {key}" for m in self.matches for key in m.new_checks]
        return checks + [f"{case.id}: new case" for case in self.new_cases]


def overlap(baseline: Baseline, cases: list[Case], check_digests: dict[str, str]) -> Overlap:
    """Pairs cases by id. One whose id has gone is paired with a new case that has its input."""
    rewritten = _rewritten(baseline, check_digests)
    old_ids = {old.id for old in baseline.cases}
    unpaired = {case.id: case for case in cases}
    new_by_input: dict[str, list[str]] = {}  # several cases may share an input
    for new in cases:
        if new.id not in old_ids:
            new_by_input.setdefault(digest(new.input), []).append(new.id)
    found = Overlap([], [], [])
    for old in baseline.cases:
        id_today = old.id
        if old.id not in unpaired and new_by_input.get(old.input_digest):
            id_today = new_by_input[old.input_digest].pop(0)
        if case := unpaired.pop(id_today, None):
            found.matches.append(Match(old, case, _changes(old, case, rewritten)))
        else:
            found.removed.append(old.id)
    found.new_cases = list(unpaired.values())
    return found


def as_baselined(
    baseline: Baseline, cases: list[Case], check_digests: dict[str, str]
) -> list[Case]:
    """Those of the baseline's cases that can still be run just as it ran them."""
    inputs = {digest(case.input): case.input for case in cases}
    lost_checks = {
        name for name, old in baseline.custom_checks.items() if check_digests.get(name) != old
    }
    return [
        Case(old.id, inputs[old.input_digest], old.checks)
        for old in baseline.cases
        if old.input_digest in inputs and lost_checks.isdisjoint(old.checks)
    ]


def _rewritten(baseline: Baseline, digests: dict[str, str]) -> set[str]:
    return {name for name, old in baseline.custom_checks.items() if digests.get(name, old) != old}


def _changes(old: BaselineCase, case: Case, rewritten: set[str]) -> list[str]:
    changes = []
    if case.id != old.id:
        changes.append(f"{old.id} was renamed {case.id}")
    if digest(case.input) != old.input_digest:
        changes.append(f"{old.id}: its input was changed")
    for key, value in old.checks.items():
        if key not in case.checks:
            changes.append(f"{old.id}: the check {key} was removed")
        elif case.checks[key] != value or key in rewritten:
            changes.append(f"{old.id}: the check {key} was changed")
    return changes


def before_and_now(matches: list[Match], results: Results) -> dict[str, tuple[Counts, Counts]]:
    """By today's id: the baseline's counts, and today's on the same checks."""
    today = _counts_without_new_checks(matches, results)
    return {match.case.id: (match.old.counts, today[match.case.id]) for match in matches}


def _counts_without_new_checks(matches: list[Match], results: Results) -> dict[str, Counts]:
    """Today's counts by case, as they would be if no check had been added since the baseline."""
    counts: dict[str, Counts] = {match.case.id: results.cases[match.case.id] for match in matches}
    stricter = {match.case.id: match for match in matches if match.new_checks}
    if not stricter:
        return counts
    counts |= {case_id: Counts() for case_id in stricter}
    for trial in results.experiment.trials():
        if match := stricter.get(trial.case):
            if trial.error:
                counts[trial.case].errors += 1
            elif trial.failures.keys() - match.new_checks:
                counts[trial.case].failed += 1
            elif not (trial.failures and JUDGE in match.old.checks):  # the judge was never asked
                counts[trial.case].passed += 1
    return counts
