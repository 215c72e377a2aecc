"""Kills, full disks and runs at the same moment lose nothing that was finished."""

import json
import os
import pty
import signal
import subprocess
import time
from pathlib import Path
from random import Random

import pytest

from cilab.experiments.baseline import load_baseline
from cilab.lab import MY_CI
from instructor.answers import started
from instructor.demo import enrol, write_roster

from .conftest import shell

LOGGING = "def f(text):\n    with open('calls', 'a') as log: print(text, file=log)\n    time.sleep(0.002)\n    return 'good'"


def start(*arguments, **options):
    return subprocess.Popen(["cilab", *map(str, arguments)], stdout=subprocess.DEVNULL, **options)


def calls():
    return len(Path("calls").read_text().split()) if Path("calls").exists() else 0


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_run_killed_at_random_points_repeats_only_what_was_in_flight(cilab, project, how):
    arguments, chance = [*project(LOGGING, 1500), "--name", "run"], Random(1)
    for kill in range(5):
        goal = calls() + chance.randint(1, 100)
        run = start("eval", *arguments, *["--resume"] * bool(kill))
        while calls() < goal and run.poll() is None:
            time.sleep(0.001)
        run.send_signal(how)
        assert run.wait() == (130 if how == signal.SIGINT else -how)
    assert cilab("eval", "--resume", "--jobs", 8).data["passed"] == 1500
    assert calls() <= 1500 + 5


def test_a_full_disk_stops_the_run_and_it_resumes_when_there_is_room(project):
    arguments = " ".join(project("def f(text): return 'good ' * 200", 300))
    script = f"""cp cases.json target.py small && cd small && head -c 900000 /dev/zero > filler
        cilab eval {arguments}; echo "exit $?"; rm filler; cilab eval --resume | grep Pass"""
    Path("small").mkdir()
    Path("script").write_text(script)
    out = shell('bwrap --dev-bind / / --size 1048576 --tmpfs "$PWD/small" sh script').stdout
    assert (
        "No space left" in out and "exit 2" in out and "300/300" in out and "Traceback" not in out
    )


def test_runs_at_the_same_moment_keep_apart(lab, cilab):
    runs = [start("eval", "--repeats", 50) for _ in range(2)] + [
        start("eval", "--name", "one") for _ in range(2)
    ]
    runs += [start("gate", "--update") for _ in range(2)]
    assert sorted(run.wait() for run in runs) == [0, 0, 0, 0, 0, 2]
    assert all(one["complete"] for one in cilab("experiments").data["experiments"])
    assert cilab("gate").code == 0


def test_two_people_flagging_at_once_both_add_their_case(cilab, project):
    cilab("eval", *project("def f(text): return 'good'", 1))
    people = [start("flag", stdin=subprocess.PIPE) for _ in range(2)]
    for person in people:
        person.stdin.write(b"b\navoids=good\n\n")
        person.stdin.close()
    assert [person.wait() for person in people] == [0, 0]
    assert len({case["id"] for case in json.loads(Path("cases.json").read_text())}) == 3


def test_a_killed_update_leaves_a_whole_baseline(lab):
    chance = Random(2)
    for _ in range(8):
        run = start("gate", "--update", "--allow-lower", "--seed", chance.randint(0, 99))
        time.sleep(chance.uniform(0.1, 0.5))
        run.kill()
        run.wait()
        assert load_baseline(Path("evals/baseline.json"), lab).counts.total == 1200


def test_a_killed_class_carries_on_and_keeps_its_marks(github, tmp_path, cilab):
    labs = {f"s{n}": started(f"course/s{n}") | {MY_CI: "on: push\n"} for n in range(12)}
    write_roster(tmp_path, [enrol(github, tmp_path / id, lab).name for id, lab in labs.items()])
    run = start("class", "roster.csv", "--out", "out")
    while not list(Path("out/graded").glob("*.json")) and run.poll() is None:
        time.sleep(0.002)
    run.kill()
    run.wait()
    kept = {path: path.stat().st_mtime_ns for path in Path("out/graded").glob("*.json")}
    assert [
        row["score"] for row in cilab("class", "roster.csv", "--out", "out").data["students"]
    ] == [10] * 12
    assert kept and all(path.stat().st_mtime_ns == written for path, written in kept.items())


def test_a_long_run_at_a_terminal_shows_a_bar_and_still_stops_on_ctrl_c(lab):
    screen, terminal = pty.openpty()
    run = start(
        "eval",
        "--repeats",
        100_000,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
    )
    os.close(terminal)
    shown = b""
    while b"Trials" not in shown:
        shown += os.read(screen, 1000)
    run.send_signal(signal.SIGINT)
    assert run.wait() == 130
    os.close(screen)
