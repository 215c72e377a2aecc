import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from cilab import cli, exercises
from cilab.course.starter import starter_files
from cilab.models import context, hosted
from instructor.answers import write_lab

from .servers import FakeComments, FakeModel

INTEGRATION = Path(__file__).parent / "integration"

# These tests are of the stock course, whatever an instructor has put in the course file.
exercises.COURSE_FILE = "instructor/no-such-course.toml"


def pytest_ignore_collect(collection_path, config):
    # The integration tests import packages that a student does not have.
    if collection_path == INTEGRATION and config.option.markexpr == "not integration":
        return True


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if INTEGRATION in item.path.parents:
            item.add_marker(pytest.mark.integration)


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No test sees a real key, token or Actions job, or code that another test loaded."""
    for name in list(os.environ):
        if name.startswith(("LLM_", "GITHUB_", "GH_", "CILAB_", "GIT_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for who in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{who}_NAME", "Student")
        monkeypatch.setenv(f"GIT_{who}_EMAIL", "student@example.com")
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(hosted, "_back_off", lambda state: 0)
    monkeypatch.chdir(tmp_path)
    set_aside = {name: sys.modules.pop(name) for name in ("summarise",) if name in sys.modules}
    before = set(sys.modules)
    yield
    context.set_live(False)
    for name in set(sys.modules) - before:
        if str(tmp_path) in str(getattr(sys.modules[name], "__file__", "")):
            del sys.modules[name]
    sys.modules.update(set_aside)


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """An untouched lab as the working folder. Its path has a space in it."""
    folder = write_lab(tmp_path / "my lab", starter_files())
    monkeypatch.chdir(folder)
    return folder


def replace_in(name, old, new):
    assert old in Path(name).read_text()
    Path(name).write_text(Path(name).read_text().replace(old, new))


@dataclass
class Done:
    code: int
    out: str
    err: str
    data: dict | None


@pytest.fixture
def cilab(capsys, tmp_path):
    """Runs a command in this process, and reads its --json."""

    def run(*arguments, with_json=True):
        result = tmp_path / "result.json"
        result.unlink(missing_ok=True)
        code = cli.main([*map(str, arguments), *["--json", str(result)] * with_json])
        out, err = capsys.readouterr()
        return Done(code, out, err, json.loads(result.read_text()) if result.exists() else None)

    return run


@pytest.fixture
def model(monkeypatch):
    with FakeModel() as server:
        monkeypatch.setenv("LLM_BASE_URL", server.url)
        monkeypatch.setenv("LLM_API_KEY", server.key)
        yield server
    hosted._connect.cache_clear()


@pytest.fixture
def comments(monkeypatch):
    with FakeComments() as server:
        monkeypatch.setenv("GITHUB_API_URL", server.url)
        monkeypatch.setenv("GITHUB_TOKEN", "a-token-for-tests")
        monkeypatch.setenv("GITHUB_REPOSITORY", "course/lab")
        yield server


@pytest.fixture
def project():
    """Writes cases and a target into the working folder, and returns the arguments for them."""

    def write(body, cases=8, **checks):
        Path("target.py").write_text(f"import os, sys, time\n{body}\n")
        if isinstance(cases, int):
            checks = checks or {"mentions": "good"}
            cases = [{"id": f"c{n}", "input": str(n), **checks} for n in range(1, cases + 1)]
        Path("cases.json").write_text(json.dumps(cases))
        return ["cases.json", "--target", "target.py:f"]

    return write
