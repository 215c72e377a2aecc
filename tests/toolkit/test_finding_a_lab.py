import pytest

from cilab import lab as labs
from cilab.errors import LabError
from cilab.grading.handing_in import is_nearly

LAB = ["summarise.py", "findings.md", "review_diff.py", "variant.json"]


def under(prefix, names=LAB):
    return [prefix + name for name in names]


@pytest.mark.parametrize(
    "paths, prefix",
    [
        (LAB, ""),
        (under("week10/lab/"), "week10/lab/"),
        (
            under("week1/", ["findings.md", "evals/cases.json", "summarise.py"])
            + under("week10/lab/"),
            "week10/lab/",
        ),
        (LAB + under("backup/"), ""),
        (["findings.md", "evals/cases.json"], None),
    ],
)
def test_a_folder_and_a_commit_give_the_same_lab(tmp_path, paths, prefix):
    for path in paths:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).touch()
    assert labs.prefix_among(paths) == prefix
    if prefix is None:
        with pytest.raises(LabError, match="holds no lab"):
            labs.locate(tmp_path)
    else:
        assert labs.locate(tmp_path).prefix == prefix


def test_two_labs_are_never_guessed_between():
    with pytest.raises(LabError, match="Name the folder"):
        labs.prefix_among(under("a/") + under("b/"))


@pytest.mark.parametrize(
    "path, nearly",
    [
        (".github/workflow/my-ci.yml", True),
        (".github/workflows/My_CI.yml", True),
        ("my-ci.yml.txt", True),
        (".github/workflows/my-ci copy.yml", True),
        (".github/workflows/deploy.yml", False),
    ],
)
def test_a_nearly_right_name_is_noticed(path, nearly):
    assert is_nearly(path, labs.MY_CI) == nearly
