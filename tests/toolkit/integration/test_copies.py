"""An instructor's route: fit the lab to a course, hand it out, and ship a fix."""

import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from cilab.course import manifest

from ..conftest import replace_in
from .conftest import REPO, publish, shell

COURSE = """
drop = [3]
[points]
"1.drill" = 9
[[questions]]
exercise = 7
text = "When would you move a baseline down?"
points = 2
guide = "For markers only."
[class]
repo = "secret-course/{username}"
"""


def in_checkout(command, **options):
    return shell(f"PYTHONPATH=$PWD {sys.executable} -m {command}", cwd="checkout", **options)


def files_of(folder):
    paths = [path for path in Path(folder).rglob("*") if path.is_file()]
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in paths
        if ".git" not in path.parts
    }


@pytest.fixture
def checkout():
    for name in ("cilab", "instructor"):
        shutil.copytree(REPO / name, f"checkout/{name}")
    for name, content in manifest.read_checkout(REPO).items():
        Path("checkout", name).parent.mkdir(parents=True, exist_ok=True)
        Path("checkout", name).write_bytes(content)


def test_a_fitted_lab_is_handed_out_fixed_mid_term_and_still_earns_every_point(checkout):
    Path("checkout/instructor/course.toml").write_text(COURSE)
    Path("checkout/samples/article_1.txt").write_text(
        "Sales of kites rose 41% thanks to a windy spring.\n"
    )
    replace_in("checkout/evals/cases.json", "12%", "41%")
    replace_in("checkout/docs/lab.md", "## Summary", "Our labs are on Tuesdays.\n\n## Summary")
    assert "for 87 points" in shell("cilab new ../template", cwd="checkout").stdout
    handout = Path("template/docs/lab.md").read_text()
    assert "Tuesdays" in handout and "## DIY 3" not in handout and "| 1.drill | 9 |" in handout
    (wheel,) = Path("template/.toolkit").iterdir()
    packed = manifest.unzipped(manifest.unzipped(wheel.read_bytes())["cilab/course/starter.zip"])
    assert not re.search(
        b"markers only|secret-course", b"".join([*packed.values(), *files_of("template").values()])
    )

    publish(Path("template"))
    shell(
        "git clone -q origin.git student && python -m venv env && env/bin/pip install -q -r student/requirements.txt"
    )
    shell("../env/bin/cilab start course/one", cwd="student")
    in_checkout("instructor.solve ../student")
    replace_in("student/docs/cases.md", "# Cases", "# Cases, with my notes")
    work = files_of("student")

    replace_in("checkout/docs/lab.md", "Tuesdays", "Fridays")
    replace_in("checkout/docs/cases.md", "# Cases", "# The cases")
    replace_in("checkout/samples/article_2.txt", "8 per cent", "8%")
    replace_in(
        "checkout/cilab/exercises/diy4_equality.py", "with its full stop", "and nothing more"
    )
    Path("checkout/samples/extra.txt").write_text("New this week.")
    shell("cilab new ../fixed", cwd="checkout")
    shell(
        "cilab update ../fixed && git add -A && git commit -qm Fix && git push -q", cwd="template"
    )
    assert files_of("template") == files_of("fixed")
    told = shell("../env/bin/cilab update ../origin.git", cwd="student").stdout
    changed = {name for name, content in files_of("student").items() if work.get(name) != content}
    assert {name for name in changed if not name.startswith(".toolkit/")} == {
        "docs/lab.md",
        "requirements.txt",
        "samples/extra.txt",
    }
    assert "kept     docs/cases.md" in told and len(list(Path("student/.toolkit").iterdir())) == 1

    assert "pip install -r" in shell("../env/bin/cilab check 4", cwd="student").stdout
    shell("env/bin/pip install -q -r student/requirements.txt")
    hints = shell("../env/bin/cilab check 4 --hint; ../env/bin/cilab check 4 --hint", cwd="student")
    assert "and nothing more" in hints.stdout
    own = shell("../env/bin/cilab check", cwd="student").stdout
    assert "Mark: 70/87" in own and "pip install" not in own
    assert "Mark: 70/87" in in_checkout("cilab grade ../student").stdout


