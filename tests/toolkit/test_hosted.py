import json
import re
import time
from pathlib import Path

import pytest

from cilab.errors import LabError, StopRun
from cilab.models import hosted, hosted_model, settings
from cilab.models.failures import http_failure

from .servers import completion, hang_up_mid_body, in_a_list, quota, refusal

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
    [
        (in_a_list(quota("Day")), "daily quota"),
        (refusal(400, "API key not valid"), "LLM_API_KEY"),
        ((400, [{"error": {"message": "Invalid Auth key."}}]), "LLM_API_KEY"),
        (in_a_list(refusal(400, "User location is not supported for the API use.")), "where this"),
        (refusal(403, "Your project has been denied access."), "new key will not help"),
        (refusal(400, "x/y is not a valid model ID"), "LLM_MODEL"),
        ((400, {"object": "error", "message": "Invalid model: x"}), "LLM_MODEL"),
        ((200, refusal(402)[1]), "no credit"),
        ((302, b"", {"Location": "/elsewhere"}), "LLM_BASE_URL"),
    ],
)
def test_trouble_that_will_not_pass_stops_at_once_and_resumes(cilab, project, model, stop, remedy):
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


def test_a_key_that_the_target_loads_for_itself_is_not_stored(cilab, project, monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", "")
    loads_late = """
def f(text):
    os.environ["LLM_API_KEY"] = "loaded" + "-too-late"
    return "the key is " + os.environ["LLM_API_KEY"]
"""
    cilab("eval", *project(loads_late, 2, equals="x"))
    stored = "".join(path.read_text() for path in Path(".cilab").rglob("*.json*"))
    assert "the key is [masked]" in stored and "loaded-too-late" not in stored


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
    with pytest.raises(StopRun, match="no answer within 0.1 s"):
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


SWALLOWS = """
from concurrent.futures import ThreadPoolExecutor
from cilab.models import choose_model
def ask(text):
    try:
        return choose_model().ask('Answer.', text).text
    except Exception:
        return 'Sorry.'
def f(text): return {}
"""
IN_A_THREAD = SWALLOWS.format("ThreadPoolExecutor().submit(ask, text).result()")


@pytest.mark.parametrize(
    "target, jobs", [(ASKS, 4), (SWALLOWS.format("ask(text)"), 1), (IN_A_THREAD, 4)], ids=range(3)
)
def test_503_from_the_ninth_call_stops_a_run_and_resuming_retries(
    cilab, project, model, target, jobs
):
    model.answers = [completion("good")] * 8 + [refusal(503)]
    stopped = cilab("eval", *project(target), "--live", "--repeats", 2, "--jobs", jobs)
    assert stopped.code == 2 and "503" in stopped.err and "--resume" in stopped.err
    model.answers = [completion("good")]
    data = cilab("eval", "--resume").data
    assert (data["passed"], data["total"]) == (16, 16)


def test_an_outage_stops_a_gate_and_it_resumes(cilab, project, model):
    _, *target = project(SWALLOWS.format("ask(text)"))
    gate = ["gate", "--live", "--cases", "cases.json", *target, "--repeats", 2, "--jobs", 1]
    assert cilab(*gate, "--update").code == 0
    model.answers = [completion("good")] * 8 + [refusal(503)]
    stopped = cilab(*gate)
    assert stopped.code == 2 and "8 of 16 trials are saved" in stopped.err
    model.answers, model.requests = [completion("good")], []
    resumed = cilab("gate", "--resume")
    assert (resumed.code, resumed.data["passed"], len(model.requests)) == (0, 16, 8)


PASSING_TROUBLE = {
    "a proxy's status": (522, b"<html>"),
    "hanging up": hang_up_mid_body,
    "a page in a 200": (200, b"<html>"),
    "no choices": (200, {}),
    "a 429 in a 200": (200, refusal(429)[1]),
    "the same in a list": (200, [refusal(429)[1]]),
    "an error with no status": (200, {"error": "Overloaded"}),
    "an error in a choice": (200, {"choices": [refusal(502)[1]]}),
    "ending in an error": completion("go", "error"),
}


@pytest.mark.parametrize("name", PASSING_TROUBLE)
def test_trouble_is_retried_and_stops_the_run_if_it_lasts(model, name):
    model.answers = [PASSING_TROUBLE[name], completion("good"), PASSING_TROUBLE[name]]
    assert hosted_model().ask("p", "t").text == "good"
    with pytest.raises(StopRun):
        hosted_model().ask("p", "t")
    assert len(model.requests) == 2 + hosted.ATTEMPTS


def test_other_servers_ways_of_answering_give_the_answer_alone(model):
    chunks = [
        {"type": "thinking", "thinking": [{"type": "text", "text": "12%"}]},
        {"type": "text", "text": "Sales "},
        {"type": "text", "text": "rose."},
    ]
    replies = [
        *(completion("Sales rose.", end) for end in ("eos", "eos_token", "end_turn", "STOP")),
        completion(chunks),
        completion("<think>It says 12%.</think>Sales rose."),
        completion("It says 12%.\n</think>\n\nSales rose."),
        completion("<thought>12%</thought>\n[THINK]12%[/THINK]Sales rose.<thinking>12%"),
    ]
    model.answers = list(replies)
    assert {hosted_model().ask("p", "t").text for _ in replies} == {"Sales rose."}


def test_reasoning_cannot_pass_a_check_or_stand_for_an_answer(cilab, project, model):
    model.answers = [completion("<think>It says 12%.</think>Sales rose."), completion("<think>12%")]
    data = cilab("eval", *project(ASKS, 2, figure="12%"), "--live", "--jobs", 1).data
    assert (data["passed"], data["errors"]) == (0, 1)


def test_an_answer_may_quote_a_reasoning_tag_from_its_input(model):
    model.answers = [completion("<think>Hm.</think>It strips </think> but not <think>.")]
    answer = hosted_model().ask("p", 'text.split("</think>")').text
    assert answer == "It strips </think> but not <think>."


@pytest.mark.parametrize(
    "status, refused, asked",
    [
        (400, ["json_schema"], ["json_schema", "json_object", "json_object"]),
        (422, ["json_schema", "json_object"], ["json_schema", "json_object", None, None]),
    ],
)
def test_a_refused_schema_steps_down_and_what_works_is_kept(model, status, refused, asked):
    def format_of(sent):
        return sent.get("response_format", {}).get("type")

    no = refusal(status, "This response_format is not supported with this model.")
    model.answers = [lambda request: no if format_of(request.sent) in refused else completion("{}")]
    for _ in range(2):
        assert hosted_model().ask("p", "t", {"required": ["colour"]}).text == "{}"
    assert [format_of(sent) for *_, sent in model.requests] == asked
    assert "colour" in model.requests[-1][2]["messages"][0]["content"]


def test_a_request_that_is_refused_in_every_form_gives_up_no_schema(model):
    model.answers = [refusal(400, "Too long.")] * 3 + [completion("{}")]
    with pytest.raises(LabError, match="Too long") as caught:
        hosted_model().ask("p", "t", {"type": "object"})
    assert not isinstance(caught.value, StopRun)
    hosted_model().ask("p", "t", {"type": "object"})
    assert model.requests[-1][2]["response_format"]["type"] == "json_schema"


@pytest.mark.parametrize("workflow", ["review.yml", "live-evals.yml"])
def test_live_workflows_pass_every_setting_on(workflow):
    text = (Path(__file__).parents[2] / ".github/workflows" / workflow).read_text()
    for name in set(re.findall(r'"(LLM_[A-Z_]+)"', Path(settings.__file__).read_text())):
        assert re.search(rf"{name}: \S+ (vars|secrets)\.{name} ", text)
