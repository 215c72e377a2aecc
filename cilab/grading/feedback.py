"""A mark as text, Markdown, JSON and Gradescope's results."""

from cilab.escaping import markdown_table, markdown_text
from cilab.grading import marks
from cilab.grading.marks import Mark, MarkedItem

ALL_PASSED = "Everything that can be checked from here has passed."
INDENT = " " * 23  # of a remark under its item


def headline(mark: Mark) -> str:
    if mark.having(marks.GRADER_ERROR):
        return "No mark: the grader could not finish"
    line = f"Mark: {mark.score()}/{mark.max_score()}"
    if left := mark.left_for_a_person():
        line += f", and {left} points left for a person"
    return line


def provenance(mark: Mark) -> str:
    commit = mark.commit[:12] or "none"
    if mark.uncommitted:
        commit += " with uncommitted changes"
    return f"Commit: {commit}. Grader: cilab {mark.grader}."


def exercise_line(mark: Mark, number: int) -> str:
    score = f"{mark.score(number)}/{mark.max_score(number)}"
    line = f"DIY {number}  {mark.titles[number]:<25} {score:>5}"
    if mark.having(marks.GRADER_ERROR, exercise=number):
        return f"{line}  (grader error)"
    if left := mark.left_for_a_person(number):
        return f"{line}  (+{left} for a person)"
    return line


def item_line(item: MarkedItem) -> str:
    return f"  {item.status:<17}{item.points:>2}  {item.expected}"


def remarks(item: MarkedItem) -> list[str]:
    """What happened and what to try, where there is something to say."""
    outcome = item.outcome
    if item.status in marks.UNFINISHED:
        return [f"Happened: {outcome.happened}", f"Try: {outcome.advice}"]
    return [remark for remark in (outcome.happened, outcome.advice) if remark]


def next_item(mark: Mark) -> MarkedItem | None:
    """The first thing to see to. An error of the grader's comes before any of the student's."""
    return next(iter(mark.having(marks.GRADER_ERROR) or mark.having(*marks.UNFINISHED)), None)


def next_step(mark: Mark) -> list[str]:
    item = next_item(mark)
    if item is None:
        return [ALL_PASSED]
    opening = "Grader error" if item.status == marks.GRADER_ERROR else "Next"
    return [f"{opening}, in DIY {item.exercise}:", f"Expected: {item.expected}.", *remarks(item)]


def mark_lines(mark: Mark) -> list[str]:
    lines = []
    for number in mark.titles:
        lines.append(exercise_line(mark, number))
        for item in mark.items_of(number):
            lines += [item_line(item), *(INDENT + remark for remark in remarks(item))]
    return [*lines, "", headline(mark), provenance(mark)]


def mark_markdown(mark: Mark) -> str:
    rows = [
        (item.id, item.expected, item.status, f"{item.score}/{item.points}", item.outcome.happened)
        for item in mark.items_of()
    ]
    table = markdown_table(("Item", "Expected", "Result", "Points", "What happened"), rows)
    return "\n\n".join(
        [f"## {headline(mark)}", *map(markdown_text, next_step(mark)), table, provenance(mark)]
    )


def mark_data(mark: Mark) -> dict[str, object]:
    return {
        "score": None if mark.having(marks.GRADER_ERROR) else mark.score(),
        "max_score": mark.max_score(),
        "left_for_a_person": mark.left_for_a_person(),
        "commit": mark.commit,
        "uncommitted": mark.uncommitted,
        "grader": mark.grader,
        "exercises": [
            {
                "id": number,
                "score": mark.score(number),
                "max_score": mark.max_score(number),
                "items": [_item_data(item) for item in mark.items_of(number)],
            }
            for number in mark.titles
        ],
    }


def _item_data(item: MarkedItem) -> dict[str, object]:
    return {
        "id": item.id,
        "points": item.points,
        "score": item.score,
        "max_score": item.points,
        "status": item.status,
        "marked_by": item.marked_by,
        "expected": item.expected,
        "remarks": remarks(item),
        "answer": item.outcome.answer,
    }


def gradescope_data(mark: Mark) -> dict[str, object]:
    # Gradescope reads output as HTML unless it is told otherwise.
    return {
        "score": mark.score(),
        "output": f"{headline(mark)}\n{provenance(mark)}",
        "output_format": "text",
        "tests": [_gradescope_test(item) for item in mark.items_of()],
    }


def _gradescope_test(item: MarkedItem) -> dict[str, object]:
    name = item.expected
    if item.status in marks.FOR_A_PERSON:
        name += " (left for a person)"
    return {
        "name": name,
        "name_format": "text",
        "number": item.id,
        "score": item.score,
        "max_score": item.points,
        "status": "passed" if item.status == marks.PASSED else "failed",
        "output": "\n".join(remarks(item)),
        "output_format": "text",
        "visibility": "visible",
    }
