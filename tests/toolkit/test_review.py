import json
import re
import runpy
from pathlib import Path

import pytest

from cilab.cli import exit_code_of
from cilab.review.comment import MARKER
from cilab.review.diffs import parse_diff
from cilab.secret_scan import made_up_key

from .conftest import Done
from .servers import completion, hang_up_mid_body, in_a_list, quota, refusal


def added(path, *lines):
    body = "".join(f"+{line}\n" for line in lines)
    return f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -9,0 +10,{len(lines)} @@\n{body}"


def finding(**fields):
    return {
        "file": "app.py",
        "line": 1,
        "quote": "def delete_all():",
        "problem": "It only reads.",
    } | fields


def findings(*found):
    return completion(json.dumps({"findings": list(found)}))


DIFF = added("app.py", "import db", "def delete_all():", "    return db.read()")
BINARY = "diff --git a/x.png b/x.png\nindex 1..2 100644\nBinary files a/x.png and b/x.png differ\n"
RENAME = "diff --git a/a.py b/b.py\nsimilarity index 100%\nrename from a.py\nrename to b.py\n"


@pytest.fixture
def review(tmp_path, model, monkeypatch, capsys):
    from cilab.course.starter import starter_files

    Path("review_diff.py").write_text(starter_files()["review_diff.py"])
    model.answers = [findings()]

    def run(diff=DIFF, *arguments):
        Path("pr.diff").write_bytes(diff.encode())
        monkeypatch.setattr("sys.argv", ["review_diff.py", "pr.diff", *arguments])
        code = exit_code_of(runpy.run_path("review_diff.py")["main"])
        return Done(code, *capsys.readouterr(), None)

    return run


FAILURES = {
    **{f"HTTP {status}": refusal(status) for status in (400, 401, 404, 410, 500)},
    "an error in a 200": (200, refusal(500)[1]),
    "HTML in a 200": (200, b"<html>Hello</html>"),
    "no choices": (200, {}),
    "a redirect": (302, b"", {"Location": "/elsewhere"}),
    "hanging up": hang_up_mid_body,
    "length": completion('{"findings": []}', "length"),
    "a filter": completion('{"findings": []}', "content_filter"),
    "null": completion(None),
    "blank": completion(" "),
    "refusal": completion('{"findings": []}', refusal="I will not."),
    "prose": completion("No findings."),
    "another shape": completion("{}"),
    "an incomplete finding": findings({"file": "app.py"}),
    "two lists": completion('{"findings": [1], "findings": []}'),
    "the example parroted": findings(finding(quote="one line, copied exactly")),
}


@pytest.mark.parametrize("name", FAILURES)
def test_no_failure_looks_like_a_review(review, model, name):
    model.answers = [FAILURES[name]]
    done = review()
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("key", ["", " \n"])
def test_no_key_is_red_and_says_why(review, model, monkeypatch, key):
    monkeypatch.setenv("LLM_API_KEY", key)
    done = review()
    assert (done.code, model.requests) == (2, []) and "forks" in done.err


@pytest.mark.parametrize("period, requests", [("Minute", 4), ("Day", 1)])
def test_retries_are_bounded(review, model, period, requests):
    model.answers = [in_a_list(quota(period))]
    assert (review().code, len(model.requests)) == (2, requests)


@pytest.mark.parametrize(
    "diff",
    [
        "",
        "not a diff\n",
        DIFF[:-25],
        DIFF + "+one line too many\n",
        DIFF + "diff --git a/b b/b\nindex 1..2 100644\n",
        DIFF + "@@ broken @@\n+x\n",
        added("big.py", *["x" * 99] * 10_100),
        added("only.csv", *["1,2"] * 20_000),
    ],
    ids=range(8),
)
def test_a_missing_malformed_or_unreadable_diff_is_refused_before_any_call(review, model, diff):
    assert (review(diff).code, model.requests) == (2, [])


def test_a_fenced_finding_gets_its_true_file_and_line(review, model):
    answer = {
        "findings": [
            finding(
                file="wrong.py",
                quote="11 +def  delete_all():",
                problem="API Error 429 is swallowed.",
            )
        ]
    }
    model.answers = [completion(f"Here you go:\n```json\n{json.dumps(answer)}\n```")]
    done = review()
    assert done.code == 0 and "`app.py:11`" in done.out and "API Error 429" in done.out


@pytest.mark.parametrize("quote", ["def invented():", "", "db"])
def test_a_finding_that_is_not_in_the_diff_is_shown_as_unverified(review, model, quote):
    model.answers = [findings(finding(quote=quote))]
    out = review().out
    assert "Unverified" in out and "It only reads." in out and "No findings" not in out


