import socket
import subprocess
import sys

import pytest

from .conftest import REPO, open_alone, shell


@pytest.fixture
def app(lab):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen(
        [sys.executable, "-m", "flask", "--app", "startup", "run", "-p", str(port)],
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        assert any("Running on" in line for line in server.stderr)
        yield f"http://127.0.0.1:{port}"
        server.terminate()


def test_an_article_gets_five_summaries_side_by_side(app, page):
    page.goto(app)
    page.get_by_role("link", name="summarise an article").click()
    page.get_by_label("Paste an article").fill(
        "&lt;b&gt;Tea&lt;/b&gt; sales rose 9% thanks to the cold."
    )
    page.get_by_role("button").click()
    page.wait_for_selector("ol")
    summaries = page.get_by_role("listitem").all()
    assert len(summaries) == 5 and len({one.bounding_box()["y"] for one in summaries}) == 1
    assert all("<b>Tea</b>" in one.inner_text() for one in summaries)


def test_behind_a_forwarded_port_no_link_names_the_inner_host(app, page):
    forwarded = {"X-Forwarded-Host": "lab-5000.example", "X-Forwarded-Proto": "https"}
    for path in ("/", "/summaries"):
        response = page.request.get(app + path, headers=forwarded, max_redirects=0)
        assert response.status == 200 and "://" not in response.text()


def test_the_demo_opens_a_dashboard_that_leads_to_feedback(page, tmp_path):
    shell(f"BROWSER=true python -m instructor.demo --students 3 --out {tmp_path}/out", cwd=REPO)
    open_alone(page, "out/index.html")
    assert page.get_by_text("does not hold").count() == 1
    page.get_by_role("link", name="student-001", exact=True).click()
    assert page.get_by_role("heading", level=1).inner_text() == "student-001: 90/100 so far"
