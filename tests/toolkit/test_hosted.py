import json
import time
from pathlib import Path

import pytest

from cilab.errors import LabError, StopRun
from cilab.models import hosted, hosted_model, settings
from cilab.models.failures import http_failure

from .servers import completion, in_a_list, quota, refusal

ASKS = "from cilab.models import choose_model\ndef f(text): return choose_model().ask('Answer.', text).text"


def test_a_key_alone_never_makes_a_run_live(lab, cilab, model):
    assert cilab("eval").data["models"] == ["stand-in"]
    assert model.requests == []


def test_a_live_run_records_usage_and_reuses_its_connection(cilab, project, model):
    done = cilab("eval", *project(ASKS), "--live", "--jobs", 1)
    assert "up to 8 calls" in done.out
    assert (done.data["passed"], done.data["models"], done.data["metrics"]["tokens_in"]) == (
        8,
        ["served-1"],
        56,
    )
    assert len(model.ports) == 1
    path, headers, sent = model.requests[0]
    assert (path, headers["Authorization"]) == ("/chat/completions", f"Bearer {model.key}")
    assert sorted(sent) == ["messages", "model"]


def test_a_rate_limit_then_an_answer_is_one_record(cilab, project, model):
    model.answers = [(*refusal(429), {"Retry-After": "0"}), completion("good")]
    data = cilab("eval", *project(ASKS, 1), "--live").data
    assert (data["passed"], data["total"], len(model.requests)) == (1, 1, 2)


@pytest.mark.parametrize(
    "stop, remedy",
    [(in_a_list(quota("Day")), "daily quota"), (refusal(400, "API key not valid"), "LLM_API_KEY")],
)
def test_a_spent_quota_or_bad_key_stops_at_once_and_resumes(cilab, project, model, stop, remedy):
    model.answers = [completion("good")] * 3 + [stop, completion("good")]
    stopped = cilab("eval", *project(ASKS), "--live", "--jobs", 1)
    assert (stopped.code, len(model.requests)) == (2, 4)
    assert remedy in stopped.err and "--resume" in stopped.err
    assert cilab("eval", "--resume").data["passed"] == 8
    assert len(model.requests) == 9


def test_a_live_comparison_stops_early_and_resumes(cilab, project, model):
    project(ASKS.replace("text):", "text, prompt=''):").replace("'Answer.'", "prompt"))
    obey = lambda request: completion(request.sent["messages"][0]["content"][4:])  # noqa: E731
    model.answers = [obey] * 40 + [quota("Day"), obey]
    arguments = [
        "compare",
        "--cases",
        "cases.json",
        "--target",
        "target:f",
        "--before-prompt",
        "Say bad",
        "--after-prompt",
        "Say good",
        "--live",
        "--jobs",
        1,
        "--name",
        "x",
    ]
    stopped = cilab(*arguments)
    assert stopped.code == 2 and "up to 640 calls" in stopped.out
    data = cilab(*arguments, "--resume").data
    assert (data["verdict"], data["calls"], len(model.requests)) == ("better", 64, 65)


def test_the_key_is_never_printed_or_stored(cilab, project, model, monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", f"{model.key}\n")
    model.answers = [
        completion(f"good {model.key}"),
        completion(f"{'x' * 45} {model.key}"),
        refusal(400, f"Bad {model.key}"),
    ]
    done = cilab("eval", *project(ASKS, 3, equals="x"), "--live", "--jobs", 1)
    stored = "".join(path.read_text() for path in Path(".cilab").rglob("*.json*"))
    assert "[masked]" in stored and model.key[:12] not in stored + done.out + done.err


def test_a_dripping_server_meets_one_deadline(model, monkeypatch):
    def drip(request):
        request.send_response(200)
        request.send_header("Content-Length", "9999")
        request.end_headers()
        for _ in range(9999):
            request.wfile.write(b" ")
            time.sleep(0.02)

    monkeypatch.setenv("LLM_TIMEOUT", "0.1")
    model.answers = [drip]
    with pytest.raises(LabError, match="no answer within 0.1 s"):
        hosted_model().ask("p", "t")


def test_a_wait_past_the_deadline_is_not_begun(model):
    model.answers = [(*refusal(429), {"Retry-After": "3600"})]
    with pytest.raises(LabError, match="429"):
        hosted_model().ask("p", "t")
    assert len(model.requests) == 1


def test_the_servers_delay_is_read_from_header_or_body():
    body = json.dumps(quota("Minute")[1]).replace('"0s"', '"41s"').encode()
    assert http_failure(429, {}, body).delay == 41
    assert http_failure(503, {"Retry-After": "7"}, b"").delay == 7
    assert http_failure(503, {"Retry-After": "Wed, 01 Jan 2020 00:00:00 GMT"}, b"").delay == 0


def test_only_googles_host_is_paced_by_default(monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", "x")
    monkeypatch.setattr(time, "monotonic", lambda: 100.0)
    pacer = hosted.Pacer(settings.from_environment().per_minute)
    assert [pacer.book() for _ in range(3)] == [0, 4, 8]
    monkeypatch.setenv("LLM_BASE_URL", "http://127.0.0.1")
    assert settings.from_environment().per_minute is None


@pytest.mark.parametrize(
    "name, value",
    [
        ("LLM_RPM", "fast"),
        ("LLM_TIMEOUT", "-1"),
        ("LLM_PROVIDER", "x"),
        ("LLM_BASE_URL", "localhost"),
        ("LLM_API_KEY", "a b"),
    ],
)
def test_a_bad_setting_is_named(model, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(StopRun, match=name):
        hosted_model()


@pytest.mark.parametrize(
    "reply, counts",
    [
        ('{"reason": "It is.", "passed": true}', (1, 1, 0)),
        ('{"reason": "It is rude.", "passed": false}', (0, 2, 0)),
        ('{"reason": " ", "passed": true}', (0, 1, 1)),
        ("Yes!", (0, 1, 1)),
    ],
)
def test_the_judge_needs_a_reason_and_skips_what_has_already_failed(
    cilab, project, model, reply, counts
):
    model.answers = [completion(reply)]
    data = cilab(
        "eval", *project("def f(text): return text", 2, equals="1", judge="Polite?"), "--live"
    ).data
    assert ((data["passed"], data["failed"], data["errors"]), len(model.requests)) == (counts, 1)


def test_offline_the_judge_is_an_error(cilab, project, model):
    done = cilab("eval", *project("def f(text): return text", 1, judge="Polite?"))
    assert done.code == 2 and "--live" in done.err and model.requests == []


def test_a_run_stopped_by_a_mistyped_model_resumes_with_the_right_one(
    cilab, project, model, monkeypatch
):
    model.answers = [refusal(404), completion("good")]
    assert cilab("eval", *project(ASKS), "--live", "--jobs", 1).code == 2
    monkeypatch.setenv("LLM_MODEL", "another")
    assert cilab("eval", "--resume").data["passed"] == 8
