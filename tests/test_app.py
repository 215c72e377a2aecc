"""The app gives the same answer every time, so these tests can say exactly what to expect."""

import pytest

from hello_app import create_app


@pytest.fixture
def client():
    return create_app().test_client()


def test_home_links_to_the_summaries(client):
    assert 'href="/summaries"' in client.get("/").text


def test_hello_greets_by_name(client):
    response = client.get("/api/hello?name=class")
    assert response.json == {"message": "Hello, class!"}


def test_an_article_gets_five_summaries(client):
    response = client.post("/summaries", data={"article": "Sales rose 5%."})
    assert response.text.count("<li>") == 5


def test_an_empty_article_is_refused(client):
    response = client.post("/summaries", data={"article": " "})
    assert response.status_code == 400


def test_the_page_says_what_is_answering(client):
    assert "A stand-in is answering" in client.get("/summaries").text
