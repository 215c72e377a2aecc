"""The checked-in record of how good the feature was when a person last said so."""

from pathlib import Path
from typing import Annotated, Any

import msgspec

from cilab import files, lab
from cilab.errors import LabError
from cilab.experiments.results import Counts, add_up
from cilab.experiments.suite import CHECKS_FILE, METRICS_FILE, stored_digests
from cilab.experiments.targets import canonical_name

FORMAT = 1
MAX_BYTES = 100 * files.MB
_REMEDY = "Restore it from git, or delete it and run cilab gate --update."

Rate = Annotated[float, msgspec.Meta(ge=0, le=1)]
Count = Annotated[int, msgspec.Meta(ge=0)]


class Limit(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    min: float | None = None
    max: float | None = None

    def __post_init__(self) -> None:
        if self.min is None and self.max is None:
            raise ValueError('a metric needs a "min" or a "max"')


class BaselineCase(msgspec.Struct, forbid_unknown_fields=True):
    id: str
    passed: Count
    failed: Count
    errors: Count
    input_digest: str
    checks: dict[str, Any]

    @property
    def counts(self) -> Counts:
        return Counts(self.passed, self.failed, self.errors)


class Baseline(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    format: Annotated[int, msgspec.Meta(ge=1)]
    prompt: str
    model: str
    live: bool = False
    live_model: str = ""  # as it was asked for; `model` is what answered
    target: str
    target_code: str = ""  # a digest of all that it uses, but for its PROMPT
    cases_file: str
    seed: int
    repeats: Annotated[int, msgspec.Meta(ge=1)]
    min_pass_rate: Rate
    max_error_rate: Rate
    metrics: dict[str, Limit] = {}
    custom_checks: dict[str, str] = {}  # a digest of each one's code
    custom_metrics: dict[str, str] = {}
    cases: Annotated[list[BaselineCase], msgspec.Meta(min_length=1)]

    def __post_init__(self) -> None:
        for case in self.cases:
            if case.counts.total != self.repeats:
                raise ValueError(
                    f'the counts of "{case.id}" do not add up to {self.repeats} repeats'
                )
        if len({case.id for case in self.cases}) < len(self.cases):
            raise ValueError("two cases have the same id")

    @property
    def counts(self) -> Counts:
        return add_up([case.counts for case in self.cases])


def parse_baseline(text: str, name: object) -> Baseline:
    return files.parse_stored(text, name, Baseline, FORMAT, _REMEDY)


def default_baseline(root: Path, *, live: bool) -> Path:
    """A live model has a baseline of its own, once one has been made."""
    own = root / lab.LIVE_BASELINE
    return own if live and own.exists() else root / lab.BASELINE


def load_baseline(path: Path, root: Path) -> Baseline:
    if not path.exists():
        raise LabError(f"There is no baseline at {path}. Make one with cilab gate --update.")
    baseline = parse_baseline(files.read_text(path, MAX_BYTES), path)
    cases_file = baseline.cases_file
    baseline.target = canonical_name(baseline.target, root)
    baseline.custom_checks = stored_digests(baseline.custom_checks, cases_file, root, CHECKS_FILE)
    baseline.custom_metrics = stored_digests(
        baseline.custom_metrics, cases_file, root, METRICS_FILE
    )
    return baseline
