"""Rewrites a workflow so that act can run it here. Its logic is left for act to decide."""

import json
import posixpath
import re
from typing import Any

import msgspec

from cilab import programs
from cilab.drills import actions, shortcuts
from cilab.drills.names import GITLEAKS_CHECKSUM, JOB_FOLDER, NEW_JOB
from cilab.drills.protocol import CannotDrill
from cilab.drills.workflows import Step, Workflow, as_github_shows, slip_in_step
from cilab.drills.yaml_files import read_yaml
from cilab.errors import LabError
from cilab.escaping import one_line

Body = dict[str, Any]

OTHER_RUNNERS = re.compile(r"(?:windows|macos)-[\w.-]+|self-hosted", re.IGNORECASE)
_UBUNTU = "ubuntu-24.04"
_AT_ROOT = {"shell": "sh", "working-directory": "${{ github.workspace }}"}
# These say when and for how long a job runs, which a drill decides.
_LEFT_OUT = ("concurrency", "permissions", "run-name", "timeout-minutes", "environment")
# act can lose the last words of a step that fails quickly, so a shell step keeps its own log.
_START_OF_STEP = (
    'echo "$DRILL_STEP" >"$DRILL_FOLDER/job/step"; unset ACT; '
    'exec >>"$DRILL_FOLDER/logs/${DRILL_STEP%/*}.${DRILL_STEP#*/}" 2>&1\n'
)


class Rewritten(msgspec.Struct):
    workflow: str
    files: dict[str, str]  # the supporting files, by path in the repo
    labels: list[str]  # of the runners to provide
    real_ids: dict[str, str]  # of the jobs that were given plain ones
    skipped_runners: list[str]


def rewrite(workflow: Workflow, event: str, files: dict[str, str]) -> Rewritten:
    """`files` are the supporting files, by path in the repo."""
    rewriter = _Rewriter(workflow, files)
    body = _without(workflow.body, *_LEFT_OUT, "description")
    body["on"] = {event: workflow.events.get(event) if event == "workflow_dispatch" else None}
    body["jobs"] = {job_id: rewriter.job(job_id) for job_id in workflow.jobs}
    body, real_ids = shortcuts.without_names(body, "".join(files.values()))
    for job_id, job in body["jobs"].items():
        _give_keys(job_id, job["steps"])
    text = json.dumps(body, ensure_ascii=False, indent=1, sort_keys=True)
    labels = re.findall(r"\bubuntu-(?:latest|slim|2[246]\.04(?:-arm)?)\b", text.lower())
    return Rewritten(
        _made_local(text),
        {path: _made_local(content) for path, content in rewriter.files.items()},
        sorted(set(labels)),
        real_ids,
        rewriter.skipped_runners,
    )


def permissions_of(workflow: Workflow, job_id: str) -> str:
    """Returns what a job's token may do, such as "contents:read pull-requests:write".

    With no `permissions:`, a new repo's token can only read the code. With any, it has no others.
    """
    granted = workflow.jobs[job_id].get("permissions", workflow.body.get("permissions"))
    if granted is None:
        return "contents:read"
    if isinstance(granted, str):
        granted = dict.fromkeys(("contents", "pull-requests"), granted.removesuffix("-all"))
    return " ".join(f"{scope}:{level}" for scope, level in granted.items())


def _give_keys(job_id: str, steps: list[Body]) -> None:
    """Names each step by its key, by which act's log and the job's notes will refer to it."""
    first, *others = steps
    first["env"]["DRILL_STEP"] = job_id
    for index, step in enumerate(others):
        step["name"] = step["env"]["DRILL_STEP"] = f"{job_id}/{index}"


def _without(body: Body, *keys: str) -> Body:
    return {key: value for key, value in body.items() if key not in keys}


def _made_local(text: str) -> str:
    """Gives a job its own /tmp and /usr/local/bin, and the checksum of the drill's gitleaks."""
    text = text.replace(programs.RELEASES["gitleaks"].builds["Linux x86_64"][1], GITLEAKS_CHECKSUM)
    start = r"(?:(?<![\w.~})/])|(?<=\\n))"  # of a path, which in JSON may follow a \n
    text = re.sub(rf"{start}/usr/local/bin\b", f"{JOB_FOLDER}/bin", text)
    return re.sub(rf"{start}/tmp(?![\w.-])", f"{JOB_FOLDER}/tmp", text)


def _has_no_legs(matrix: Body) -> bool:
    dimensions = list(_without(matrix, "include", "exclude").values())
    return [] in dimensions or not (dimensions or matrix.get("include"))


def _empty_job(job: Body) -> Body:
    """Returns a job that does nothing and passes, so that the jobs which need it still run."""
    kept = {key: job[key] for key in ("needs", "if") if key in job}
    step = {"name": "nothing", "run": "true", "env": {}} | _AT_ROOT
    return kept | {"runs-on": _UBUNTU, "steps": [step]}


def _default_shell(scope: Body) -> object:
    match scope:
        case {"defaults": {"run": {"shell": shell}}}:
            return shell
    return None


