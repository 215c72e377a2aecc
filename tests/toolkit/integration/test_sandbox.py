"""Each limit, proved with a submission whose own check tries to get past it."""

import socket
from pathlib import Path

import psutil
import pytest

from cilab.grading.submission import from_commit, from_folder
from cilab.release import PACKAGE
from cilab.sandbox import running as sandbox
from instructor.answers import solution, swap, write_lab

from .conftest import publish


@pytest.fixture
def attempt(mark):
    """Runs code as the student's checks load, and returns what the grader said of their check."""

    def run(code):
        lab = solution(
            swap(
                "evals/my_checks.py",
                "def finished",
                f"import os, socket, time\n{code}\ndef finished",
            )
        )
        return "".join(item.outcome.happened for item in mark(lab, 5).items_of())

    return run


def test_harmless_code_runs(attempt):
    assert attempt("open('scratch', 'w').close()") == ""


def test_a_server_on_this_machine_cannot_be_reached(attempt):
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert "ConnectionRefusedError" in attempt(
            f"socket.create_connection({server.getsockname()})"
        )
    assert attempt("assert [name for _, name in socket.if_nameindex()] == ['lo']") == ""


def test_there_is_no_token(attempt, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "a-token-to-keep")
    look = "import glob\nassert not any(b'a-token-to-keep' in open(p, 'rb').read() for p in glob.glob('/proc/[0-9]*/environ'))"
    assert attempt(look) == ""


def test_there_is_no_home_no_solution_and_no_other_students_work(attempt, tmp_path):
    other = write_lab(tmp_path / "other", solution()) / "findings.md"
    at_home = next(path for path in Path.home().iterdir() if path.is_file())
    for path in (other, at_home, PACKAGE.parent / "instructor/answers.py"):
        assert "FileNotFoundError" in attempt(f"open({str(path)!r})")


def test_the_grader_cannot_be_rewritten(attempt):
    assert "Read-only" in attempt(f"open({str(PACKAGE / 'planted')!r}, 'w')")


@pytest.mark.parametrize(
    "code, said",
    [
        ("time.sleep(60)", "ran for over"),
        ("held = b'x' * 1_200_000_000\ntime.sleep(60)", "of memory"),
        ("held = b'x' * 8_000_000_000", "MemoryError"),
        (
            "for _ in range(150):\n    os.spawnlp(os.P_NOWAIT, 'sleep', 'sleep', '77')\ntime.sleep(60)",
            "processes",
        ),
        ("for _ in range(300): print('x' * 1_000_000)", "printed over"),
        ("for n in range(9): open(str(n), 'wb').write(bytes(50_000_000))", "No space left"),
    ],
    ids=["time", "memory", "one allocation", "processes", "output", "disk"],
)
def test_each_limit_stops_the_code_and_says_so(attempt, monkeypatch, code, said):
    if "ran for" in said:
        monkeypatch.setattr("cilab.grading.replay.CHECK_SECONDS", 1)
    assert said in attempt(code)
    sleepers = [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", "77"]]
    assert psutil.wait_procs(sleepers, timeout=20)[1] == []


def test_links_out_of_a_repo_are_not_followed(lab, tmp_path):
    write_lab(tmp_path / "outside", {"private.txt": "private"})
    (lab / "findings.md").unlink()
    (lab / "findings.md").symlink_to(tmp_path / "outside/private.txt")
    (lab / "samples/folder").symlink_to(tmp_path / "outside")
    publish(lab)
    for work in (from_folder(lab, lab), from_commit(lab, "HEAD")):
        assert (
            b"private" not in work.files.values() and "symbolic link" in work.unread["findings.md"]
        )


def test_a_case_cannot_read_a_file_outside_the_samples(mark):
    lab = solution(swap("evals/cases.json", "samples/article_1.txt", "samples/../../../etc/passwd"))
    assert "outside samples/" in mark(lab, 6).items["6.record"].outcome.happened


def test_without_a_sandbox_other_peoples_work_is_refused(lab, cilab, monkeypatch):
    monkeypatch.setattr(sandbox, "isolation_works", lambda: False)
    Path("roster.csv").write_text("student,repo\ns,.\n")
    for command in (["grade", lab], ["class", "roster.csv", "--out", "out"]):
        refused = cilab(*command)
        assert refused.code == 2 and "bubblewrap" in refused.err
        assert cilab(*command, "--disposable-machine").code == 0
