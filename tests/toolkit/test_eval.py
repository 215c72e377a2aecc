import errno
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from cilab import files
from cilab.errors import LabError

HOSTILE = (
    "<script>alert(1)</script> @someone ![x](http://x.example/y) | \x1b[2J\n::error::boo ##[error]"
)


def test_the_report_has_its_promised_shape(lab, cilab):
    done = cilab("eval", "--seed", 1)
    assert done.code == 0
    assert re.match(
        r"Running 8 cases\n\n(  case-0\d  (PASS|FAIL  \(.+\))\n){8}\nPass rate: \d/8 \(.+%\)\n95% interval: .+\nSeed: 1\n",
        done.out,
    )
    assert done.data["pass_rate"] == done.out.count("PASS") / 8


def test_a_seed_fixes_each_trial_whatever_the_order_jobs_or_folder(lab, cilab, monkeypatch):
    first = cilab("eval", "--seed", 4, "--repeats", 10)
    cases = json.loads(Path("evals/cases.json").read_text())
    Path("evals/cases.json").write_text(json.dumps(cases[::-1]))
    monkeypatch.chdir("samples")
    assert (
        cilab("eval", "--seed", 4, "--repeats", 10, "--jobs", 5).data["cases"][::-1]
        == first.data["cases"]
    )
    assert cilab("eval", "--seed", 5, "--repeats", 10).data["cases"][::-1] != first.data["cases"]
    assert "most often" in first.out and "Failures by check" in first.out


@pytest.mark.parametrize(
    "mishap, reason",
    [
        ("raise ValueError('good')", "ValueError: good"),
        ("return None", "NoneType, not text"),
        ("sys.exit(0)", "SystemExit"),
        ("os._exit(0)", "SystemExit"),
        ("time.sleep(60)", "timed out"),
        ("while True: pass", "timed out"),
        ("return 'good ' * 500_000", "over the limit"),
    ],
)
def test_one_bad_trial_is_one_error(cilab, project, mishap, reason):
    arguments = project(f"def f(text):\n    if text == '3':\n        {mishap}\n    return 'good'")
    done = cilab("eval", *arguments, "--timeout", 0.3 if reason == "timed out" else 30)
    assert (done.code, done.data["passed"], done.data["errors"], done.data["total"]) == (0, 7, 1, 8)
    assert re.search(rf"c3  ERROR \(.*{reason}", done.out)


def test_a_run_of_nothing_but_errors_could_not_run(cilab, project):
    done = cilab("eval", *project("def f(text): 1 / 0"))
    assert done.code == 2 and "ZeroDivisionError" in done.err


def test_repeats_are_separate_calls(cilab, project):
    done = cilab(
        "eval",
        *project("turns = iter(['good', 'bad'] * 9)\nasync def f(text): return next(turns)", 1),
        "--repeats",
        5,
    )
    assert done.data["cases"] == [{"id": "c1", "passed": 3, "failed": 2, "errors": 0}]
    assert done.data["metrics"]["consistency"] == pytest.approx(4 / 10)


def test_an_interrupted_run_resumes_with_only_the_rest(cilab, project):
    body = (
        "def f(text):\n    if text == '5' and not os.path.exists('go'): raise KeyboardInterrupt\n"
    )
    arguments = project(
        body + "    with open('calls', 'a') as log: log.write(text)\n    return 'good'"
    )
    stopped = cilab("eval", *arguments, "--name", "half")
    assert stopped.code == 130 and "4 of 8" in stopped.err
    assert "Unfinished" in cilab("experiments").out
    with open(".cilab/experiments/half/trials.jsonl", "a") as log:
        log.write('{"case": "c5", "repeat": 1, "outp')
    Path("go").touch()
    assert cilab("eval", "--resume").data["passed"] == 8
    assert Path("calls").read_text() == "12345678"
    assert cilab("experiments", "half").data["passed"] == 8


def test_resuming_after_a_change_or_reusing_a_name_is_refused(cilab, project):
    arguments = project("def f(text): return 'good'")
    cilab("eval", *arguments, "--name", "one")
    assert "already called" in cilab("eval", *arguments, "--name", "one").err
    project("def f(text): return 'good'", 7)
    assert "its cases and today's differ" in cilab("eval", "--resume", "--name", "one").err


def test_an_experiment_from_a_newer_cilab_says_so(cilab, project):
    cilab("eval", *project("def f(text): return 'good'"), "--name", "one")
    Path(".cilab/experiments/one/experiment.json").write_text('{"format": 2}')
    assert "newer cilab" in cilab("experiments", "one").err


@pytest.mark.parametrize(
    "verdict, counts",
    [
        ("None", (1, 0, 0)),
        ("'no'", (0, 1, 0)),
        ("True", (0, 0, 1)),
        ("False", (0, 0, 1)),
        ("1 / 0", (0, 0, 1)),
    ],
)
def test_a_custom_check_passes_only_by_returning_none(cilab, project, verdict, counts):
    Path("my_checks.py").write_text(f"def mine(output, value):\n    return {verdict}\n")
    data = cilab("eval", *project("def f(text): return 'x'", 1, mine=True)).data
    assert (data["passed"], data["failed"], data["errors"]) == counts


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["eval", "--target", "summarise:sumarise"], 'Did you mean "summarise"?'),
        (["eval", "--target", "nowhere:f"], "Cannot import"),
        (["eval", "--target", "summarise"], "module:function"),
        (["eval", "--repeats", "0"], "whole number"),
        (["eval", "--repeats", "999999"], "The limit is"),
        (["eval", "--timeout", "nan"], "seconds"),
        (["eval", "--name", "../x"], "cannot name"),
        (["eval", "missing.json"], "Cannot read missing.json"),
        (["eval", "--live"], "LLM_API_KEY is not set"),
        (["evl"], 'Did you mean "eval"?'),
    ],
)
def test_a_mistake_is_one_line_and_exit_2(lab, cilab, arguments, message):
    done = cilab(*arguments)
    assert (done.code, done.err.count("\n")) == (2, 1) and message in done.err


