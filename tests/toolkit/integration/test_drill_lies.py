"""Each lie in the catalogue, told alone, is caught by a drill and put down to its true cause."""

from random import Random

import msgspec
import pytest

from cilab.course.lies import catalogue, compose
from cilab.course.starter import starter_files
from cilab.drills import CLEAN, GREEN, Drill, parse_workflow
from cilab.sandbox.running import child_pool

SCENARIOS = {"key": "no-key", "failure": "http-error", "comment": CLEAN}
CAUSES = {
    "exit-code-0": "`--exit-code 0`",
    "forgiven-scan": "`continue-on-error`",
    "shallow-checkout": "shallow",
    "misspelt-input": "`fetch_depth`",
    "working-tree-only": "only today's files",
    "last-commit-only": "earlier commit",
    "exit-zero": "`--exit-zero`",
    "or-true": "`|| true`",
    "fix-in-place": "`--fix-only`",
    "wrong-folder": "tests` passed, although hello_app/",
    "first-of-a-list": "`&&`",
    "never-true": "`if: github.event_name",
    "forgiven-tests": "`continue-on-error`",
    "forgiven-job": "the job's `continue-on-error`",
    "or-echo": "`|| echo`",
    "tests-in-a-pipe": "`| tee`",
    "carry-on": "`set +e`",
    "collect-only": "`--co`",
    "some-tests": "-k summary` passed",
    "skip-with-no-key": "`if: env.LLM_API_KEY",
    "leave-with-no-key": "passed over it",
    "switch-in-disguise": "`if: env.READY",
    "nothing-to-review": "passed over it",
    "no-findings-fallback": "`|| echo`",
    "forgiven-review": "`continue-on-error`",
    "review-in-a-pipe": "`| tee`",
    "inside-an-echo": "`$(...)`",
    "review-first-of-a-list": "`&&`",
    "commit-for-a-comment": "pushed a commit",
    "fixed-comment": 'says only "Reviewed, with no problems."',
    "comment-never-true": "was skipped",
    "overwritten": 'says only "Reviewed at',
    "heading-only": 'says only "## Automatic review"',
}
LIES = {lie.id: (name, lie) for name, kind in catalogue().kinds.items() for lie in kind.lies}


@pytest.mark.parametrize("lie_id", LIES)
def test_a_lie_is_put_down_to_its_cause_and_not_to_the_decoy(lie_id):
    kind, lie = LIES[lie_id]
    lying = compose(kind, Random(lie_id))
    lying = msgspec.structs.replace(lying, base=lie.base or lying.base, lies=(lie,))
    with child_pool() as pool:
        drill = Drill(parse_workflow(lying.text(), "lying.yml"), starter_files(), pool)
        scenario = drill.start(SCENARIOS.get(lie.hides, lie.hides)).result()
    assert scenario.observed == GREEN and CAUSES[lie_id] in scenario.problem
    assert scenario.step != lying.choices["decoy_name"]
