"""Runs one workflow on act, in a made-up repo, and reports what each step did."""

import os
import socket
import subprocess
import threading

import msgspec

from cilab.drills.names import CRASH, GITLEAKS_CHECKSUM, JOB_FOLDER, TOKEN
from cilab.drills.protocol import Observation, Request
from cilab.drills.runner import job, machine, pointers, repository
from cilab.drills.runner.observing import observe

__all__ = ["Request", "answer"]

_GOOD_KEY = "a-key-for-the-drill"
_KEYS_BY_FAULT = {"no-key": "", "bad-key": "a-key-that-is-wrong"}


def answer(request: Request) -> Observation:
    os.environ["DRILL_FOLDER"] = os.getcwd()
    del os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"]  # a job has only the plugins that it installs
    pointers.save_catalogue(msgspec.to_builtins(request.packages), request.needs_setup)
    os.environ.update(machine.build(request.programs))
    os.environ.update(_network_variables(_start_server(request.fault)))
    os.environ["DRILL_UNDER_TEST"] = ",".join(request.under_test)
    starter = request.commits[0]
    for path, text in starter.items():
        starter[path] = _filled_in(text)
    payload, variables = repository.build(request)
    os.environ["DRILL_PUSHED"] = variables["DRILL_PUSHED"]
    job.write(job.path("event.json"), msgspec.json.encode(payload).decode())
    job.write(job.path("workflow.yml"), _filled_in(request.workflow))

    done = subprocess.run(
        _act_command(request, variables),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | {"HOME": job.path("act"), "ACT_DISABLE_VERSION_CHECK": "1"},
    )
    if done.returncode < 0:
        raise RuntimeError(f"act was stopped by signal {-done.returncode}")
    seen = observe(done.stdout, done.returncode)
    if crashes := seen.details(CRASH):
        raise RuntimeError(crashes[0])
    return seen


def _start_server(fault: str) -> str:
    """Returns the address of a server that stands for the whole internet."""
    listener = socket.create_server(("127.0.0.1", 0))

    def accept() -> None:
        while True:
            connection, _ = listener.accept()
            from cilab.drills.runner.server import handle  # slow, and most drills never call

            threading.Thread(target=handle, args=(connection, fault, _GOOD_KEY)).start()

    threading.Thread(target=accept, daemon=True).start()
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


def _network_variables(address: str) -> dict[str, str]:
    return {
        "DRILL_SERVER": address,
        "DRILL_TOKEN": TOKEN,
        # Anything that reaches for the internet meets our server, which refuses and takes note.
        "https_proxy": address,
        "http_proxy": address,
        "no_proxy": "127.0.0.1,localhost",
        "PIP_INDEX_URL": f"{address}/packages",
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PIP_RETRIES": "0",
        "UV_DEFAULT_INDEX": f"{address}/packages",
        "UV_HTTP_RETRIES": "0",
        "UV_NO_CONFIG": "1",
        "UV_PYTHON_DOWNLOADS": "never",
    }


def _filled_in(text: str) -> str:
    """Returns a rewritten file, with the values that are known only here."""
    if GITLEAKS_CHECKSUM in text:
        from cilab.drills.runner import downloads

        text = text.replace(GITLEAKS_CHECKSUM, downloads.checksum(downloads.NEWEST))
    return text.replace(JOB_FOLDER, job.path("job"))


def _act_command(request: Request, variables: dict[str, str]) -> list[str]:
    os.mkdir(job.path("logs"))
    os.makedirs(
        job.path("act", "empty")
    )  # since act reads settings from its home and working folder
    secrets = {"GITHUB_TOKEN": TOKEN, "LLM_API_KEY": _KEYS_BY_FAULT.get(request.fault, _GOOD_KEY)}
    variables = variables | {
        "HOME": os.environ["HOME"],
        "DRILL_FOLDER": os.environ["DRILL_FOLDER"],
        "GITHUB_API_URL": f"{os.environ['DRILL_SERVER']}/github",
    }
    return [
        request.programs["act"],
        request.event,
        *("--json", "--no-cache-server", "--container-daemon-socket=-", "--concurrent-jobs=1"),
        f"--actor={repository.OWNER}",
        f"--directory={job.path('act', 'empty')}",
        f"--workflows={job.path('workflow.yml')}",
        f"--eventpath={job.path('event.json')}",
        *(f"--platform={label}=-self-hosted" for label in request.labels),
        *(f"--secret={name}={value}" for name, value in secrets.items() if value),
        *(f"--env={name}={value}" for name, value in variables.items()),
    ]
