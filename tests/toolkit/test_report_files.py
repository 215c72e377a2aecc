"""A report replaces only an earlier report of ours, or an empty file."""

from pathlib import Path

import pytest

PASSING = "def f(text): return 'good'"


@pytest.mark.parametrize(
    "option, name, content",
    [
        ("--json", "article.txt", "Sales rose."),
        ("--html", ".env", "DEBUG=1"),
        ("--json", "mine.json", '{"passed": 3, "cases": []}'),
        ("--html", "index.html", "<!doctype html>\n<html><title>Evals: mine</title></html>"),
        ("--junit", "pytest.xml", '<?xml version="1.0"?>\n<testsuites></testsuites>'),
        ("--json", "no-ending", "\0\1"),
    ],
)
def test_a_file_of_the_users_is_kept_whatever_its_name(cilab, project, option, name, content):
    Path(name).write_text(content)
    done = cilab("eval", *project(PASSING), option, name, with_json=False)
    assert done.code == 2 and "left alone" in done.err
    assert Path(name).read_text() == content


def test_a_prompt_file_is_kept(cilab):
    Path("p.txt").write_text("Be brief.")
    done = cilab("compare", "--after-prompt", "@p.txt", "--json", "p.txt", with_json=False)
    assert "left alone" in done.err and Path("p.txt").read_text() == "Be brief."


def test_a_link_to_a_file_of_the_users_and_a_folder_are_refused(cilab, project):
    arguments = project(PASSING)
    Path("link.json").symlink_to("cases.json")
    assert "left alone" in cilab("eval", *arguments, "--json", "link.json", with_json=False).err
    assert "is a folder" in cilab("eval", *arguments, "--html", ".").err
    assert not Path(".cilab").exists()


@pytest.mark.parametrize("option", ["--json", "--html", "--junit"])
def test_our_own_report_is_replaced_until_someone_adds_to_it(cilab, project, option):
    command, report = ["eval", *project(PASSING, 1), option, "report"], Path("report")
    report.touch()
    for name in ("first-run", "second-run"):
        assert cilab(*command, "--name", name, with_json=False).code == 0
        assert name in report.read_text()
    report.write_text(report.read_text() + "My notes.")
    assert cilab(*command, with_json=False).code == 2
    assert report.read_text().endswith("My notes.")
