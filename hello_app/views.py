"""The app's routes. Links are relative, so they work behind a Codespace's forwarded port."""

from flask import Blueprint, render_template, request

from summarise import summarise

SUMMARIES = 5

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
    article = request.form.get("article", "").strip()
    if not article:
        return render_template("summaries.html", problem="Paste an article first."), 400
    summaries = [summarise(article) for _ in range(SUMMARIES)]
    return render_template("summaries.html", article=article, summaries=summaries), 200


@pages.app_errorhandler(413)
def too_long(error: Exception) -> tuple[str, int]:
    problem = "That article is over the limit of 500 kB. Go back and shorten it."
    return render_template("summaries.html", problem=problem), 413
