"""Rewrites a workflow so that act can run it here. Its logic is left for act to decide."""

import json
import re
from typing import Any

from cilab.drills.protocol import log_name
from cilab.drills.workflows import Step, Workflow
from cilab.errors import LabError

_SETUP_PYTHON = """case "$INPUT_PYTHON_VERSION" in
  3.1) echo 'Python 3.1 was not found. Without quotes, YAML reads 3.10 as 3.1.'; exit 1;;
  2* | 3.[0-9] | 3.[0-9].* | 3.10*) : >"$RUNNER_TEMP/old-python";;
esac"""
_ACTIONS = {
    "actions/checkout": "drill-action checkout",
    "actions/setup-python": _SETUP_PYTHON,
    "gitleaks/gitleaks-action": "drill-action gitleaks",
    "zricethezav/gitleaks-action": "drill-action gitleaks",
    "astral-sh/ruff-action": "drill-action ruff",
    "chartboost/ruff-action": "drill-action ruff",
    "actions/cache": "true",
    "actions/upload-artifact": "true",
}
_AT_ROOT = {"shell": "sh", "working-directory": "${{ github.workspace }}"}
_NEW_JOB = {
    "name": "new job",
    "run": 'mkdir -p "$RUNNER_TEMP/bin" "$RUNNER_TEMP/installed"\n'
    'echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"\n'
    'echo "CILAB_BIN=$RUNNER_TEMP/bin" >>"$GITHUB_ENV"\n',
} | _AT_ROOT
# Set on each step, where they outrank anything that the workflow says.
_LOOPBACK = {
    "LLM_BASE_URL": "DRILL_SERVER_ADDRESS/model",
    "LLM_PROVIDER": "openai",
    "LLM_RPM": "",
    "GITHUB_API_URL": "DRILL_SERVER_ADDRESS/github",
}


class CannotDrill(LabError):
    """The workflow needs something that a drill cannot give, so a person must judge it."""


def runner_labels(workflow: Workflow) -> list[str]:
    if other := re.search(
        r"\b(?:windows|macos)-(?:latest|\d+)|self-hosted", json.dumps(workflow.jobs)
    ):
        raise CannotDrill(f"it needs a {other[0]} runner, and a drill has only Ubuntu")
    return sorted(set(re.findall(r"\bubuntu-(?:latest|slim|\d\d\.04(?:-arm)?)\b", workflow.text)))


def rewritten(workflow: Workflow) -> str:
    labels = runner_labels(workflow)
    jobs = {}
    for job_id, job in workflow.jobs.items():
        if needed := job.keys() & {"uses", "container", "services"}:
            raise CannotDrill(f'job "{job_id}" has "{min(needed)}:", which a drill cannot give')
        runs_on = json.dumps(job["runs-on"])
        if not labels or not ("${{" in runs_on or any(f'"{label}"' in runs_on for label in labels)):
            raise LabError(
                f'{workflow.name}: GitHub has no runner called {runs_on}. Use "ubuntu-24.04".'
            )
        default_shell = _default_shell(job) or _default_shell(workflow.body) or "bash"
        steps = [
            _logged(_local_step(step, workflow.name), default_shell)
            for step in workflow.steps()
            if step.job == job_id
        ]
        jobs[job_id] = job | {"steps": [_NEW_JOB, *steps]}
    return json.dumps(workflow.body | {"jobs": jobs}, ensure_ascii=False, indent=1)


def _default_shell(scope: dict[str, Any]) -> object:
    match scope:
        case {"defaults": {"run": {"shell": shell}}}:
            return shell
    return None


def _logged(step: dict[str, Any], default_shell: object) -> dict[str, Any]:
    """act can lose the last words of a step that fails quickly, so a shell step keeps its own log."""
    shell = str(step.get("shell", default_shell)).partition(" ")[0]
    if shell not in ("bash", "sh") or "::set-output" in step["run"]:
        return step
    log = f'"$DRILL_LOGS/{log_name(step["name"])}"'
    return step | {"run": f"exec >>{log} 2>&1\n{step['run']}"}


def _local_step(step: Step, file_name: str) -> dict[str, Any]:
    body: dict[str, Any] = step.body | {"name": step.key}
    variables = body.get("env", {}) | _LOOPBACK | {"DRILL_STEP": step.key}
    if body.get("uses") is None:
        # What a job installs for the whole machine goes into that job's own folder.
        script = str(body["run"]).lower() if isinstance(body["run"], bool) else str(body["run"])
        return body | {
            "run": script.replace("/usr/local/bin", "${{ runner.temp }}/bin"),
            "env": variables,
        }
    action, _, version = str(body.pop("uses")).partition("@")
    if not version and not action.startswith(("./", "docker://")):
        raise LabError(f'{file_name}: "uses: {action}" needs a version, such as {action}@v7.')
    if action.lower() not in _ACTIONS:
        raise CannotDrill(f"it uses {action}, for which a drill has no stand-in")
    inputs = {
        f"INPUT_{name.upper().replace('-', '_')}": value
        for name, value in body.pop("with", {}).items()
    }
    return body | _AT_ROOT | {"run": _ACTIONS[action.lower()], "env": variables | inputs}


def can_comment(workflow: Workflow) -> bool:
    """With no `permissions:` at all, the repo's own setting decides, so a drill allows it."""
    granted = [
        job.get("permissions", workflow.body.get("permissions")) for job in workflow.jobs.values()
    ]
    return any(
        "write" in (one.get("pull-requests"), one.get("issues"))
        if isinstance(one, dict)
        else one in (None, "write-all")
        for one in granted
    )
