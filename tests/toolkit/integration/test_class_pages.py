"""The debrief and the dashboard, in a real browser."""

import shutil
from pathlib import Path

import pytest

from benchmarks.stored_class import MadeUp, store_class
from cilab.cohort.debrief import measuring
from cilab.cohort.publishing import publish
from cilab.cohort.results import load_rows
from cilab.escaping import percent
from cilab.exercises import diy6_prompt
from cilab.grading.marks import Rates

from .conftest import REPO, open_alone

OUT = Path("out")
GOOD = "Give the figure and the direction, in at most 25 words."
TIGHT = "Use at most 5 words."
STARTER = "Summarise this article for a busy reader."
HOSTILE = "</td><script>document.title='hacked'</script><b>" + "w" * 300


def student(name, prompt, repo=None, **fields):
    return MadeUp(
        name=name,
        id=f"id-{len(name)}x",
        repo=repo or f"course/repo-{len(name)}",
        prompt=prompt,
        **fields,
    )


CLASS = [
    student("Quorra Vex", f"{GOOD} -- Quorra, or qv77", own=Rates(0.5, 0.9)),
    student("Will Short", f"{TIGHT} By Will Short.", repo="course/team", own=Rates(0.5, 0.4)),
    student("Xanthippe Oolong", TIGHT, repo="course/team"),
    student("Ysolde", STARTER, failed=["2.repair-lint"]),
    student(HOSTILE, f"Give the figure. {HOSTILE}", answers={"2.answer": HOSTILE}),
]
CLASS[1].id = "id-11x"


def published(students, folder=OUT, course_file=None):
    store_class(folder, students, course_file)
    publish(folder, load_rows(folder))
    return folder


def column(table):
    return table.locator("tbody th:visible > :first-child").all_inner_texts()


def test_the_debrief_measures_each_prompt_as_cilab_eval_does(page, cilab, lab):
    published(CLASS[:4])
    Path("summarise.py").write_text(
        Path("summarise.py").read_text().replace(STARTER, CLASS[0].prompt)
    )
    cases = Path(diy6_prompt.__file__).with_name("unseen_cases.jsonl")
    settings = ["--seed", diy6_prompt.UNSEEN_SEED, "--repeats", diy6_prompt.UNSEEN_REPEATS]
    result = cilab("eval", shutil.copy(cases, "."), *settings).data
    open_alone(page, OUT / "debrief.html")
    best, worst = page.locator(".prompts tbody tr").all_inner_texts()
    low, high = map(percent, result["interval"])
    assert f"{percent(result['pass_rate'])} {low} to {high}" in best and "+40.0" in best
    assert "Made worse: ferry" in worst and "−10.0" in worst
    text = page.inner_text("main")
    assert "3 pieces of work. 2 changed the prompt, and 1 kept" in text
    assert "+15.0 points on their own cases" in text
    assert "1 prompt" in page.locator(".by-case tbody td").first.inner_text()


def test_nothing_in_the_debrief_says_who(page):
    source = (published(CLASS) / "debrief.html").read_text()
    for telling in "quorra vex qv77 xanthippe ysolde id-1 repo-1 course/ github.ex hacked".split():
        assert telling not in source.lower()
    assert "Will Short" not in source
    backwards = [CLASS[4], CLASS[3], CLASS[1], CLASS[2], CLASS[0]]
    assert (published(backwards, Path("other")) / "debrief.html").read_text() == source


def test_the_dashboard_has_names_and_sorts_and_filters_by_keyboard(page):
    open_alone(page, published(CLASS) / "index.html")
    students, prompts = page.locator(".students"), page.locator(".prompts")
    students.get_by_role("button", name="Mark").press("Enter")
    assert column(students)[0] == "Ysolde"
    page.get_by_label("Filter").first.press_sequentially("team")
    assert column(students) == ["Will Short", "Xanthippe Oolong"]
    prompts.scroll_into_view_if_needed()
    prompts.get_by_role("button", name="Unseen gain").press("Enter")
    assert column(prompts)[-1] == "Quorra Vex" and "or qv77" in prompts.inner_text()
    assert HOSTILE in prompts.inner_text() and page.title() == "Class dashboard"
    assert "Ysolde" in page.locator(".misses tbody tr").first.text_content()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_prompt_is_measured_once_for_each_toolkit(monkeypatch):
    measured = []
    real = measuring.on_unseen_articles
    monkeypatch.setattr(
        measuring, "on_unseen_articles", lambda one: measured.append(one) or real(one)
    )
    first = measuring.measure([GOOD, GOOD], OUT)
    assert measuring.measure([GOOD, TIGHT], OUT)[GOOD] == first[GOOD]
    assert measured == [GOOD, TIGHT]
    monkeypatch.setattr(measuring, "grader_version", lambda: "another")
    measuring.measure([GOOD], OUT)
    (OUT / ".cilab" / measuring.FILE).write_text("{")
    assert measuring.measure([GOOD], OUT) == first and measured[2:] == [GOOD, GOOD]


@pytest.mark.parametrize("drop, sections", [([6], ["lies"]), ([2, 3], ["prompts"])])
def test_a_dropped_exercise_has_no_section(page, drop, sections):
    Path("course.toml").write_text(f"drop = {drop}")
    published(CLASS, course_file=Path("course.toml"))
    open_alone(page, OUT / "index.html")
    open_alone(page, OUT / "debrief.html")
    assert page.locator("#lies, #prompts").evaluate_all("all => all.map(h => h.id)") == sections


def test_a_class_that_the_first_release_marked_has_both_pages(page):
    shutil.copytree(REPO / "tests/toolkit/released/0.1.0/class", OUT)
    publish(OUT, load_rows(OUT))
    open_alone(page, OUT / "index.html")
    assert column(page.locator(".students")) == ["student-001", "student-002"]
    open_alone(page, OUT / "debrief.html")
    assert "better: 1" in page.inner_text("main") and "student-" not in page.content()