def test_a_copy_is_small_and_has_no_answers_and_no_dead_link(cilab):
    assert cilab("new", "copy").data["passed"] == ["secrets", "lint", "tests", "gate"]
    names = files_of("copy")
    assert len(names) <= 70
    assert not [
        name for name in names if re.match("instructor|benchmarks|tests/toolkit|cilab|.ci/", name)
    ]
    assert b"google" not in names["requirements.txt"]
    for page in Path("copy").rglob("*.md"):
        for link in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), f"{page}: {link}"
    (wheel,) = Path("copy/.toolkit").iterdir()
    assert zipfile.ZipFile(wheel).testzip() is None


@pytest.mark.parametrize(
    "path, old, new, said",
    [
        ("tests/test_app.py", "Hello, class", "Goodbye", '"tests"'),
        ("startup.py", "from hello_app", "import os\nfrom hello_app", '"lint"'),
        ("evals/cases.json", "article_1", "article_99", "article_99"),
        ("samples/article_1.txt", "12%", "13%", "case-01 in evals/cases.json does not fit"),
        ("instructor/course.toml", "variants = true", "variants = yes", "course.toml, line 4"),
    ],
)
def test_a_copy_that_would_start_red_is_not_written(checkout, path, old, new, said):
    replace_in(f"checkout/{path}", old, new)
    done = shell("cilab new ../copy", cwd="checkout", check=False)
    assert done.returncode == 2 and said in done.stdout and not Path("copy").exists()


def test_new_overwrites_nothing(cilab):
    Path("copy").mkdir()
    Path("copy/summarise.py").write_text("mine")
    assert cilab("new", "copy").code == 2
    assert files_of("copy") == {"summarise.py": b"mine"}


def test_another_edition_is_no_update_for_work_that_has_begun(cilab):
    Path("next.toml").write_text('edition = "next"')
    assert cilab("new", "next", "--course", "next.toml").code == cilab("new", "copy").code == 0
    shell("cilab start me", cwd="copy")
    before = files_of("copy")
    assert "nothing was changed" in shell("cilab update ../next", cwd="copy", check=False).stdout
    assert files_of("copy") == before


def test_the_lab_can_be_done_in_a_clone_of_this_repo(checkout):
    in_checkout("cilab start me")
    in_checkout("instructor.solve .")
    assert "Mark: 80/100" in in_checkout("cilab check").stdout
    assert "fresh clone" in in_checkout("cilab new ../copy", check=False).stdout


def test_a_lab_in_a_course_repo_sits_beside_its_workflows(cilab, tmp_path, monkeypatch):
    course = tmp_path / "course"
    home, workflows = course / "labs/week 3", course / ".github/workflows"
    workflows.mkdir(parents=True)
    theirs = "on: push\njobs:\n  a:\n    runs-on: ubuntu-24.04\n    steps:\n      - run: echo\n"
    for name in ("ci.yml", "review.yml"):
        (workflows / name).write_text(theirs)
    shell("git init -q -b main && echo '*.whl' > .gitignore", cwd=course)
    assert cilab("new", home).code == 0
    assert (workflows / "ci.yml").read_text() == (workflows / "review.yml").read_text() == theirs
    assert (
        not (home / ".github").exists()
        and (course / ".devcontainer/cilab/devcontainer.json").exists()
    )
    assert 'working-directory: "labs/week 3"' in (home / "docs/lab.md").read_text()
    shell("actionlint", cwd=course)

    monkeypatch.chdir(home / "evals")
    assert cilab("start", "me").code == 0
    shell(f"python -m instructor.solve {course}", cwd=REPO)
    publish(course)
    assert ".whl" in shell("git ls-files", cwd=course).stdout
    for command in (["drill", "cilab-ci.yml"], ["drill", "cilab-review.yml"], ["pipeline"]):
        assert cilab(*command).code == 0
    assert cilab("new", tmp_path / "template").code == 0
    assert cilab("update", tmp_path / "template").data["changed"] == []
    assert shell("git status --porcelain", cwd=course).stdout == ""
    monkeypatch.chdir(tmp_path)
    assert cilab("grade", course).data["score"] == 80
