"""Runs one workflow on act, in a made-up repo, and reports what each step did."""

import json
import os
import subprocess
from pathlib import Path

import msgspec

from cilab.drills import runner_image, scenery
from cilab.drills.protocol import Observation, Request, StepRun, log_name
from cilab.drills.servers import GOOD_KEY, serve_model_and_github

__all__ = ["Request", "answer"]

TAIL_BYTES = 2000


class _LogLine(msgspec.Struct):
    jobID: str = ""
    step: str = ""
    stepResult: str = ""
    jobResult: str = ""


def answer(request: Request) -> Observation:
    stage = Path.cwd()
    trace = stage / "trace"
    trace.touch()
    (stage / "logs").mkdir()
    address = serve_model_and_github(request, trace)
    variables = runner_image.build(stage, request) | {
        "DRILL_TRACE": str(trace),
        "DRILL_LOGS": str(stage / "logs"),
        "DRILL_CAN_COMMENT": "yes" * request.can_comment,
        # Anything that reaches for the internet meets our server, which refuses and takes note.
        "https_proxy": address,
        "http_proxy": address,
        "no_proxy": "127.0.0.1",
    }
    os.environ.update(variables)
    event = scenery.build_origin(stage / "origin.git", request)
    refs_before = scenery.refs(stage / "origin.git")

    (stage / "event.json").write_text(json.dumps(event.payload))
    (stage / "workflow.yml").write_text(request.workflow.replace("DRILL_SERVER_ADDRESS", address))
    (stage / "empty").mkdir()
    key = {"no-key": "", "bad-key": "a-key-that-is-wrong"}.get(request.fault, GOOD_KEY)
    act = [
        request.programs["act"],
        "--directory=empty",
        "--no-cache-server",
        "--container-daemon-socket=-",
    ]
    act += [f"--platform={label}=-self-hosted" for label in request.labels]
    settings = [
        request.event,
        f"--workflows={stage}/workflow.yml",
        f"--eventpath={stage}/event.json",
        "--json",
    ]
    settings += [
        "--secret=GITHUB_TOKEN=a-token-for-the-drill",
        *[f"--secret=LLM_API_KEY={key}"] * bool(key),
    ]
    settings += [f"--env={name}={value}" for name, value in event.variables.items()]
    done = subprocess.run(
        [*act, *settings],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        stdin=subprocess.DEVNULL,
    )

    observed = _read_log(done.stdout, stage / "logs")
    observed.pushed = scenery.refs(stage / "origin.git") != refs_before
    for line in trace.read_text(errors="replace").splitlines()[:1000]:
        kind, step, detail = (*line.split("\t", 2), "", "")[:3]
        observed.trace.append((kind, step, detail[:5000]))
    if done.returncode and not observed.jobs:
        # Ask about the file as it was written, so that act's line numbers are the student's.
        (stage / "workflow.yml").write_text(request.original)
        listed = subprocess.run(
            [*act, "--list", f"--workflows={stage}/workflow.yml"], capture_output=True
        )
        complaint = listed.stderr if listed.returncode else done.stdout
        observed.invalid = (
            complaint.decode(errors="replace").rpartition("Error: ")[2][:1000] or "act failed"
        )
    return observed


def _read_log(log: bytes, step_logs: Path) -> Observation:
    observed = Observation()
    for raw in log.splitlines():
        try:
            line = msgspec.json.decode(raw, type=_LogLine)
        except ValueError:
            continue
        if line.stepResult:
            own_log = step_logs / log_name(line.step)
            tail = own_log.read_bytes()[-TAIL_BYTES:] if own_log.is_file() else b""
            observed.steps.append(
                StepRun(line.step, line.stepResult, tail.decode(errors="replace").splitlines())
            )
        elif line.jobResult and observed.jobs.get(line.jobID) != "failure":  # a matrix has several
            observed.jobs[line.jobID] = line.jobResult
    return observed
