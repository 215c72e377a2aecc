"""cilab as people install it, each time into a new environment."""

import re
import shutil
import zipfile
from pathlib import Path

import pytest

from .conftest import REPO, publish, shell


@pytest.fixture
def checkout(tmp_path):
    for name in shell(
        "git ls-files --cached --others --exclude-standard", cwd=REPO
    ).stdout.splitlines():
        if (REPO / name).exists():
            (tmp_path / "checkout" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPO / name, tmp_path / "checkout" / name)
    publish(tmp_path / "checkout")
    return tmp_path / "checkout"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_works_outside_the_checkout(checkout, project, source):
    requirement = f"git+{checkout.as_uri()}"
    if source == "wheel":
        shell("python -m build --wheel --outdir dist checkout")
        (requirement,) = Path("dist").glob("*.whl")
        tops = {name.partition("/")[0] for name in zipfile.ZipFile(requirement).namelist()}
        assert {top for top in tops if not top.endswith(".dist-info")} == {"cilab"}
    shell(f"python -m venv env && env/bin/pip install -q -c checkout/constraints.txt {requirement}")
    shutil.rmtree(checkout)
    arguments = " ".join(project("def f(text): return 'good'"))
    assert "Pass rate: 8/8" in shell(f"env/bin/cilab eval {arguments} --html report.html").stdout
    shell("env/bin/cilab new copy")
    assert (
        "tells the truth" in shell("../env/bin/cilab drill ci.yml --fault test", cwd="copy").stdout
    )


@pytest.mark.parametrize("copy", ["this repo", "a student's"])
def test_the_readmes_commands_work_and_the_first_push_is_green(checkout, copy):
    folder = checkout
    if copy != "this repo":
        shell("cilab new student/lab")
        publish(folder := Path("student/lab"))
    commands = re.search(r"(?s)```sh\n(.*?)```", (folder / "README.md").read_text())[1]
    out = shell(
        f"set -e\n{commands}\ncilab secrets && ruff check . && cilab gate && cilab grade",
        cwd=folder,
    ).stdout
    assert "Pass rate: " in out and " passed" in out and "Mark: 0/100" in out
    assert shell("git status --porcelain", cwd=folder).stdout == ""
