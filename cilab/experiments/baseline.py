"""The checked-in record of how good the feature was when a person last said so."""

from pathlib import Path
from typing import Annotated, Any

import msgspec

from cilab import files
from cilab.errors import LabError
from cilab.experiments.results import Counts, add_up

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
    target: str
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


def load_baseline(path: Path) -> Baseline:
    if not path.exists():
        raise LabError(f"There is no baseline at {path}. Make one with cilab gate --update.")
    return parse_baseline(files.read_text(path, MAX_BYTES), path)
