"""Whose fault it is when a child gives no answer: the student's, or ours and the machine's."""

import shutil
import signal
import subprocess
import sys
import time

import pytest

from cilab.errors import GraderError, LabError
from cilab.release import PACKAGE
from cilab.sandbox import bubblewrap
from cilab.sandbox.running import LimitReached, run_child

CHILD = """
import runpy
from pathlib import Path

Request = list[str]

def answer(request):
    ours, theirs = request
    exec(ours)
    Path("theirs.py").write_text(theirs)
    runpy.run_path("theirs.py")
    return "done"
"""


@pytest.fixture
def run(tmp_path):
    folder = tmp_path / "site-packages"
    folder.mkdir()
    (folder / "child.py").write_text(CHILD)
    sys.path.append(str(folder))
    return lambda ours="", theirs="", seconds=20: run_child("child", [ours, theirs], str, seconds)


def test_a_crash_in_our_code_is_ours(run):
    with pytest.raises(GraderError, match="ZeroDivisionError"):
        run(ours="1 / 0")
    with pytest.raises(GraderError, match="could not start.*no_such_child"):
        run_child("no_such_child", [], str, 20)


@pytest.mark.parametrize("code", ["1 / 0", "def", "import os; os._exit(0)", "raise SystemExit(3)"])
def test_a_crash_in_their_code_is_theirs(run, code):
    with pytest.raises(LabError, match="ended early") as caught:
        run(theirs=code)
    assert not isinstance(caught.value, GraderError)


@pytest.mark.parametrize("code", ["import time; time.sleep(999)", "while True: pass"])
def test_code_that_never_ends_is_theirs(run, code):
    with pytest.raises(LimitReached, match="ran for over 1 s"):
        run(theirs=code, seconds=1)


def test_a_full_disk_is_the_machines(run, monkeypatch):
    full = shutil.disk_usage(".")._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: full)
    with pytest.raises(GraderError, match="is full"):
        run()


def test_a_stall_is_the_machines(run, tmp_path):
    script = (
        f"import sys; sys.path.append({str(tmp_path / 'site-packages')!r})\n"
        "from cilab.sandbox import limits, running\n"
        "limits.STALL_SECONDS = 1\n"
        "watch = limits.watch\n"
        "limits.watch = lambda *a, **k: (print(flush=True), watch(*a, **k))\n"
        "running.run_child('child', ['', 'import time; time.sleep(999)'], str, 2)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=PACKAGE.parent,
    ) as marker:
        marker.stdout.readline()
        time.sleep(0.5)
        marker.send_signal(signal.SIGSTOP)
        time.sleep(2.5)
        marker.send_signal(signal.SIGCONT)
        assert b"GraderError: This machine stalled" in marker.stderr.read()


def test_a_bubblewrap_with_no_size_option_still_limits_the_disk(run, monkeypatch):
    monkeypatch.setattr(bubblewrap, "can_limit_disk", lambda: False)
    assert "--size" not in bubblewrap.command() and run() == "done"
    fill = "for n in range(7): open(str(n), 'wb').write(bytes(50_000_000))\n"
    with pytest.raises(LimitReached, match="of disk"):
        run(theirs=fill + "import time; time.sleep(999)")