class _Rewriter:
    def __init__(self, workflow: Workflow, files: dict[str, str]) -> None:
        self._workflow = workflow
        self._originals = files
        self.files = dict(files)
        self.skipped_runners: list[str] = []
        self._has_own_settings = shortcuts.has_own_settings(workflow.text, files)
        self._rewritten_actions: set[str] = set()

    def job(self, job_id: str) -> Body:
        job = self._workflow.jobs[job_id]
        strategy = job.get("strategy")
        if "${{" not in str(job.get("runs-on")):
            if self._is_left_out(job.get("runs-on")):
                return _empty_job(job)
        elif isinstance(strategy, dict) and isinstance(strategy.get("matrix"), dict):
            matrix = self._ubuntu_legs(strategy["matrix"])
            if _has_no_legs(matrix):
                return _empty_job(job)
            strategy = strategy | {"matrix": matrix}
        if needed := job.keys() & {"uses", "container", "services"}:
            raise CannotDrill(
                f'job "{job_id}" has "{min(needed)}:", which a drill cannot give. '
                f"Give the job steps of its own, on {_UBUNTU}"
            )
        shell = _default_shell(job) or _default_shell(self._workflow.body) or "bash"
        steps = [self._step(step, shell) for step in self._workflow.steps() if step.job == job_id]
        body = _without(job, *_LEFT_OUT, "continue-on-error", "name")
        if isinstance(strategy, dict):  # one leg at a time, and all of them
            body["strategy"] = strategy | {"max-parallel": 1, "fail-fast": False}
        return body | {"steps": [self._first_step(job_id), *steps]}

    def _first_step(self, job_id: str) -> Body:
        """act does not know a job's continue-on-error, so this step works it out and notes it."""
        job = self._workflow.jobs[job_id]
        variables = {
            "DRILL_RUNNER": str(job["runs-on"]) if isinstance(job["runs-on"], str) else "",
            "DRILL_PERMISSIONS": permissions_of(self._workflow, job_id),
            "DRILL_FORGIVEN": as_github_shows(job.get("continue-on-error")),
        }
        return {"name": NEW_JOB, "run": "drill-new-job", "env": variables} | _AT_ROOT

    def _ubuntu_legs(self, matrix: Body) -> Body:
        """Returns a matrix without its legs for other runners, and notes those."""
        kept = dict(matrix)
        for key, values in matrix.items():
            if isinstance(values, list) and key != "exclude":
                kept[key] = [one for one in values if not self._is_left_out(one)]
        return kept

    def _is_left_out(self, runner: object) -> bool:
        labels = OTHER_RUNNERS.findall(json.dumps(runner))
        self.skipped_runners += labels
        return bool(labels)

    def _step(self, step: Step, shell: object) -> Body:
        try:
            body = self._local_step(step.body, shell)
        except CannotDrill:
            raise
        except LabError as error:
            where = self._workflow.where("jobs", step.job, "steps", step.index, "uses")
            raise LabError(f"{where}: {error}") from None
        check = shortcuts.plain_check_in(step.body, self._workflow.jobs[step.job])
        if check and not self._has_own_settings:
            body["env"]["DRILL_PLAIN_CHECK"] = check
        return body

    def _local_step(self, step: Body, default_shell: object) -> Body:
        """Returns a step that needs no internet, and sees no sign of act."""
        body = _without(step, "timeout-minutes") | {"env": step.get("env", {}) | {"ACT": ""}}
        uses = str(step.get("uses", "")).strip()
        if uses.startswith("./"):
            self._rewrite_local_action(uses)
            return body
        if uses:
            body = _stand_in(body, uses)
        script = as_github_shows(body["run"])
        shell = str(body.get("shell", default_shell)).partition(" ")[0]
        if shell in ("bash", "sh") and "::set-output" not in script:
            script = _START_OF_STEP + script
        return body | {"run": script}

    def _rewrite_local_action(self, uses: str) -> None:
        paths = [posixpath.normpath(f"{uses}/action.{ending}") for ending in ("yml", "yaml")]
        path = next((one for one in paths if one in self._originals), None)
        if path is None and paths[0].startswith(".github/actions/"):
            raise LabError(f"{one_line(paths[0])} is missing.")
        if path is None:
            raise CannotDrill(f"a drill cannot read {one_line(uses)}. Move it to .github/actions/")
        if path in self._rewritten_actions:
            return
        self._rewritten_actions.add(path)
        action = read_yaml(self._originals[path], path)
        steps = [self._local_step(step, "") for step in _composite_steps(action, path)]
        self.files[path] = json.dumps(action | {"runs": action["runs"] | {"steps": steps}})


def _composite_steps(action: object, path: str) -> list[Body]:
    match action:
        case {"runs": {"using": "composite", "steps": list(steps)}}:
            for step in steps:
                if advice := slip_in_step(step):
                    raise LabError(f"in {path}, {advice}.")
                if "run" in step and "shell" not in step:
                    raise LabError(f'in {path}, each "run:" needs "shell: bash" beside it.')
            return steps
        case {"runs": {"using": str(kind)}} if kind.startswith(("node", "docker")):
            raise CannotDrill(f"{path} is a {one_line(kind)} action. Use a composite one")
    raise LabError(f'{path} needs "runs:", and under it "using: composite" and "steps:".')


def _stand_in(step: Body, uses: str) -> Body:
    """Returns a `run` step in place of a published action.

    As on GitHub, an input that is misspelt is ignored.
    """
    action, major = actions.look_up(uses)
    variables = dict(step["env"])
    if action.minds_version:
        variables["DRILL_MAJOR"] = str(major)
    for name, value in step.get("with", {}).items():
        if name.lower() in action.lacks.split():
            raise CannotDrill(f"a drill cannot imitate `{name}` in {uses}. Leave it out")
        if name.lower() in action.inputs.split():
            variables[f"INPUT_{name.upper().replace('-', '_')}"] = as_github_shows(value)
    return _without(step, "uses", "with") | _AT_ROOT | {"run": action.command, "env": variables}
