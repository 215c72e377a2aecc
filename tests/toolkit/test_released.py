"""What users stored with an earlier release still opens.

The files in released/ were written by that release itself. Never write them again.
"""

import shutil
from pathlib import Path

import pytest

from .conftest import replace_in

RELEASE = Path(__file__).parent / "released" / "0.1.0"


@pytest.fixture(autouse=True)
def old_project(isolated):
    shutil.copytree(RELEASE / "project", ".", dirs_exist_ok=True)
    Path(".cilab").mkdir()
    Path("experiments").rename(".cilab/experiments")


def test_a_whole_experiment_opens(cilab):
    done = cilab("experiments", "whole", "--html", "page.html")
    assert (done.data["passed"], done.data["total"], done.data["complete"]) == (4, 6, True)
    assert done.data["failures_by_check"] == {"finished": 2}
    assert done.data["metrics"]["longest"] == len("Sales rose, and")
    assert "Sales rose, and" in Path("page.html").read_text()


def test_a_half_finished_experiment_resumes(cilab):
    log = Path(".cilab/experiments/half/trials.jsonl")
    saved = log.read_text()
    done = cilab("eval", "--resume")
    assert (done.data["name"], done.data["passed"], done.data["total"]) == ("half", 4, 6)
    assert log.read_text().startswith(saved) and log.read_text().count('"case"') == 6


def test_it_does_not_resume_after_its_check_has_changed(cilab):
    replace_in("limits.py", '"!"', '"d"')
    assert "custom checks" in cilab("eval", "--resume").err


def test_an_old_experiment_compares_with_a_new_one(cilab):
    cilab("eval", "cases.json", "--target", "target.py:f", "--name", "new")
    done = cilab("compare", "whole", "new")
    assert done.data["before"] == done.data["after"] == pytest.approx(2 / 3)


def test_the_baseline_is_green_and_can_be_compared_with_and_moved(cilab):
    baseline = Path("evals/baseline.json")
    stored = baseline.read_bytes()
    assert cilab("gate").code == 0 and baseline.read_bytes() == stored
    assert (
        cilab("compare", "--cases", "cases.json", "--target", "target:f").data["verdict"] == "same"
    )
    assert [cilab("gate", "--update").code, cilab("gate").code] == [0, 0]
    assert '"max": 20' in baseline.read_text()


@pytest.mark.parametrize(
    "name, old, new, problem",
    [
        ("limits.py", '"!"', '"d"', "the check finished was changed"),
        ("my_checks.py", "output[-1:] in ENDINGS", "output", "the check finished was changed"),
        ("my_metrics.py", "max(", "min(", "the metric longest was changed"),
        ("target.py", "rose.", "rose by a very great deal.", "over its limit of 20"),
    ],
)
def test_the_baseline_still_holds_its_check_and_its_metric(cilab, name, old, new, problem):
    replace_in(name, old, new)
    done = cilab("gate")
    assert done.code == 1 and problem in done.out


@pytest.mark.parametrize("report", sorted(RELEASE.glob("reports/*")), ids=lambda path: path.name)
def test_an_old_report_is_replaced(cilab, report):
    shutil.copy(report, "report")
    assert cilab("experiments", "whole", "--json", "report", with_json=False).code == 0
    assert '"name": "whole"' in Path("report").read_text()
