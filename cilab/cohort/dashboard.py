"""The pages about the whole class: the dashboard for staff, and the debrief to project."""

import statistics
from collections import Counter
from functools import partial
from pathlib import Path

from cilab import files
from cilab.cohort.debrief import anonymity
from cilab.cohort.debrief.misses import failed_items, missed_lies
from cilab.cohort.debrief.prompts import compare_prompts
from cilab.cohort.roster import ID, USERNAME
from cilab.cohort.rows import Row
from cilab.experiments.stats import wilson
from cilab.grading.items import Rubric
from cilab.pages import render

BANDS = 10
MAX_ANSWER = 1000  # characters shown of an answer or a prompt; cilab mark has the rest


def write_pages(folder: Path, rows: list[Row], rubric: Rubric) -> None:
    """Write index.html and debrief.html. In the figures that they share, a team counts once."""
    pieces = list({row.student.archive: row for row in rows if row.mark}.values())
    figures: dict[str, object] = {
        "prompts": compare_prompts(rows, folder),
        "lies": missed_lies(pieces),
        "failed": failed_items(pieces),
        "pieces": len(pieces),
        "wilson": wilson,
    }
    files.write(folder / "index.html", _dashboard(rows, pieces, rubric, figures))
    files.write(folder / "debrief.html", _debrief(rows, figures))


def _debrief(rows: list[Row], figures: dict[str, object]) -> str:
    names = [row.student.name for row in rows]
    names += [row.student.columns.get(column, "") for row in rows for column in (*ID, *USERNAME)]
    anonymous = partial(anonymity.anonymous, name_words=anonymity.words_of(names))
    return render("debrief.html", anonymous=anonymous, hidden=anonymity.HIDDEN, **figures)


def _dashboard(
    rows: list[Row], pieces: list[Row], rubric: Rubric, figures: dict[str, object]
) -> str:
    scored = [row for row in rows if row.has_score]
    shares = [row.score() / (row.max_score() or rubric.max_score or 1) for row in scored]
    bands = Counter(min(int(round(share * BANDS, 6)), BANDS - 1) for share in shares)
    titles = {number: one.title for number, one in rubric.exercises.items()}
    for row in pieces:
        titles = (row.mark.titles if row.mark else {}) | titles
    return render(
        "dashboard.html",
        rows=rows,
        statuses=Counter(row.status for row in rows),
        median=statistics.median(row.score() for row in scored) if scored else None,
        bands=[bands[band] for band in range(BANDS)],
        titles=dict(sorted(titles.items())),
        answers=_answers(pieces),
        max_answer=MAX_ANSWER,
        **figures,
    )


def _answers(rows: list[Row]) -> dict[tuple[str, str], list[Row]]:
    """Those who answered each question, by its item's id and its words."""
    answered: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        for item in row.items():
            if item.outcome.answer:
                answered.setdefault((item.id, item.question), []).append(row)
    return dict(sorted(answered.items(), key=lambda pair: pair[0]))
