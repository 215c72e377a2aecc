import json
from pathlib import Path

from ..conftest import replace_in
from .conftest import shell


def test_a_limit_committed_without_its_metrics_code_is_red_until_it_is_recorded(cilab, project):
    cilab("gate", "--update", "--cases", *project("def f(text): return 'good'"))
    Path("my_metrics.py").write_text("def length(trials): return 0")
    baseline = Path("evals/baseline.json")
    limited = json.loads(baseline.read_text()) | {"metrics": {"length": {"max": 5}}}
    baseline.write_text(json.dumps(limited))
    shell("git init -q && git add -A && git commit -qm Limit")
    done = cilab("gate")
    assert done.code == 1 and "no record of its code" in done.out
    assert [cilab("gate", "--update").code, cilab("gate").code] == [0, 0]


def test_a_better_prompt_does_not_hide_broken_code(lab, cilab):
    replace_in(
        "summarise.py",
        "Summarise this article for a busy reader.",
        "Give the key figure and its direction in 20 words.",
    )
    replace_in("summarise.py", ".strip()", '.strip().replace("%", "")')
    data = cilab("compare", "--repeats", 20, "--seed", 1).data
    assert data["before_is_stored"] and data["verdict"] in ("worse", "moved")
    assert len(data["worse_cases"]) >= 3


def test_a_ruined_prompt_is_worse_even_if_the_function_ignores_its_argument(lab, cilab):
    replace_in("summarise.py", "ask(prompt,", "ask(PROMPT,")
    replace_in("summarise.py", "for a busy reader.", "and do not mention any numbers.")
    data = cilab("compare", "--repeats", 10, "--seed", 1).data
    assert data["verdict"] == "worse" and data["before"] > 0.45
