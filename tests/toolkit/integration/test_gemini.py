"""Gemini's own API, through the real SDK, against a loopback server."""

import json

import pytest

from cilab.errors import LabError, StopRun
from cilab.models import hosted_model

from ..servers import generated, hang_up_mid_body, in_a_list, quota, refusal
from .conftest import shell


@pytest.fixture(autouse=True)
def gemini(model, monkeypatch):
    monkeypatch.setenv("LLM_PROVIDER", "gemini")


def test_an_answer_comes_back_with_its_usage_after_a_retry(model):
    model.answers = [quota("Minute"), refusal(503), generated("Hello.")]
    reply = hosted_model().ask("Rules.", "Text.")
    assert (reply.text, reply.model, reply.tokens_in, reply.tokens_out) == (
        "Hello.",
        "served-1",
        7,
        3,
    )
    path, headers, sent = model.requests[-1]
    assert (
        ":generateContent" in path
        and model.key not in path
        and headers["x-goog-api-key"] == model.key
    )
    assert sent["systemInstruction"]["parts"] == [{"text": "Rules."}]


FAILURES = {
    "a bad key": (
        refusal(400, "No.", {"@type": "ErrorInfo", "reason": "API_KEY_INVALID"}),
        StopRun,
    ),
    "401": (refusal(401), StopRun),
    "404": (refusal(404), StopRun),
    "the daily quota": (quota("Day"), StopRun),
    "endless 503": (refusal(503), StopRun),
    "the wrong country": (refusal(400, "User location is not supported."), StopRun),
    "an error in a 200": ((200, refusal(429)[1]), StopRun),
    "an error in a list": (in_a_list(refusal(500)), StopRun),
    "cut off": (generated("Half", "MAX_TOKENS"), LabError),
    "a reason that the SDK does not know": (generated("Half", "MODEL_ARMOR"), LabError),
    "blocked": ((200, {"promptFeedback": {"blockReason": "SAFETY"}}), LabError),
    "empty": (generated(""), LabError),
    "HTML": ((200, b"<html>"), StopRun),
    "hanging up": (hang_up_mid_body, StopRun),
}


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_is_never_an_answer(model, name):
    model.answers, kind = [FAILURES[name][0]], FAILURES[name][1]
    with pytest.raises(LabError) as caught:
        hosted_model().ask("Rules.", "Text.")
    assert isinstance(caught.value, StopRun) == (kind is StopRun)
    assert len(model.requests) <= 4


def test_the_scripts_work_on_it_without_a_warning(lab, model):
    model.answers = [generated("A summary."), generated(json.dumps({"findings": []}))]
    assert shell("python summarise.py samples/article_1.txt --live").stdout == "A summary.\n"
    assert shell(
        "cat samples/diffs/bad_name.diff | python review_diff.py | tee review.md"
    ).stdout.startswith("## AI review\n\nNo findings")
    assert model.requests[-1][2]["generationConfig"]["responseMimeType"] == "application/json"


def test_a_schema_that_the_sdk_refuses_goes_in_the_prompt(model):
    model.answers = [generated("{}")]
    assert hosted_model().ask("Rules.", "Text.", {"type": "object", "$defs": {}}).text == "{}"
    ((*_, sent),) = model.requests
    assert sent["generationConfig"] == {"responseMimeType": "application/json"}
