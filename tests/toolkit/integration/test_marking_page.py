"""cilab mark, as a process of its own, in a real browser."""

import csv
import re
import shutil
import subprocess
import threading
from contextlib import ExitStack
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
import requests
from playwright.sync_api import expect

from benchmarks.stored_class import MadeUp, store_class
from cilab.cohort.publishing import publish
from cilab.cohort.results import load_rows
from cilab.tables import spreadsheet

from .conftest import REPO

OUT = Path("out")
SHEET = OUT / "person-marks.csv"
HOSTILE = "=1+1 </blockquote><img src=x onerror=\"document.title='hacked'\"> {{ 7*7 }} " + "w" * 200


def student(id, prompt="Give the figure.", repo=None, **answers):
    answers = {f"{name[1]}.answer": text for name, text in answers.items()}
    return MadeUp(
        name=f"Name Of{id}", id=id, repo=repo or f"course/{id}", prompt=prompt, answers=answers
    )


CLASS = [
    student("s1", q4="Many are good.", q6="I asked for more."),
    student("s2", "Use 20 words.", q4="many are  good.", q6="I asked for more."),
    student("s3", q4=HOSTILE + " Name Ofs3"),
]


def table(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines(keepends=True)))


def given():
    return {one["key"]: (one["points"], one["comment"]) for one in table(SHEET) if one["points"]}


def edit_by_hand(key, **cells):
    lines = [line | cells if line["key"] == key else line for line in table(SHEET)]
    columns = list(dict.fromkeys(name for line in lines for name in line))
    rows = [columns, *([line.get(name, "") for name in columns] for line in lines)]
    SHEET.write_text(spreadsheet(rows), encoding="utf-8", newline="\r\n")


@pytest.fixture
def start():
    """Starts cilab mark on a class, and returns the process and its address."""
    with ExitStack() as stack:

        def run(students=CLASS, course_file=REPO / "instructor/course.toml"):
            if students:
                store_class(OUT, students, course_file)
                publish(OUT, load_rows(OUT))
            process = subprocess.Popen(["cilab", "mark", OUT], stdout=subprocess.PIPE, text=True)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process, process.stdout.readline().split()[-1]

        yield run


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def open_question(page, address, item_id):
    page.goto(address)
    page.get_by_role("link", name=item_id).click()
    page.wait_for_load_state()


def test_a_class_is_marked_by_keyboard_alone_on_a_phone(start, page):
    process, address = start()
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(address)
    expect(page.get_by_role("link", name="Mark 4.answer")).to_be_focused()
    press(page, "Enter")
    assert "given 2 times" in page.inner_text("main") and "many good summaries" in page.inner_text(
        ".guide"
    )
    page.keyboard.type("/Name 1 property.\n")
    press(page, "1")
    assert given() == dict.fromkeys(["s1/4.answer", "s2/4.answer"], ("1", "Name 1 property."))

    assert page.inner_text(".words") == f"{HOSTILE} [their name]"
    assert not re.search(r"Ofs\d|course/s", page.content()) and "hacked" not in page.title()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    press(page, "Backspace")
    assert "This answer has 1" in page.inner_text("main")
    press(page, "ArrowRight")
    page.keyboard.type("7a.0.5")  # 7 is too many, and does nothing
    press(page, "Enter")
    assert given()["s3/4.answer"] == ("0.5", "Name 1 property.")

    expect(page.get_by_role("link", name="Mark 6.answer")).to_be_focused()
    press(page, "Enter")
    assert sorted(page.locator(".prompt").all_inner_texts()) == [
        "Give the figure.",
        "Use 20 words.",
    ]
    page.locator(".batch", has_text="Use 20 words.").get_by_role("checkbox").press("Space")
    press(page, "4")
    press(page, "0")
    assert (given()["s1/6.answer"][0], given()["s2/6.answer"][0]) == ("4", "0")
    assert {one["status"] for one in table(OUT / "marks.csv")} == {"final"}
    assert "Name 1 property." in (OUT / "feedback/s3.html").read_text()


