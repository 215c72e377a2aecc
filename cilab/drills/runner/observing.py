"""Turns act's log and the jobs' notes into an Observation."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from cilab.drills.names import CHECKS, EXIT, NEW_JOB, SKIPPED_RUNNER
from cilab.drills.protocol import CheckRun, JobRun, Note, Observation, StepRun
from cilab.drills.runner import job

_MAX_NOTES, _MAX_DETAIL, _MAX_OUTPUT = 1000, 5000, 6000
_FORGIVEN = "Failed but continue next step"
_SKIPPED_RUNNER = re.compile(r"Skipping unsupported platform .* `-P (.*)=\.\.\.`")
# GitHub would fail the step. act logs it, and may then pass the step without running it.
_BAD_EXPRESSION = re.compile("Unable to interpolate|Error in if-expression")


class _LogLine(msgspec.Struct):
    """The fields that we read from a line of `act --json`."""

    msg: str = ""
    level: str = ""
    jobID: str = ""
    step: str = ""
    stepID: list[str] = []  # several for a step inside a composite action
    stepResult: str = ""
    raw_output: bool = False


def observe(log: bytes, exit_code: int) -> Observation:
    seen = Observation()
    _read_notes(seen)
    _read_log(log, seen)
    for run, forgiven in zip(seen.jobs, seen.details(NEW_JOB), strict=False):
        run.forgiven = forgiven == "true"
    if exit_code and not (seen.act_error or any(run.failures for run in seen.jobs)):
        seen.act_error = _tidy(log.decode(errors="replace").rpartition("Error: ")[2][:1000])
    return seen


def _read_notes(seen: Observation) -> None:
    running: dict[str, CheckRun] = {}  # by process id
    for line in job.read("notes").splitlines()[:_MAX_NOTES]:
        kind, step, detail = [*line.split("\t", 2), "", ""][:3]
        process, _, rest = detail.partition(" ")
        if kind in CHECKS:
            running[process] = CheckRun(kind, step, rest.replace(job.path(), "")[:200])
            seen.checks.append(running[process])
        elif kind == EXIT and process in running:
            running.pop(process).code = int(rest) if rest.isdecimal() else 1
        else:
            seen.notes.append(Note(kind, step, detail[:_MAX_DETAIL]))


def _read_log(log: bytes, seen: Observation) -> None:
    """Jobs run one at a time, so each line belongs to the job that started last."""
    said: list[str] = []  # since the last step ended
    for line in _lines_of(log):
        if line.stepResult:
            if len(line.stepID) <= 1:
                _end_step(seen, line, said)
                said = []
        elif line.raw_output or (line.msg == _FORGIVEN and len(line.stepID) <= 1):
            said.append(line.msg)
        elif skipped := _SKIPPED_RUNNER.search(line.msg):
            seen.notes.append(Note(SKIPPED_RUNNER, line.jobID, skipped[1]))
        elif line.level == "error" and _BAD_EXPRESSION.search(line.msg):
            seen.act_error = _tidy(line.msg.rpartition("': ")[2][:300])
        elif line.level == "error":
            _explain_silent_failure(seen, line)


def _lines_of(log: bytes) -> Iterator[_LogLine]:
    for raw in log.splitlines():
        with suppress(ValueError):
            yield msgspec.json.decode(raw, type=_LogLine)


def _end_step(seen: Observation, line: _LogLine, said: list[str]) -> None:
    if line.step == NEW_JOB:
        seen.jobs.append(JobRun(line.jobID))
        if line.stepResult == "failure":
            seen.act_error = "a job would not start"
    elif "/" in line.step and line.stepResult != "skipped":  # the others are act's own
        seen.jobs[-1].steps.append(_step_run(line, said))


def _explain_silent_failure(seen: Observation, line: _LogLine) -> None:
    """act gives its own reason for a failure after the step's result."""
    for step in seen.step_runs()[-1:]:
        if step.key == line.step and step.failed and not step.output:
            step.output = [_tidy(line.msg[:300])]


def _step_run(line: _LogLine, said: list[str]) -> StepRun:
    if line.stepResult == "success":
        return StepRun(line.step)
    output = job.read("logs", line.step.replace("/", "."))
    if not output:
        output = "".join(text for text in said if text != _FORGIVEN)
    if len(output) > _MAX_OUTPUT:
        output = f"{output[: _MAX_OUTPUT // 2]}\n{output[-_MAX_OUTPUT // 2 :]}"
    return StepRun(line.step, True, _FORGIVEN in said, _tidy(output).splitlines())


def _tidy(text: str) -> str:
    """Takes out what differs from run to run, or would mean nothing to the student."""
    folder = re.escape(os.environ["DRILL_FOLDER"])
    text = re.sub(r"\x1b\[[\d;]*m| in [\d.]+m?s\b", "", text)
    text = re.sub(rf"{folder}\S*/act/workflow/\S*(?: line \d+:| \d+:)? ?", "", text)
    text = re.sub(rf"{folder}\S*/hostexecutor/?", "", text)
    text = re.sub(rf"{folder}\S*/", "", text)
    return text.replace(os.environ["DRILL_SERVER"], "")