def test_model_output_stays_text_in_every_report(cilab, project, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    done = cilab(
        "eval",
        *project(f"def f(text): return {HOSTILE!r}", 1, equals="x"),
        "--html",
        "r.html",
        "--junit",
        "r.xml",
    )
    assert "\x1b" not in done.out and "\n::" not in done.out
    page, summary = Path("r.html").read_text(), Path("summary.md").read_text()
    assert "<script>alert" not in page and "&lt;script&gt;alert(1)" in page
    assert not re.search(r"<script|@someone|!\[|http://", summary) and "alert(1)" in summary
    failure = ElementTree.parse("r.xml").find("testsuite/testcase/failure")
    assert failure.text.startswith("<script>alert(1)</script>")


def test_the_further_suites_run_offline(lab, cilab):
    triage = cilab(
        "eval", "evals/triage/cases.csv", "--target", "evals/triage/triage.py:triage", "--seed", 1
    )
    assert "Confusion table" in triage.out
    assert 0.5 < triage.data["metrics"]["accuracy"] == triage.data["pass_rate"] < 1
    assert sum(cell["count"] for cell in triage.data["confusion"]) == 12
    answers = cilab(
        "eval",
        "evals/qa/cases.json",
        "--target",
        "evals/qa/answer.py:answer",
        "--seed",
        1,
        "--repeats",
        5,
    )
    assert 0.5 < answers.data["pass_rate"] < 1


def test_a_full_disk_leaves_the_old_file(monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    files.write(Path("kept"), "old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(LabError, match="No space left"):
        files.write(Path("kept"), "new")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("kept", "old")]


@pytest.mark.parametrize("path", ["evals/cases.json", "evals/baseline.json", "summarise.py"])
def test_a_report_never_overwrites_an_input(lab, cilab, path):
    before = Path(path).read_bytes()
    assert cilab("eval", "--json", path, with_json=False).code == 2
    assert Path(path).read_bytes() == before


def test_one_experiment_never_mixes_two_versions_of_the_code(cilab, project):
    Path("my_checks.py").write_text("def mine(output, value): return 'no'")
    arguments = project("def f(text): return 'good'", mine=True)
    cilab("eval", *arguments, "--name", "a")
    project("def f(text): return 'fine'", mine=True)
    assert "target's code" in cilab("eval", "--resume", "--name", "a").err
    Path("my_checks.py").write_text("def mine(output, value): return None")
    cilab("eval", *arguments, "--name", "b")
    assert "different cases or checks" in cilab("compare", "a", "b").err


STOPS_AT_5 = "    if text == '5' and not os.path.exists('go'): raise KeyboardInterrupt\n"


@pytest.mark.parametrize("changed", ["helper.py", "article.txt"])
def test_resuming_is_refused_after_anything_that_the_target_uses_has_changed(
    cilab, project, changed
):
    Path("helper.py").write_text("def read(): return open('article.txt').read()\n")
    Path("article.txt").write_text("good\n")
    body = f"import helper\ndef f(text):\n{STOPS_AT_5}    return helper.read()"
    assert cilab("eval", *project(body)).code == 130
    Path("go").touch()
    original = Path(changed).read_text()
    Path(changed).write_text(f"{original}# more\n")
    assert f"{changed} has changed" in cilab("eval", "--resume").err
    Path(changed).write_text(original)
    assert cilab("eval", "--resume").data["passed"] == 8


def test_resuming_is_refused_on_another_server(cilab, project, model, monkeypatch):
    arguments = project(f"def f(text):\n{STOPS_AT_5}    return 'good'")
    assert cilab("eval", *arguments, "--live", "--jobs", 1).code == 130
    monkeypatch.setenv("LLM_BASE_URL", f"{model.url}/other")
    assert "model's server" in cilab("eval", "--resume").err


def test_a_target_that_asks_from_its_own_thread_is_repeatable_or_told(cilab, project):
    body = (
        "from concurrent.futures import ThreadPoolExecutor\n"
        "from cilab.models import choose_model\n"
        "model = choose_model(lambda prompt, text, chance: chance.choice(['good', 'bad']))\n"
        "def f(text):\n"
        "    with ThreadPoolExecutor() as pool: return pool.submit(model.ask, '', text).result().text"
    )
    command = ["eval", *project(body), "--seed", 1, "--repeats", 4]
    first, second = cilab(*command), cilab(*command)
    assert first.data["cases"] == second.data["cases"] and 0 < first.data["passed"] < 32
    assert "cannot repeat" not in first.out and "cannot repeat" in cilab(*command, "--jobs", 2).out


def test_async_trials_can_share_a_semaphore(cilab, project):
    body = (
        "import asyncio\nturns = asyncio.Semaphore(2)\nasync def f(text):\n"
        "    async with turns: return await asyncio.sleep(0.002, 'good')"
    )
    assert cilab("eval", *project(body, 12), "--jobs", 4).data["passed"] == 12


@pytest.mark.parametrize("name", ["summarise.py", "../summarise.py", "{lab}/summarise.py"])
def test_the_summariser_is_known_by_any_of_its_names(lab, cilab, monkeypatch, name):
    monkeypatch.chdir("samples")
    assert (
        "For findings.md"
        in cilab("compare", "--repeats", 2, "--target", f"{name.format(lab=lab)}:summarise").out
    )
