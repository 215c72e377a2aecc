import json
from pathlib import Path

import pytest

from cilab.errors import LabError
from cilab.experiments.case_files import with_record_added
from cilab.experiments.suite import load_suite

CASE = {
    "id": "a",
    "input": "Café sales rose 12%.",
    "figure": "12%",
    "mentions": ["café", "sales"],
    "max_words": 9,
}
HEADER, ROW = "id,input,figure,mentions,max_words", "a,Café sales rose 12%.,12%,café|sales,9"


def load(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_suite(Path(name), Path.cwd()).cases


SAVED_AS = {
    "bom.json": "\ufeff" + json.dumps([CASE], indent=1).replace("\n", "\r\n"),
    "keys.json": json.dumps([{f" {key.upper()} ": value for key, value in CASE.items()}]),
    "blank.jsonl": f"\n{json.dumps(CASE)}\r\n\r\n",
    "remarks.json": json.dumps([CASE | {"notes": "", "Metadata": {"tags": ["café"], "by": None}}]),
    "remarks.csv": f"{HEADER},Notes,metadata\n{ROW},From the first week,3",
    "plain.csv": f"{HEADER}\n{ROW}",
    "EXCEL.CSV": f"\ufeffMy cases;;;;\r\n\r\n{HEADER.title().replace('_', ' ')}\r\n{ROW}.0\r\n;;;;\r\n".replace(
        ",", ";"
    ),
    "spaced.csv": f"{HEADER},example,\n{ROW},,\n".replace(",", " , "),
    "tabs.csv": f"{HEADER}\r{ROW}\r".replace(",", "\t"),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(name):
    assert load(name, SAVED_AS[name]) == load("clean.json", json.dumps([CASE]))


@pytest.mark.parametrize("name", SAVED_AS)
def test_adding_a_case_keeps_those_that_are_there(name):
    before = load(name, SAVED_AS[name])
    text = Path(name).read_text(encoding="utf-8-sig")
    after = load(
        name, with_record_added(name, text, {"id": "b", "input": 'x, "y";', "avoids": ["p", "q"]})
    )
    assert after[:1] == before
    assert (after[1].input, after[1].checks) == ('x, "y";', {"avoids": ["p", "q"]})


@pytest.mark.parametrize(
    "change, message",
    [
        ({"figrue": "12%"}, 'unknown key "figrue". Did you mean "figure"?'),
        ({"figure": "lots"}, '"figure" must be one figure'),
        ({"mentions": []}, '"mentions" must list'),
        ({"mentions": [""]}, '"mentions" must not be empty'),
        ({"max_words": 0}, "whole number"),
        ({"max_words": True}, "whole number"),
        ({"direction": "sideways"}, '"up", "down" or "flat"'),
        ({"matches": "("}, "regular expression"),
        ({"no_invented_figures": False}, "must be true"),
        ({"input_file": "a.txt"}, 'either "input" or "input_file"'),
        ({"Figure": "3%"}, 'has "figure" twice'),
    ],
)
def test_a_bad_case_is_named_with_its_remedy(change, message):
    with pytest.raises(LabError, match='cases.json, case "a"') as error:
        load("cases.json", json.dumps([CASE | change]))
    assert message in str(error.value)


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("c.json", "[]", "holds no cases"),
        ("c.json", "", "holds no cases"),
        ("c.csv", HEADER, "holds no cases"),
        ("c.json", '[\n{"input": "x"},\n]', "not valid JSON"),
        ("c.jsonl", f"{json.dumps(CASE)}\n{{oops", "line 2"),
        ("c.yaml", "- input: x\n  equals: y", "this is YAML"),
        ("c.json", "# Mine\ncases:\n  - input: x", "this is YAML"),
        ("c.json", '[\n// mine\n{"input": "x"}]', "line 2: JSON has no comments"),
        ("c.json", f"{json.dumps(CASE)}\n{json.dumps(CASE)}", "ends in .jsonl"),
        ("c.json", "```json\n[]\n```", "lines of backticks"),
        ("c.txt", f"{HEADER}\n{ROW}", "CSV (.csv)"),
        ("c.json", '[{"input": "x", "notes": "y", "metadata": {"equals": "x"}}]', "no check"),
        ("c.json", '[{"input": "x", "equals": "x", "comment": "y"}]', 'under "notes"'),
        ("c.json", '[{"input": "x"}]', "no check"),
        ("c.json", '[{"input": "x", "direction": "up"}]', 'Add "figure"'),
        ("c.json", '[{"input_file": "gone.txt", "equals": "x"}]', "Cannot read"),
        ("c.json", '[{"input": "x", "avoids": "a", "avoids": "b"}]', '"avoids" twice'),
        ("c.json", json.dumps([CASE, CASE]), "earlier case has this id"),
        ("c.json", "[" * 100_000, "nested too deeply"),
        ("c.csv", f"{HEADER}\n{ROW}".encode("cp1252"), "line 2: this is not UTF-8"),
        ("c.csv", f"{HEADER}\n{ROW},more", "under no heading"),
        ("c.csv", f'{HEADER}\na,"never closed,1,2,3\n{ROW}', "line 2"),
        ("c.csv", "text,category\nx,y", "no header row"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_is_refused_with_its_cause(name, content, message):
    with pytest.raises(LabError, match=name) as error:
        load(name, content)
    assert message in str(error.value)


def test_a_file_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("cilab.experiments.suite.MAX_FILE_BYTES", 10)
    with pytest.raises(LabError, match="over the limit"):
        load("c.json", json.dumps([CASE]))


def test_outside_a_lab_an_input_file_is_beside_the_cases():
    Path("suite").mkdir()
    Path("suite/a.txt").write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\n")
    (case,) = load("suite/c.json", '[{"input_file": "a.txt", "equals": "x"}]')
    assert (case.id, case.input) == ("1", "one\ntwo")


def test_a_custom_check_that_is_called_notes_is_still_a_check():
    Path("my_checks.py").write_text("def notes(output, value): return 'no'")
    (case,) = load("c.json", '[{"input": "x", "notes": 2, "metadata": 3}]')
    assert case.checks == {"notes": 2}


def test_adding_a_remark_neither_reddens_the_gate_nor_stops_a_resume(cilab, project):
    arguments = project("def f(text): return 'good'", 2)
    assert cilab("gate", "--cases", *arguments, "--update", "--repeats", "2").code == 0
    cilab("eval", *arguments, "--name", "half")
    Path(".cilab/experiments/half/trials.jsonl").write_text("")
    cases = json.loads(Path("cases.json").read_text())
    Path("cases.json").write_text(json.dumps([case | {"notes": "Mine"} for case in cases]))
    assert cilab("gate").code == 0
    assert "2/2" in cilab("eval", "--resume", "--name", "half").out
