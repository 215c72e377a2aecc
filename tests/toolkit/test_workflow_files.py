import pytest

from cilab.course.starter import starter_files
from cilab.drills.workflows import parse_workflow
from cilab.errors import LabError

JOBS = "\njobs: {a: {runs-on: ubuntu-latest, steps: [{run: x}]}}"


@pytest.mark.parametrize(
    "on, starts",
    [
        ("push", True),
        ("[pull_request, push]", True),
        ("{push: }", True),
        ("{push: {branches: main}}", True),
        ("{push: {branches: ['**', '!main']}}", False),
        ("{push: {branches-ignore: ['ma*']}}", False),
        ("{push: {tags: ['v*']}}", False),
        ("{push: {paths: ['**.py']}}", True),
        ("{push: {paths: ['*.py']}}", False),
        ("{push: {paths-ignore: ['docs/**']}}", True),
        ("workflow_dispatch", False),
    ],
)
def test_triggers_are_judged_as_github_does(on, starts):
    assert (
        parse_workflow(f"on: {on}{JOBS}", "w.yml").starts_on("push", "main", ["app/x.py"]) == starts
    )


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "not a workflow yet"),
        ("on: push\njobs:\n\ta:", "line 3: not valid YAML"),
        ("on: push\non: push" + JOBS, "line 2"),
        ("on: push\njobs: {a: {steps: [{run: x}]}}", "runs-on"),
        ("on: push" + JOBS.replace("run: x", "run: x, uses: y@v1"), 'either "run:" or "uses:"'),
        (
            "a: &a [x]\n"
            + "".join(
                f"{b}: &{b} [{', '.join([f'*{a}'] * 9)}]\n"
                for a, b in zip("abcdefgh", "bcdefghi", strict=True)
            ),
            "too large",
        ),
        ("a: &a [*a]", "too deeply nested"),
    ],
    ids=range(7),
)
def test_a_broken_workflow_names_its_cause(text, message):
    with pytest.raises(LabError, match="w.yml") as error:
        parse_workflow(text, "w.yml")
    assert message in str(error.value)


@pytest.mark.parametrize(
    "lines, advice",
    [
        (["- name: Test", "  run: pytest", "  name: Lint"], "A new step starts with a dash"),
        (["- run: ls", "name: Test"], "Start a new step with a dash"),
        (["- name: Step 1: test", "  run: pytest"], "put the whole value in quotes"),
        (["- run: ls", "-run: pytest"], "space after the dash"),
        (["- if: !cancelled()", "  run: pytest"], "inside ${{ }}"),
        (["- run: ls", "  env: {A:b}"], "a colon, a space and a value"),
        (["- run: ls", "\t- run: pytest"], "never tabs"),
    ],
)
def test_a_slip_in_yaml_gets_the_advice_that_fits_it(lines, advice):
    start = "on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n"
    with pytest.raises(LabError, match=r"w.yml, line [678]") as error:
        parse_workflow(start + "".join(f"      {line}\n" for line in lines), "w.yml")
    assert advice in str(error.value)


def test_a_tab_is_allowed_where_it_is_not_indentation():
    assert parse_workflow(f"on:\tpush\t{JOBS}", "w.yml").events == {"push": None}


@pytest.mark.parametrize(
    "name", [name for name in starter_files() if name.startswith(".github/workflows/")]
)
def test_starter_workflows_keep_the_rules_that_they_teach(name):
    workflow = parse_workflow(starter_files()[name], name)
    assert workflow.body["permissions"] == {"contents": "read"}
    assert workflow.body["concurrency"]["cancel-in-progress"] is True
    assert all("timeout-minutes" in job for job in workflow.jobs.values())
    for step in workflow.steps():
        assert "${{" not in step.body.get("run", "")
        assert "run" in step.body or len(step.body["uses"].partition("@")[2]) == 40