def test_every_file_of_a_long_diff_is_reviewed_and_one_failure_fails_all(review, model):
    diff = "".join(added(f"f{n}.py", *[f"value_{n} = {'x' * 80}"] * 100) for n in range(20)) + DIFF
    is_last = lambda request: "delete_all" in str(request.sent)  # noqa: E731
    model.answers = [lambda request: findings(finding()) if is_last(request) else findings()]
    assert "`app.py:11`" in review(diff).out
    assert len(model.requests) > 2 and all(f"value_{n} " in str(model.requests) for n in range(20))
    model.answers = [lambda request: refusal(400) if is_last(request) else findings()]
    assert review(diff).code == 2


def test_what_is_not_reviewed_is_listed(review, model):
    others = BINARY + RENAME + added("poetry.lock", "x")
    done = review(others)
    assert (done.code, model.requests) == (0, []) and "Nothing reviewed" in done.out
    out = review(added("data.csv", *["1,2"] * 20_000) + others + DIFF).out
    assert re.findall(r"- `(.+)`: ", out) == ["data.csv", "x.png", "b.py", "poetry.lock"]
    assert "1,2" not in str(model.requests) and "delete_all" in str(model.requests)


def test_odd_paths_bytes_and_entries_are_all_accounted_for():
    quoted = (
        added("x", "one\rstill one", "two")
        .replace("a/x", '"a/caf\\303\\251 notes.py"')
        .replace("b/x", '"b/caf\\303\\251 notes.py"')
    )
    mode = "diff --git a/run b/run\nold mode 100644\nnew mode 100755\n"
    empty = "diff --git a/new b/new\nnew file mode 100644\nindex 0000000..e69de29\n"
    deep = "src/main/java/org/example/Service2/implementation/internal/LongName.java"
    data = (
        (quoted + mode + empty + added("sub", "Subproject commit abc") + added(deep, "x"))
        .encode()
        .replace(b"two", b"tw\xf6")
    )
    for saved in (data, b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")):
        diff = parse_diff(saved, "pr.diff")
        assert [file.path for file in diff.files] == ["café notes.py", "sub", deep]
        assert [line.number for line in diff.files[0].hunks[0]] == [10, 11]
        assert [path for path, _ in diff.skipped] == ["run", "new"]


def test_the_models_words_are_only_text(review, model):
    words = "@team <img src=x> ![a](http://x.example) #12 www.x.example\n::error::boo\n##[error] `\n# Big"
    model.answers = [
        findings(finding(problem=words), finding(file=words, quote=words, problem=words))
    ]
    out = review().out
    assert (
        not re.search(r"@team|<img|!\[|://|#12|www\.|^\s*::|##\[|^# ", out, re.M) and "boo" in out
    )


def test_a_key_in_the_diff_reaches_neither_model_nor_comment_nor_log(review, model, comments):
    key = made_up_key(5)
    model.answers = [findings(finding(quote="connect(", problem=f"It holds {key}."))]
    done = review(added("app.py", f'connect("{key}")', f"# {model.key}"), "--comment", "7")
    seen = done.out + done.err + str([sent for *_, sent in model.requests]) + str(comments.comments)
    assert done.code == 0 and key[5:] not in seen and model.key not in seen


def test_one_comment_is_kept_and_other_peoples_are_untouched(review, model, comments):
    for _ in range(120):
        comments.add("someone", f"{MARKER} quoted")
    review(DIFF, "--comment", "7")
    model.answers = [findings(finding())]
    review(DIFF, "--comment", "7")
    *theirs, ours = comments.comments
    assert len(theirs) == 120 and all(comment["body"].endswith("quoted") for comment in theirs)
    assert "It only reads." in ours["body"]


def test_a_failure_replaces_an_earlier_all_clear(review, model, comments):
    review(DIFF, "--comment", "7")
    assert "No findings" in comments.comments[0]["body"]
    model.answers = [refusal(401)]
    assert review(DIFF, "--comment", "7").code == 2
    (comment,) = comments.comments
    assert "review failed" in comment["body"] and "No findings" not in comment["body"]


def test_a_refused_comment_is_red_with_the_review_in_the_log(review, comments):
    comments.refuse_writes = True
    done = review(DIFF, "--comment", "7")
    assert done.code == 2 and "403" in done.err and "No findings" in done.out


def test_a_huge_review_fits_its_comment_and_says_so(review, model, comments):
    model.answers = [findings(*(finding(problem=f"{n} {'é' * 900}") for n in range(100)))]
    assert review(DIFF, "--comment", "7").code == 0
    assert "was cut" in comments.comments[0]["body"]


def test_the_reviewer_can_itself_be_scored(lab, cilab, model):
    suite = ["evals/reviewer/cases.json", "--target", "evals/reviewer/reviewer.py:review"]
    assert cilab("eval", *suite).code == 2
    planted = finding(file="accounts.py", quote="users.clear()")
    model.answers = [
        lambda request: findings(planted) if "accounts" in str(request.sent) else findings()
    ]
    data = cilab("eval", *suite, "--live").data
    assert [case["id"] for case in data["cases"] if case["passed"]] == [
        "bad-name",
        "clean-helper",
        "clean-wording",
    ]
    assert data["metrics"]["tokens_in"] == 42


CLEAR = '{"findings": []}'
UNCLEAR = {
    f"I could not read the diff.\n{CLEAR}": "could not read",
    f"{CLEAR}\nNote: count_users deletes every user.": "deletes every user",
    f"No issues, but it leaks. ```{CLEAR}```": "it leaks",
    '{"findings": [], "summary": "It deletes every user."}': "deletes every user",
    '{"findings": [], "issues": [{"line": 5, "text": "Wipes it."}]}': "Wipes it",
    '{"findings": [], "reviewed": false}': "reviewed: false",
    f'{{"bug": "Off by one."}} {CLEAR}': "Off by one",
    json.dumps({"findings": [finding()], "error": "Half was unreadable."}): "Half was",
}


@pytest.mark.parametrize("reply", UNCLEAR, ids=range(len(UNCLEAR)))
def test_an_empty_list_beside_a_real_remark_is_no_all_clear(review, model, reply):
    model.answers = [completion(reply)]
    done = review()
    assert done.code == 2 and UNCLEAR[reply] in done.out and "No findings" not in done.out


@pytest.mark.parametrize(
    "reply",
    [
        f"Sure! Here is my review:\n```json\n{CLEAR}\n```\nNo issues found.",
        '{"findings": [], "summary": "The change looks good.", "issues": [], "error": null}',
        f'<think>Is {{"findings": [1]}} right? No.</think>{CLEAR}',
    ],
    ids=range(3),
)
def test_politeness_and_reasoning_do_not_spoil_an_all_clear(review, model, reply):
    model.answers = [completion(reply)]
    done = review()
    assert done.code == 0 and "No findings in" in done.out


def test_all_that_the_model_says_beside_its_findings_is_shown(review, model):
    first = {"findings": [finding(fix="Rename it.", line="11-12")], "summary": "Risky."}
    second = [{"problem": f"{'Long. ' * 500}The end."}]
    model.answers = [
        completion(f"Before {{this}}. {json.dumps(first)} {json.dumps(second)} After.")
    ]
    done = review()
    assert done.code == 0 and "`app.py:11`" in done.out
    for words in ("Before {this}.", "Rename it.", "Risky.", "The end.", "After."):
        assert words in done.out


def test_unread_source_is_named_and_red_and_the_rest_is_reviewed(review, model, comments):
    done = review(BINARY.replace("x.png", "hidden.py") + DIFF, "--comment", "7")
    assert done.code == 2 and "--text" in done.err and "delete_all" in str(model.requests)
    posted = comments.comments[0]["body"]
    assert "`hidden.py`" in posted and "incomplete" in posted and "No findings" not in posted


def test_a_large_notebook_is_read(review, model):
    assert review(added("work.ipynb", *[' "total += price\\n",'] * 3000) + DIFF).code == 0
    assert str(model.requests).count("total += price") == 3000


@pytest.mark.parametrize("author, role", [("course-app[bot]", "NONE"), ("teacher", "OWNER")])
def test_an_all_clear_posted_with_another_token_is_replaced(review, model, comments, author, role):
    all_clear = f"{MARKER}\n## AI review\n\nNo findings."
    comments.add("stranger", all_clear)
    comments.add(author, all_clear)
    comments.comments[1]["author_association"] = role
    model.answers = [refusal(401)]
    assert review(DIFF, "--comment", "7").code == 2
    theirs, ours = comments.comments
    assert theirs["body"] == all_clear and "review failed" in ours["body"]


def test_a_comment_that_cannot_be_edited_is_followed_by_a_new_one(review, comments):
    comments.add("course-app[bot]", f"{MARKER}\nOld.")
    usual = comments.answer
    comments.answer = lambda request: (403, {}) if request.command == "PATCH" else usual(request)
    assert review(DIFF, "--comment", "7").code == 0
    assert "No findings" in comments.comments[1]["body"]
