import json
from pathlib import Path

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
