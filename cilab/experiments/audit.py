"""Tests the tests: which bad answers would the cases accept, and which good ones reject?"""

import msgspec

from cilab.checks.rules import JUDGE
from cilab.experiments.cases import Case
from cilab.experiments.guard import guarded
from cilab.experiments.probes import Probe, probes
from cilab.experiments.suite import Suite


class Finding(msgspec.Struct):
    case: str
    probe: Probe
    failures: dict[str, str]

    @property
    def wrong(self) -> bool:
        return self.probe.good == bool(self.failures)


def audit(suite: Suite, prompt: str) -> list[Finding]:
    with guarded():
        return [
            Finding(case.id, probe, suite.failures(case, probe.text, prompt))
            for case in suite.cases
            for probe in probes(case, prompt)
        ]


def without_judge(cases: list[Case]) -> list[Case]:
    return [
        msgspec.structs.replace(case, checks={k: v for k, v in case.checks.items() if k != JUDGE})
        for case in cases
    ]
