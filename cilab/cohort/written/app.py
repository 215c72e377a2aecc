"""The marking page's routes."""

import math
import string

from flask import Flask, abort, redirect, request, url_for
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response as Redirect

from cilab.cohort.rows import PersonMark
from cilab.cohort.written.desk import Desk
from cilab.cohort.written.piles import Batch, Pile, Question
from cilab.errors import LabError
from cilab.grading.marks import tidy
from cilab.pages import render_with_script

MAX_COMMENT = 5000
HIGHEST_DIGIT = 9

CHANGED = (
    "Not saved: these marks were changed elsewhere since the page was shown. "
    "Here they are as they stand now."
)


class Refused(Exception):
    """A mark that was not saved. The message says why."""


def create_app(desk: Desk) -> Flask:
    app = Flask(__name__, static_folder=None)

    @app.get("/")
    def overview() -> str:
        return _page("marking_overview.html", desk=desk, questions=desk.questions().values())

    @app.post("/publish")
    def publish() -> Redirect:
        desk.publish()
        return redirect(url_for("overview"), 303)

    @app.get("/<question_id>/<pile_id>")
    def show(question_id: str, pile_id: str) -> str:
        saved = request.args.get("saved", "")
        return _pile_page(desk, *_find(desk, question_id, pile_id), saved=saved)

    @app.post("/<question_id>/<pile_id>")
    def save(question_id: str, pile_id: str) -> Redirect | tuple[str, int]:
        question, pile = _find(desk, question_id, pile_id)
        try:
            desk.save(_marks_in_form(question, pile))
        except (Refused, LabError) as error:
            return _pile_page(desk, question, pile, problem=str(error)), 409
        return redirect(_address_after(desk, question_id, pile_id), 303)

    @app.errorhandler(LabError)
    def cannot_go_on(error: LabError) -> tuple[str, int]:
        return _page("marking_problem.html", problem=str(error)), 409

    @app.errorhandler(404)
    def is_gone(error: HTTPException) -> tuple[str, int]:
        problem = "There is no such answer now. The student may have changed it."
        return _page("marking_problem.html", problem=problem), 404

    return app


def _find(desk: Desk, question_id: str, pile_id: str) -> tuple[Question, Pile]:
    question = desk.questions().get(question_id)
    if question is None or pile_id not in question.piles:
        abort(404)
    return question, question.piles[pile_id]


def _marks_in_form(question: Question, pile: Pile) -> dict[str, PersonMark]:
    points = _points_in_form(question.points)
    batches = {batch.id: batch for batch in pile.batches}
    ticked = request.form.getlist("batch")
    if not ticked:
        raise Refused("Not saved: tick at least one of those who gave this answer.")
    if not batches.keys() >= set(ticked):
        raise Refused(CHANGED)
    comment = _typed("comment")
    if len(comment) > MAX_COMMENT:
        raise Refused(f"Not saved: a comment has at most {MAX_COMMENT:,} characters.")
    # Left as it was shown, the box replaces nobody's own comment.
    is_edited = comment != _typed("shown_comment")
    return {
        key: PersonMark(points, comment if is_edited else batches[one].comment, words)
        for one in ticked
        for key, words in batches[one].words_by_key.items()
    }


def _typed(field: str) -> str:
    return request.form.get(field, "").replace("\r\n", "\n").strip()


def _points_in_form(highest: float) -> float | None:
    """None takes the mark away."""
    if "clear" in request.form:
        return None
    try:
        points = float(_typed("points") or _typed("other_points"))
    except ValueError:
        points = math.nan
    if not 0 <= points <= highest:
        raise Refused(f"Not saved: give a mark from 0 to {highest:g}.")
    return tidy(points)


def _address_after(desk: Desk, question_id: str, pile_id: str) -> str:
    """The question's next answer to mark. After its last, the list of questions."""
    question = desk.questions().get(question_id)
    if question and (pile := question.next_unmarked(pile_id)):
        return url_for("show", question_id=question_id, pile_id=pile.id, saved=pile_id)
    if not any(one.left for one in desk.questions().values()):
        desk.publish()
    return url_for("overview")


def _pile_page(
    desk: Desk, question: Question, pile: Pile, *, saved: str = "", problem: str = ""
) -> str:
    ticked = pile.unmarked or pile.batches
    ids = list(question.piles)
    shown_comment = _shared_comment(ticked)
    return _page(
        "marking.html",
        question=question,
        pile=pile,
        ticked={batch.id for batch in ticked},
        ids=ids,
        place=ids.index(pile.id),
        saved=question.piles.get(saved),
        problem=problem,
        shown_comment=shown_comment,
        comment=_comment_to_keep(shown_comment),
        comments=desk.comments(question),
        letters=string.ascii_lowercase,
        keys=_keys_for(question.points),
    )


def _shared_comment(batches: list[Batch]) -> str:
    comments = {batch.comment for batch in batches}
    return comments.pop() if len(comments) == 1 else ""


def _comment_to_keep(shown_comment: str) -> str:
    """What the marker had typed, if their mark was refused."""
    return _typed("comment") if _typed("comment") != _typed("shown_comment") else shown_comment


def _keys_for(highest: float) -> dict[str, float]:
    """A digit for each whole mark, and = for full marks where no digit gives them."""
    keys: dict[str, float] = {str(n): n for n in range(min(int(highest), HIGHEST_DIGIT) + 1)}
    if highest not in keys.values():
        keys["="] = highest
    return keys


def _page(template: str, **values: object) -> str:
    return render_with_script(template, "marking.js", url_for=url_for, form=request.form, **values)