def test_no_edit_made_by_hand_is_lost(start, page):
    process, address = start()
    open_question(page, address, "4.answer")
    edit_by_hand("s3/4.answer", points="2", moderator="checked")
    edit_by_hand("s1/4.answer", points="0", comment="By hand.")
    edit_by_hand("s2/4.answer", comment="Only a comment.")
    press(page, "2")  # on a page that is out of date
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    press(page, "2")
    assert given() == {
        "s1/4.answer": ("0", "By hand."),
        "s2/4.answer": ("2", "Only a comment."),
        "s3/4.answer": ("2", ""),
    }
    process.terminate()
    assert process.communicate()[0].endswith("2 answers to mark.\n") and process.returncode == 0
    assert [one["moderator"] for one in table(SHEET) if one["moderator"]] == ["checked"]
    assert [one["left_for_a_person"] for one in table(OUT / "marks.csv")] == ["4", "4", "0"]


def test_a_slip_in_the_sheet_is_named_and_the_comment_is_kept(start, page):
    open_question(page, start()[1], "4.answer")
    edit_by_hand("s3/4.answer", points="two")
    before = SHEET.read_bytes()
    page.keyboard.type("/A long thought.\n")
    press(page, "1")
    assert 'line 4: "two" is not a number' in page.inner_text("main")
    assert "A long thought." in page.inner_text("main") and SHEET.read_bytes() == before


def test_an_answer_that_changes_is_marked_again(start, page):
    _, address = start(CLASS[:1])
    open_question(page, address, "4.answer")
    press(page, "2")
    store_class(OUT, [student("s1", q4="New words.")], REPO / "instructor/course.toml")
    publish(OUT, load_rows(OUT))
    open_question(page, address, "Mark 4.answer")
    assert page.inner_text(".words") == "New words."
    press(page, "1")
    look_through = page.get_by_role("link", name="Look through 4.answer")
    assert given() == {"s1/4.answer": ("1", "")}
    look_through.click()
    page.wait_for_load_state()
    press(page, "-")
    assert given() == {}


def test_a_team_is_marked_once_on_a_further_question(start, page):
    Path("course.toml").write_text(
        'drop = [6]\n[[questions]]\nexercise = 7\ntext = "Why?"\npoints = 12.5\nguide = "Be fair."'
    )
    team = [student(id, repo="course/team") for id in ("s1", "s2")]
    team[0].answers = {"7.question-1": "Because."}
    open_question(page, start(team, Path("course.toml"))[1], "7.question-1")
    assert "Be fair." in page.inner_text(".guide") and "0 of 1 marked" in page.inner_text("nav")
    press(page, "=")
    assert [row.earned("7.question-1") for row in load_rows(OUT)] == [12.5, 12.5]


def test_answers_that_the_first_release_stored_can_be_marked(start, page):
    shutil.copytree(REPO / "tests/toolkit/released/0.1.0/class", OUT)
    open_question(page, start(None)[1], "6.answer")
    assert "Out of 3" in page.inner_text(".guide") and page.inner_text(".prompt")
    press(page, "2")
    assert load_rows(OUT)[0].earned("6.answer") == 2


def test_it_answers_only_its_own_page_on_loopback(start, page):
    process, address = start()
    listening = [one.laddr.ip for one in psutil.Process(process.pid).net_connections()]
    assert listening == ["127.0.0.1"]
    open_question(page, address, "4.answer")
    form = {"points": "2", "batch": page.get_attribute("[name=batch]", "value")}
    url, token = page.url, urlsplit(address).path.strip("/")
    for target, headers in [
        (url.replace(token, "wrong-é"), {}),
        (url.replace(f"/{token}", ""), {}),
        (url, {"Origin": "https://elsewhere.example"}),
        (url, {"Origin": "null"}),
        (url, {"Host": "elsewhere.example"}),
    ]:
        assert requests.get(target, headers=headers).status_code == 403
        assert requests.post(target, form, headers=headers).status_code == 403
    for points in ("3", "-1", "nan", "", "x"):
        assert requests.post(url, form | {"points": points}).status_code == 409

    # Even a page on another port that had learnt the whole address.
    fields = "".join(f'<input name="{name}" value="{value}">' for name, value in form.items())
    Path("other.html").write_text(f'<form method="post" action="{url}">{fields}<button>Go</button>')
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as other:
        threading.Thread(target=other.handle_request, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/other.html")
    page.get_by_role("button").click()
    expect(page.locator("body")).to_contain_text("no request from another site")
    assert given() == {}
    assert requests.post(url, form).ok and len(given()) == 2


def test_a_folder_that_is_not_a_class_is_refused(cilab):
    done = cilab("mark", ".", with_json=False)
    assert done.code == 2 and "not a class's folder" in done.err
