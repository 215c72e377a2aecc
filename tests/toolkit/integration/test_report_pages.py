"""The reports as a reader meets them: in a browser, from a file, on a narrow screen."""

import json
from pathlib import Path

import pytest

from cilab.experiments.reports import case_table

from .conftest import open_alone

TWO_TARGETS = ["--cases", "cases.json", "--before-target", "target:f", "--after-target", "target:g"]


def names(page):
    return page.locator(".cases tbody tr:not([hidden]) th").all_text_contents()


def answer(page):
    return page.locator("header").inner_text()


def test_five_hundred_cases_are_counted_then_sorted_and_filtered_by_keyboard(cilab, project, page):
    project(
        "def f(text): return 'good' if int(text) > 177 else 'bad'\n"
        "def g(text): return 'good' if int(text) <= 250 else 'bad'",
        500,
    )
    cilab("compare", *TWO_TARGETS, "--repeats", 12, "--html", "r.html")
    open_alone(page, "r.html")
    for count in ("Verdict: moved", "worse: 250", "better: 177", "no clear change: 73"):
        assert count in answer(page)
    assert names(page) == [f"c{n}" for n in [*range(251, 501), *range(1, 251)]]

    page.get_by_role("link", name="History").focus()
    for key in ("Tab", "Tab", "b"):  # past the filter, to the menu
        page.keyboard.press(key)
    assert page.get_by_role("status").inner_text() == "Showing 177 of 500"
    for key in ("Tab", "Enter", "Enter"):  # the first heading, twice
        page.keyboard.press(key)
    assert names(page) == [f"c{n}" for n in range(177, 0, -1)]
    page.get_by_label("Filter").press_sequentially("C17")
    assert names(page) == [*(f"c{n}" for n in range(177, 169, -1)), "c17"]

    page.get_by_role("button", name="After").focus()
    for key in ("Tab", "Enter"):  # the first case
        page.keyboard.press(key)
    opened = page.locator("details[open]:visible blockquote").all_inner_texts()
    assert opened == ["177", "bad", "good"]


def test_the_top_of_a_page_says_what_is_left_out(cilab, project, page, monkeypatch):
    monkeypatch.setattr(case_table, "ROWS_OF_A_KIND", 5)
    cilab(
        "eval", *project("def f(text): return 'good' if text == '1' else 'bad'"), "--html", "r.html"
    )
    open_alone(page, "r.html")
    assert "Left off this page: 2 cases marked “fails”" in answer(page)
    assert names(page) == ["c2", "c3", "c4", "c5", "c6", "c1"]


@pytest.mark.parametrize(
    "command", [["eval", "cases.json", "--target", "target:g"], ["compare", *TWO_TARGETS]]
)
def test_errors_are_shown_apart_and_crowd_out_no_failure(cilab, project, page, command):
    project(
        "calls = iter(range(999))\ndef f(text): return 'good'\ndef g(text):\n"
        "    if (call := next(calls)) < 4: raise OSError(f'request {call} was lost')\n"
        "    return 'A poor answer.'",
        1,
    )
    cilab(*command, "--repeats", 50, "--html", "r.html")
    open_alone(page, "r.html")
    assert "4 errors" in answer(page) or "0 before, 4 after" in answer(page)
    assert page.locator("summary").inner_text().endswith('does not mention "good"')
    assert page.locator(".example.fail blockquote").inner_text() == "A poor answer."
    assert "4 of 50" in page.locator(".example.error").inner_text()
    assert page.get_by_role("table", name="Errors").get_by_text("was lost").count() == 4
    assert "46 trials" in page.get_by_role("table", name="Failures by check").inner_text()
    assert [page.locator(f".grid .{way}").count() for way in ("fail", "error")] == [46, 4]


@pytest.mark.parametrize("command", [["eval"], ["gate", "--update", "--cases"]])
def test_a_run_of_nothing_but_errors_shows_no_rate(cilab, project, page, command):
    done = cilab(*command, *project("def f(text): 1 / 0"), "--repeats", 3, "--html", "r.html")
    open_alone(page, "r.html")
    assert done.code == 2 and answer(page).startswith("Nothing was measured")
    assert "ZeroDivisionError" in answer(page)
    assert "%" not in page.locator("main").inner_text() + done.out


def test_a_comparison_marks_the_change_and_shows_why_a_case_got_worse(lab, cilab, page):
    prompt = "Summarise this article in two sentences."
    done = cilab("compare", "--after-prompt", prompt, "--seed", 1, "--html", "r.html")
    open_alone(page, "r.html")
    assert page.locator("del").all_inner_texts() == ["for a busy reader."]
    assert page.locator("ins").all_inner_texts() == ["in two sentences."]
    worse = done.data["worse_cases"]
    assert worse and sorted(names(page)[: len(worse)]) == worse
    first = page.locator("details[open]")
    article, _, after, *_ = first.locator("blockquote").all_inner_texts()
    assert article == Path(f"samples/article_{names(page)[0][-1]}.txt").read_text().strip()
    assert first.locator("summary").inner_text().startswith(f"too long: {len(after.split())} words")


def test_the_gate_says_its_colour_and_why(cilab, project, page):
    def colour():
        open_alone(page, "r.html")
        return page.locator("header").evaluate("one => getComputedStyle(one).backgroundColor")

    cilab("gate", "--update", "--cases", *project("def f(text): return 'good'"), "--html", "r.html")
    green = colour()
    assert answer(page).startswith("The baseline was moved")
    cilab("gate", "--html", "r.html")
    assert colour() == green and "Gate: green" in answer(page) and "would catch" in answer(page)

    project("def f(text): return 'bad' if text in ('7', '9') else 'good'", 9)
    cases = json.loads(Path("cases.json").read_text())
    cases[1]["input"] = "another"
    Path("cases.json").write_text(json.dumps(cases))
    cilab("gate", "--html", "r.html")
    assert colour() != green and answer(page).startswith("Gate: red")
    assert "c7 collapsed from 150/150 to 0/150" in answer(page)
    assert names(page)[:4] == ["c7", "c9", "c2", "c1"]
    assert page.locator(".cases td > b").all_inner_texts()[:4] == [
        "worse",
        "never passes",
        "changed",
        "holds",
    ]


def test_long_words_and_markup_stay_readable_text_on_a_phone(cilab, project, page):
    long_id, markup = "i" * 200, "</blockquote><img src=x><script>document.title = 1</script>"
    output = f"{markup} https://example.com/{'a' * 900}"
    project(
        f"def f(text): return 'good'\ndef g(text): return {output!r}",
        [{"id": name, "input": output, "equals": "good"} for name in (long_id, markup)],
    )
    cilab("compare", *TWO_TARGETS, "--html", "r.html")
    open_alone(page, "r.html")
    assert names(page) == [long_id, markup] and page.locator("img").count() == 0
    assert page.locator(".example.fail blockquote").first.inner_text() == output
    name, verdict = (cell.bounding_box() for cell in page.locator(".cases tbody tr > *").all()[:2])
    assert name["y"] == verdict["y"] and name["width"] > 100
    assert verdict["x"] + verdict["width"] < 390
