"""Tests the tests: which bad answers would the cases accept, and which good ones reject?"""

import msgspec

from cilab.checks.rules import JUDGE
from cilab.experiments.audit_answers import AuditAnswer, answers_for
from cilab.experiments.cases import Case
from cilab.experiments.guard import guarded
from cilab.experiments.suite import Suite


class AuditResult(msgspec.Struct):
    """How one case judged one made-up answer."""

    case: str
    answer: AuditAnswer
    failures: dict[str, str]

    @property
    def wrong(self) -> bool:
        return self.answer.good == bool(self.failures)


def audit(suite: Suite, prompt: str) -> list[AuditResult]:
    with guarded():
        return [
            AuditResult(case.id, answer, suite.failures(case, answer.text, prompt))
            for case in suite.cases
            for answer in answers_for(case, prompt)
        ]


def without_judge(cases: list[Case]) -> list[Case]:
    return [
        msgspec.structs.replace(case, checks={k: v for k, v in case.checks.items() if k != JUDGE})
        for case in cases
    ]
