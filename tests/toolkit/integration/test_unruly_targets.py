"""Whatever a target does to the process, cilab ends cleanly and its exit code is true."""

import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from .conftest import shell


def run(*arguments):
    return subprocess.run(["cilab", *arguments], capture_output=True, text=True, timeout=30)


@pytest.mark.parametrize(
    "ending", ["os._exit(0)", "sys.exit(0)", "os.execv(sys.executable, ['python', '-c', ''])"]
)
def test_a_target_that_ends_the_process_as_it_loads_is_not_green(project, ending):
    run("gate", "--update", "--cases", *project("def f(text): return 'good'"))
    project(ending)
    done = run("gate")
    assert done.returncode == 2 and "could not be loaded" in done.stderr


def test_an_exit_handler_cannot_turn_a_red_gate_green(project):
    run("gate", "--update", "--cases", *project("def f(text): return 'good'"))
    project("import atexit\natexit.register(os._exit, 0)\ndef f(text): return 'bad'")
    assert run("gate").returncode == 1


def test_a_hang_in_a_thread_pool_ends(project):
    body = (
        "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor()\n"
        "def f(text): return pool.submit(time.sleep, 600).result() if text == '2' else 'good'"
    )
    done = run("eval", *project(body), "--timeout", "0.5")
    assert done.returncode == 0 and "7/8" in done.stdout


@pytest.mark.parametrize(
    "start",
    [
        "open('pid', 'w').write(str(subprocess.Popen(['sleep', '60']).pid))",
        "os.system('sleep 60 & echo $! > pid')",
    ],
)
def test_a_child_does_not_outlive_the_run(project, start):
    done = run(
        "eval", *project(f"import subprocess\ndef f(text):\n    {start}\n    return 'good'", 1)
    )
    assert done.returncode == 0
    try:
        assert psutil.Process(int(Path("pid").read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        pass


@pytest.mark.parametrize(
    "mishap", ["sys.stdout.close()", "os.close(1)", "sys.stdout = None", "sys.stderr.close()"]
)
def test_the_result_is_printed_after_a_target_has_closed_a_stream(project, mishap):
    done = run("eval", *project(f"def f(text):\n    {mishap}\n    return 'good'", 1))
    assert (done.returncode, done.stderr) == (0, "") and "1/1" in done.stdout


def test_a_second_resume_at_the_same_time_is_refused(project):
    body = (
        "def f(text):\n    if not os.path.exists('resumed'): raise KeyboardInterrupt\n"
        "    os.makedirs('started', exist_ok=True)\n"
        "    while not os.path.exists('go'): time.sleep(0.01)\n    return 'good'"
    )
    assert run("eval", *project(body)).returncode == 130
    Path("resumed").touch()
    with subprocess.Popen(["cilab", "eval", "--resume"], stdout=subprocess.PIPE) as first:
        while not Path("started").exists() and first.poll() is None:
            time.sleep(0.01)
        second = run("eval", "--resume")
        Path("go").touch()
        assert b"8/8" in first.stdout.read()
    assert second.returncode == 2 and "Another command is running" in second.stderr


@pytest.mark.parametrize(
    "script", ["review_diff.py samples/diffs/bad_name.diff", "evals/run_evals.py"]
)
def test_the_scripts_too_leave_a_users_file_alone(lab, script):
    Path("my.patch").write_text("Mine.")
    done = shell(f"{sys.executable} {script} --json my.patch", check=False)
    assert done.returncode == 2 and "left alone" in done.stdout
    assert Path("my.patch").read_text() == "Mine."


@pytest.mark.parametrize("jobs", ["1", "4"])
@pytest.mark.parametrize("mishap", ["time.sleep(60)", "await asyncio.sleep(60)", "sys.exit(0)"])
def test_one_bad_async_trial_holds_up_no_other(project, mishap, jobs):
    body = f"import asyncio\nasync def f(text):\n    if text == '2': {mishap}\n    return 'good'"
    assert "Pass rate: 7/8" in run("eval", *project(body), "--timeout", "1", "--jobs", jobs).stdout
