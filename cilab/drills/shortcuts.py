"""Two ways in which a drill saves work without changing what it finds."""

import json
import re
from typing import Any

from cilab.drills.names import SECRETS, TESTS
from cilab.drills.protocol import Observation
from cilab.drills.triggers import as_list

Body = dict[str, Any]

# With any of these, a name can change what a workflow does.
_READS_NAMES = re.compile(r"(?i)needs[.\[]|github[._\[']+(?:job|workflow)|tojson")
# Whole scripts that run one slow check, and leave nothing behind but their exit code.
_PLAIN_CHECKS = {
    SECRETS: r"cilab secrets|gitleaks (?:git|detect)(?: (?:\.|-v|--verbose|--redact|--no-banner"
    r"|--log-opts=HEAD))*",
    TESTS: r"(?:python3? -m )?pytest(?: (?:-q|-v|-x|tests/?))*",
}


def without_names(body: Body, scripts: str) -> tuple[Body, dict[str, str]]:
    """Returns a workflow with plain ids for its jobs and no title, and the real ids by those.

    Students' workflows often differ only in their names. This way they can share one run.
    """
    if _READS_NAMES.search(json.dumps(body) + scripts):
        return body, {}
    plain = {real: f"job{number}" for number, real in enumerate(body["jobs"])}
    jobs = {}
    for real, job in body["jobs"].items():
        needs = as_list(job.get("needs", []))
        jobs[plain[real]] = job | {"needs": [plain.get(one, one) for one in needs]}
    return body | {"name": "drill", "jobs": jobs}, {new: real for real, new in plain.items()}


def restore_names(seen: Observation, real_ids: dict[str, str]) -> None:
    """Puts the jobs' real ids back into what was seen."""

    def restored(key: str) -> str:
        job_id, slash, index = key.partition("/")
        return real_ids.get(job_id, job_id) + slash + index

    for job in seen.jobs:
        job.id = restored(job.id)
    for step in seen.step_runs():
        step.key = restored(step.key)
    for run in seen.checks:
        run.step = restored(run.step)
    for note in seen.notes:
        note.step = restored(note.step)


def has_own_settings(workflow_text: str, files: dict[str, str]) -> bool:
    """Says whether settings of the student's could make a plain check do more than it seems to."""
    if "PYTEST_" in workflow_text or "GITLEAKS_" in workflow_text:
        return True
    return any(path.endswith((".toml", ".ini", ".cfg")) for path in files)


def plain_check_in(step: Body, job: Body) -> str | None:
    """Returns the check that a step runs, if a green clean run proves that it passes.

    Such a step need not finish under a fault that is for another check, since no fault trips two.
    """
    if {"if", "continue-on-error"} & (step.keys() | job.keys()):
        return None
    script = str(step.get("run")).strip()
    for check, pattern in _PLAIN_CHECKS.items():
        if re.fullmatch(pattern, script):
            return check
    return None
