"""Turns act's log and the jobs' notes into an Observation."""

import os
import re

import msgspec

from cilab.drills.names import CHECKS, EXIT, NEW_JOB, SKIPPED_RUNNER
from cilab.drills.protocol import CheckRun, JobRun, Note, Observation, StepRun
from cilab.drills.runner import job

_MAX_NOTES, _MAX_DETAIL, _MAX_OUTPUT = 1000, 5000, 6000


class _LogLine(msgspec.Struct):
    """The fields that we read from a line of `act --json`."""

    msg: str = ""
    level: str = ""
    jobID: str = ""
    step: str = ""
    stepID: list[str] = []  # several for a step inside a composite action
    stepResult: str = ""
    jobResult: str = ""
    raw_output: bool = False


def observe(log: bytes, exit_code: int) -> Observation:
    seen = Observation()
    _read_notes(seen)
    _read_log(log, seen)
    for run, forgiven in zip(seen.jobs, seen.details(NEW_JOB), strict=False):
        run.forgiven = forgiven == "true"
    if exit_code and not any(run.failed for run in seen.jobs):
        seen.act_error = _tidy(log.decode(errors="replace").rpartition("Error: ")[2][:1000])
    return seen


def _read_notes(seen: Observation) -> None:
    running: dict[str, CheckRun] = {}  # by process id
    for line in job.read("notes").splitlines()[:_MAX_NOTES]:
        kind, step, detail = [*line.split("\t", 2), "", ""][:3]
        process, _, rest = detail.partition(" ")
        if kind in CHECKS:
            running[process] = CheckRun(kind, step, _tidy(rest[:200]))
            seen.checks.append(running[process])
        elif kind == EXIT and process in running:
            running.pop(process).code = int(rest) if rest.isdecimal() else 1
        else:
            seen.notes.append(Note(kind, step, detail[:_MAX_DETAIL]))


def _read_log(log: bytes, seen: Observation) -> None:
    """Jobs run one at a time, so each line belongs to the job that started last."""
    said: list[str] = []
    for raw in log.splitlines():
        try:
            line = msgspec.json.decode(raw, type=_LogLine)
        except ValueError:
            continue
        if skipped := re.search(r"Skipping unsupported platform .* `-P (.*)=\.\.\.`", line.msg):
            seen.notes.append(Note(SKIPPED_RUNNER, line.jobID, skipped[1]))
        elif line.step == NEW_JOB and line.stepResult:
            seen.jobs.append(JobRun(line.jobID))
        elif not seen.jobs or len(line.stepID) > 1:
            continue
        elif line.jobResult:
            seen.jobs[-1].failed = any(
                step.failed and not step.forgiven for step in seen.jobs[-1].steps
            )
        elif line.stepResult in ("success", "failure") and "/" in line.step:
            seen.jobs[-1].steps.append(_step_run(line, said))
            said = []
        elif line.msg.startswith("Failed but continue next step") and seen.jobs[-1].steps:
            seen.jobs[-1].steps[-1].forgiven = True
        elif line.raw_output:
            said.append(line.msg)


def _step_run(line: _LogLine, said: list[str]) -> StepRun:
    if line.stepResult == "success":
        return StepRun(line.step)
    output = job.read("logs", line.step.replace("/", ".")) or "".join(said)
    if len(output) > _MAX_OUTPUT:
        output = f"{output[: _MAX_OUTPUT // 2]}\n{output[-_MAX_OUTPUT // 2 :]}"
    return StepRun(line.step, failed=True, output=_tidy(output).splitlines())


def _tidy(text: str) -> str:
    """Takes out what differs from run to run, or would mean nothing to the student."""
    folder = re.escape(os.environ["DRILL_FOLDER"])
    text = re.sub(r"\x1b\[[\d;]*m| in [\d.]+m?s\b", "", text)
    text = re.sub(rf"{folder}\S*/act/workflow/\S*(?: line \d+:| \d+:)? ?", "", text)
    text = re.sub(rf"{folder}\S*/hostexecutor/?", "", text)
    text = re.sub(rf"{folder}\S*/", "", text)
    return text.replace(os.environ["DRILL_SERVER"], "")
