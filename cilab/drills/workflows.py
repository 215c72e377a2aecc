"""A workflow file, read into jobs and steps."""

from collections.abc import Iterator
from typing import Any

import msgspec

from cilab.drills import triggers
from cilab.drills.yaml_files import line_of, read_yaml
from cilab.errors import LabError
from cilab.escaping import one_line


class Step(msgspec.Struct):
    job: str
    index: int
    body: dict[str, Any]

    @property
    def key(self) -> str:
        return f"{self.job}/{self.index}"

    @property
    def command(self) -> str:
        return as_github_shows(self.body.get("run") or self.body.get("uses") or "").strip()

    @property
    def label(self) -> str:
        return one_line(str(self.body.get("name") or self.command.partition("\n")[0]), 50)


class Workflow(msgspec.Struct):
    name: str
    text: str
    body: dict[str, Any]

    @property
    def jobs(self) -> dict[str, dict[str, Any]]:
        return dict(self.body["jobs"])

    def steps(self) -> Iterator[Step]:
        for job_id, job in self.jobs.items():
            for index, step in enumerate(job.get("steps", [])):
                yield Step(job_id, index, step)

    @property
    def events(self) -> dict[str, Any]:
        on = self.body["on"]
        return on if isinstance(on, dict) else dict.fromkeys(map(str, triggers.as_list(on)))

    @property
    def is_live(self) -> bool:
        """Whether it runs the evals on a hosted model."""
        return "--live" in self.text

    def needs(self, job_id: str) -> list[str]:
        return [str(one) for one in triggers.as_list(self.jobs[job_id].get("needs", []))]

    def starts_on(self, event: str, branch: str, changed: list[str]) -> bool:
        return not triggers.why_not_started(self.events, event, branch, changed)

    def where(self, *path: str | int) -> str:
        """Returns the file's name and the line of a key, for the start of a message."""
        return f"{self.name}, line {line_of(self.text, *path)}"


def as_github_shows(value: object) -> str:
    """Returns a YAML value as text. Python would write True, and None."""
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def parse_workflow(text: str, name: str) -> Workflow:
    """Reads a workflow that has jobs and steps. validation.py looks into everything else."""
    body = read_yaml(text, name)
    if not isinstance(body, dict) or not body.get("on") or not body.get("jobs"):
        raise LabError(
            f'{name} is not a workflow yet. It needs "on:" and "jobs:" at the left margin, each '
            "with something after it or indented under it."
        )
    workflow = Workflow(name, text, body)
    if not isinstance(body["jobs"], dict):
        advice = 'each job goes under "jobs:", indented, as a name and a colon, with no dash'
        raise LabError(f"{workflow.where('jobs')}: {advice}.")
    for job_id, job in workflow.jobs.items():
        if advice := _slip_in_job(job):
            raise LabError(f'{workflow.where("jobs", job_id)}: job "{one_line(job_id)}" {advice}.')
    for step in workflow.steps():
        if advice := slip_in_step(step.body):
            raise LabError(f"{workflow.where('jobs', step.job, 'steps', step.index)}: {advice}.")
    return workflow


def _slip_in_job(job: object) -> str:
    if isinstance(job, dict) and "uses" in job and "steps" not in job:
        return ""
    if not isinstance(job, dict) or not job.get("runs-on"):
        return 'needs "runs-on: ubuntu-24.04", indented under its name'
    if not isinstance(job.get("steps"), list) or not job["steps"]:
        return 'needs "steps:", with a dash before each step'
    return ""


def slip_in_step(step: object) -> str:
    """Returns advice if a step is not of a shape that can be run."""
    if not isinstance(step, dict) or (step.get("run") is None and step.get("uses") is None):
        return 'this step needs either "run:" or "uses:". Only its first line starts with a dash'
    if "run" in step and "uses" in step:
        return 'give a step either "run:" or "uses:". A new step starts with a dash'
    if not all(isinstance(step.get(key, {}), dict) for key in ("with", "env")):
        return 'indent each setting under "with:" or "env:", as a name, a colon and a value'
    return ""
