"""These tests need real programs, and fail when one is missing."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from cilab.exercises import load_rubric
from cilab.grading.evidence import Evidence
from cilab.grading.scheduler import grade
from cilab.grading.submission import from_folder
from cilab.sandbox import running as sandbox
from instructor.answers import write_lab
from instructor.made_up_github import MadeUpGitHub

REPO = Path(__file__).resolve().parents[3]


@pytest.fixture(autouse=True)
def programs_are_here(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    assert [name for name in ("git", "act", "gitleaks", "bwrap") if not shutil.which(name)] == []
    assert sandbox.isolation_works()


@pytest.fixture(autouse=True)
def children_heed_ctrl_c():
    """A background job ignores it, and would pass that on to every process that a test starts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def shell(command, check=True, **options):
    done = subprocess.run(
        command, shell=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options
    )
    assert done.returncode == 0 or not check, f"{command}\n{done.stdout}"
    return done


def publish(folder):
    """Make the folder a repo whose origin is a local one."""
    shell("git init -q -b main && git add -A && git commit -qm Start", cwd=folder)
    shell(
        "git init -q --bare -b main ../origin.git && git remote add origin ../origin.git && git push -qu origin main",
        cwd=folder,
    )


@pytest.fixture(scope="session")
def mark(tmp_path_factory):
    """Marks a lab's files. Drills of workflows that have been seen before are not run again."""
    cache = tmp_path_factory.mktemp("drills")

    def run(lab, *exercises, evidence=None):
        folder = write_lab(tmp_path_factory.mktemp("lab"), lab)
        runs = evidence or Evidence(gap="Offline.")
        return grade(
            from_folder(folder, folder), load_rubric(), lambda: runs, only=exercises, cache=cache
        )

    return run


@pytest.fixture
def github(monkeypatch):
    server = MadeUpGitHub()
    for name, value in server.variables.items():
        monkeypatch.setenv(name, value)
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def page():
    assert shutil.which("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page(viewport={"width": 1200, "height": 800})
        browser.close()


def open_alone(page, path):
    """Opens a page, and checks that it needs nothing else and fits a phone."""
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(Path(path).resolve().as_uri())
    assert len(requests) == 1 and page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator("svg:not([aria-hidden]):not([aria-label])").count() == 0
