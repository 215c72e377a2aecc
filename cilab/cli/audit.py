"""cilab audit"""

import argparse
from pathlib import Path

from cilab import lab
from cilab.cli import BAD, GOOD
from cilab.cli import options as shared
from cilab.cli.output import say
from cilab.errors import LabError
from cilab.escaping import one_line, plural
from cilab.experiments.audit import AuditResult, audit, without_judge
from cilab.experiments.audit_answers import REMEDIES, example_of
from cilab.experiments.suite import load_suite, project_root
from cilab.experiments.targets import load_target
from cilab.models import context

SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cases", nargs="?", type=Path, help=f"default: {lab.CASES}")
    shared.add_target(parser)
    shared.add_json(parser)


def run(options: argparse.Namespace) -> int:
    root = project_root()
    suite = load_suite(options.cases, root)
    has_target = options.target or lab.is_lab(root)
    prompt = load_target(options.target, root).prompt if has_target else ""
    context.set_live(options.live)
    cases = suite.cases if options.live else without_judge(suite.cases)
    findings = audit(suite.with_cases(cases), prompt)
    if not findings:
        raise LabError(f'No case in {suite.path} has an "example". Give each one a good answer.')
    unaudited = [case.id for case in cases if not example_of(case)]
    missed = [one for one in findings if one.wrong and not one.answer.good]
    rejected = [one for one in findings if one.wrong and one.answer.good]
    shared.save_json(
        options,
        lambda: {
            "let_through": _data(missed),
            "rejected": _data(rejected),
            "not_audited": unaudited,
        },
    )

    say(f"Auditing {plural(len(cases) - len(unaudited), 'case')}", "", "Bad answers caught:")
    for kind, remedy in REMEDIES.items():
        tried = sum(one.answer.kind == kind for one in findings)
        gaps = [one for one in missed if one.answer.kind == kind]
        if tried:
            say(f"  {kind:<19} {tried - len(gaps)}/{tried}" + (f"  try {remedy}" if gaps else ""))
        if gaps:
            say(f"      let through by {_listed([gap.case for gap in gaps])}")
            say(f'      such as "{one_line(gaps[0].answer.text, 160)}"')
    good = sum(one.answer.good for one in findings)
    say("", f"Good answers accepted: {good - len(rejected)}/{good}")
    for one in rejected[:SHOWN]:
        say(f'  {one.case} rejects {one.answer.kind}: "{one_line(one.answer.text, 160)}"')
        say(f"      {one_line('; '.join(one.failures.values()))}")
    if unaudited:
        say("", f'Not audited, for want of an "example": {_listed(unaudited)}')
    if cases != suite.cases:
        say("", "The judge was left out. Add --live to audit it too.")
    return BAD if missed or rejected else GOOD


def _listed(ids: list[str]) -> str:
    return ", ".join(ids[:SHOWN]) + (f" and {len(ids) - SHOWN} more" if ids[SHOWN:] else "")


def _data(findings: list[AuditResult]) -> list[dict[str, object]]:
    return [
        {
            "case": one.case,
            "kind": one.answer.kind,
            "answer": one.answer.text,
            "failures": one.failures,
        }
        for one in findings
    ]
