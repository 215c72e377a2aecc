from pathlib import Path

from cilab.experiments.reports.highlights import changes, excerpt

TWO_TARGETS = ["--cases", "cases.json", "--before-target", "target:f", "--after-target", "target:g"]


def marked(pieces):
    return [piece.text.strip() for piece in pieces if piece.role == "marked"]


def test_a_long_output_keeps_the_part_that_its_reason_quotes():
    pieces = excerpt("Another word. " * 900 + "The end? " + "More. " * 900, 'should not say "the"')
    assert marked(pieces) == ["The"]
    assert sum(len(piece.text) for piece in pieces) < 3000


def test_one_changed_word_is_found_in_a_prompt_of_any_length():
    for rules in (1, 2000):
        prompt = "".join(f"Rule {n} is to be brief.\n" for n in range(rules))
        old, new = changes(prompt + "Say why.\n" + prompt, prompt + "Say how.\n" + prompt)
        assert [len(marked(old)), len(marked(new))] == [1, 1]
        assert marked(old)[0].endswith("why.") and marked(new)[0].endswith("how.")


def test_a_worse_case_shows_the_failure_that_grew_and_not_the_commonest(cilab, project):
    project(
        "from itertools import cycle\n"
        "old, new = cycle(['good', 'bad']), cycle(['bad', 'bad', 'bad', 'good but long', 'good but long'])\n"
        "def f(text): return next(old)\ndef g(text): return next(new)",
        1,
        mentions="good",
        max_words=2,
    )
    assert 'after:  "good but long" (too long' in cilab("compare", *TWO_TARGETS).out


def test_a_log_and_a_job_summary_give_counts_and_then_worse_cases(cilab, project, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    project(
        "def f(text): return 'good' if text != '1' else 'bad'\n"
        "def g(text): return 'good' if text in '12' and text != '12' else 'bad'",
        14,
    )
    out = cilab("compare", *TWO_TARGETS, "--repeats", 8).out
    for report in (out, Path("summary.md").read_text()):
        counts = report.index("Cases: 12 worse, 1 better, 1 with no clear change")
        assert counts < report.index(" c3 ") < report.index(" c1 ")
    assert "and 2 more" in out


def test_a_cases_line_gives_its_errors_apart_from_its_failures(cilab, project):
    arguments = project("turns = iter([None, None, 'bad'])\ndef f(text): return next(turns)", 1)
    out = cilab("eval", *arguments, "--repeats", 3).out
    assert '0/3  (most often: does not mention "good")  2 errors (the target returned' in out
