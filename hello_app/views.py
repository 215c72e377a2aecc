"""The app's routes. Links are relative, so they work behind a Codespace's forwarded port."""

from flask import Blueprint, render_template, request

from cilab.models import stand_in
from summarise import summarise

SUMMARIES = 5
LARGEST_ARTICLE = 500_000  # bytes
TOO_LONG = "That article is over the limit of 500 kB. Shorten it, and try again."

pages = Blueprint("pages", __name__)


@pages.get("/")
def home() -> str:
    return render_template("home.html")


@pages.get("/api/hello")
def hello() -> dict[str, str]:
    name = request.args.get("name", "world")
    return {"message": f"Hello, {name}!"}


@pages.get("/summaries")
def ask_for_article() -> str:
    return render_template("summaries.html")


@pages.post("/summaries")
def show_summaries() -> tuple[str, int]:
    article = request.form.get("article", "").replace("\r\n", "\n").strip()
    if not article:
        return render_template("summaries.html", problem="Paste an article first."), 400
    if len(article.encode()) > LARGEST_ARTICLE:
        return render_template("summaries.html", article=article, problem=TOO_LONG), 413
    summaries = [summarise(article) for _ in range(SUMMARIES)]
    note = "" if stand_in.read_story(article) else stand_in.NO_STORY
    return render_template("summaries.html", article=article, summaries=summaries, note=note), 200


@pages.app_errorhandler(413)
def too_long(error: Exception) -> tuple[str, int]:
    return render_template("summaries.html", problem=TOO_LONG), 413
