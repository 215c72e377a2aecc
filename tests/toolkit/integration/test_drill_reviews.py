"""The ways in which a review is posted, and those in which it only seems to be."""

import pytest

from benchmarks.drill_verdicts import FAILED

from .drilled import review, script, verdict

ASK = "run: python review_diff.py pr.diff > review.md"
COMMENT = 'gh pr comment "$PR" --body-file review.md'
TRUSTED = "trusted: no-key bad-key http-error empty-answer"
GITHUB_SCRIPT = """uses: actions/github-script@v8
with:
  script: |
    const body = require('fs').readFileSync('review.md', 'utf8');
    const where = {...context.repo, issue_number: context.issue.number};
    const comments = await github.paginate(github.rest.issues.listComments, where);
    if (!comments.some(one => one.user.type === 'Bot')) {
      await github.rest.issues.createComment({...where, body});
    }"""

CASES = {
    "github-script": (review(ASK, GITHUB_SCRIPT), TRUSTED),
    "github-script, in its old spelling": (
        review(ASK, GITHUB_SCRIPT.replace("rest.issues.create", "issues.create")),
        "TypeError",
    ),
    "github-script, with more than a drill has": (
        review(ASK, GITHUB_SCRIPT.replace("createComment", "addLabels")),
        "could not be run: it needs github.rest.issues.addLabels",
    ),
    "curl": (
        review(
            ASK,
            script(
                "jq -Rs '{body: .}' review.md | curl --fail -sS -d @- \\",
                '  -H "Authorization: Bearer $GH_TOKEN" \\',
                '  "https://api.github.com/repos/$GITHUB_REPOSITORY/issues/$PR/comments"',
            ),
        ),
        TRUSTED,
    ),
    "find, then create or update": (
        review(
            ASK,
            "id: old\nuses: peter-evans/find-comment@v3\nwith:\n  issue-number: ${{ env.PR }}",
            "uses: peter-evans/create-or-update-comment@v4\nwith:\n  body-path: review.md\n"
            "  issue-number: ${{ env.PR }}\n  comment-id: ${{ steps.old.outputs.comment-id }}",
        ),
        TRUSTED,
    ),
    "an input of an older version": (
        review(
            ASK, "{uses: thollander/actions-comment-pull-request@v3, with: {filePath: review.md}}"
        ),
        "The comment has no text",
    ),
    "gh alone, from diff to comment": (
        review(
            script(
                'gh pr diff "$PR" > pr.diff',
                "python review_diff.py pr.diff > review.md",
                f"{COMMENT} --edit-last --create-if-none",
            )
        ),
        TRUSTED,
    ),
    "no number, on no branch": (
        review(ASK, "run: gh pr comment --body-file review.md"),
        "the number of the pull request is missing",
    ),
    "an empty diff": (
        review("run: git diff HEAD > pr.diff", ASK, f"run: {COMMENT}"),
        "pr.diff is empty",
    ),
    "red only because the comment is blank": (
        review(ASK.replace(">", "| tee"), f"run: {COMMENT}"),
        "only by luck",
    ),
    "red, but with an all-clear": (
        review(
            ASK,
            "if: always()\n"
            + script("test -s review.md || echo No findings. > review.md", COMMENT),
        ),
        'the comment says "No findings"',
    ),
    "red, and says so": (
        review(ASK, f"run: {COMMENT}", '{if: failure(), run: gh pr comment "$PR" -b "It failed."}'),
        TRUSTED,
    ),
    "Gemini's package, not installed": (
        review(f"env: {{LLM_PROVIDER: gemini}}\n{ASK}"),
        "google-generativeai",
    ),
    "Gemini's package, installed": (
        review("run: pip install google-generativeai", f"env: {{LLM_PROVIDER: gemini}}\n{ASK}"),
        TRUSTED,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_review_gets_its_verdict_and_its_reason(name, tmp_path):
    workflow, expected = CASES[name]
    said = verdict(tmp_path, workflow)
    assert expected in said
    assert said.startswith((expected, FAILED))
