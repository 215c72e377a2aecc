"""Every lie, on every base, is drilled for real."""

from pathlib import Path

import msgspec
import pytest

from cilab.course import lies
from cilab.course.starter import starter_files
from cilab.drills import Drill, parse_workflow
from cilab.lab import LYING_CI, LYING_REVIEW, MY_CI
from cilab.sandbox.running import child_pool
from instructor.answers import lie_left, solution, started, swap, variant_in, write_lab

CATALOGUE = lies.catalogue()
SAMPLES = {one.kind: one for one in variant_in(started()).lying_workflows.values()}
FAULT_THAT_SHOWS = {"key": "no-key", "failure": "http-error"}


def drilled(kind, base, told, decoy, faults):
    choices = SAMPLES[kind].choices | {"decoy_body": decoy.body}
    text = msgspec.structs.replace(SAMPLES[kind], base=base, lies=told, choices=choices).text()
    with child_pool() as pool:
        drill = Drill(parse_workflow(text, "lying.yml"), starter_files(), pool)
        return [future.result() for future in [drill.start(name) for name in ("clean", *faults)]]


EACH = [
    (name, base, lie)
    for name, kind in CATALOGUE.kinds.items()
    for base in kind.bases
    for lie in kind.lies_on(base)
]


@pytest.mark.parametrize(
    "number", range(len(EACH)), ids=[f"{base}-{lie.id}" for _, base, lie in EACH]
)
def test_each_lie_matters_on_its_own(number):
    kind, base, lie = EACH[number]
    decoy = CATALOGUE.decoys[number % len(CATALOGUE.decoys)]
    if lie.hides == "comment":
        (clean,) = drilled(kind, base, (lie,), decoy, [])
        assert clean.observed == "green" and not clean.posted_the_review
    else:
        clean, faulty = drilled(
            kind, base, (lie,), decoy, [FAULT_THAT_SHOWS.get(lie.hides, lie.hides)]
        )
        assert (clean.problem, faulty.observed) == ("", "green")


@pytest.mark.parametrize("kind, base", sorted({each[:2] for each in EACH}))
def test_each_base_tells_the_truth_once_repaired(kind, base):
    faults = (
        ["secret", "lint", "test"]
        if kind == "ci"
        else ["no-key", "bad-key", "http-error", "empty-answer"]
    )
    assert {one.problem for one in drilled(kind, base, (), CATALOGUE.decoys[0], faults)} == {""}


@pytest.mark.parametrize("decoy", CATALOGUE.decoys, ids=range(len(CATALOGUE.decoys)))
def test_each_decoy_must_stay(decoy):
    strict = (
        decoy.body.partition(" || ")[0]
        .replace("continue-on-error: true\n", "")
        .replace("set +e", "set -e")
    )
    (clean,) = drilled("ci", "one-job", (), lies.Decoy([], strict), [])
    assert clean.observed == "red" and clean.step == SAMPLES["ci"].choices["decoy_name"]


@pytest.mark.parametrize("path, part", [(LYING_CI, "lint"), (LYING_REVIEW, "failure")])
def test_a_lie_is_shown_and_hinted_at_but_never_explained(lab, cilab, path, part):
    write_lab(lab, solution(lie_left(part)))
    lie = variant_in(started()).lie_about(part)
    plain = cilab("drill", path)
    assert plain.code == 1 and plain.out.endswith("\n\nThis workflow cannot be trusted.\n")
    assert {one["problem"] for one in plain.data["scenarios"]} == {"", "the run is still green"}
    for count in (1, 2, 3, 3):
        told = cilab("drill", path, "--hint").out
        assert [hint in told for hint in lie.hints] == [n < count for n in range(3)]

    Path("another.yml").write_text(Path(path).read_text())
    assert "the run is still green" not in str(cilab("drill", "another.yml").data)


@pytest.mark.parametrize(
    "path, number, edit",
    [
        (MY_CI, 1, swap(MY_CI, "on: push", "on: pull_request")),
        (
            MY_CI,
            1,
            lambda lab: lab.update(
                {MY_CI: lab[".github/workflows/ci.yml"].replace("pull_request:", "push:")}
            ),
        ),
        (LYING_CI, 2, swap(LYING_CI, "- name: ", "- name: My ")),
        (LYING_REVIEW, 3, swap(LYING_REVIEW, ">> review.md", "| tee review.md")),
    ],
    ids=range(4),
)
def test_drill_and_check_agree(lab, cilab, path, number, edit):
    write_lab(lab, solution(edit))
    assert cilab("check", number).code == 1
    assert cilab("drill", path).code != 0
