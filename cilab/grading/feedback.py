"""A mark as text, Markdown, JSON and Gradescope's results."""

from cilab.escaping import markdown_table, markdown_text
from cilab.grading.exercises import Exercise, Item
from cilab.grading.marks import BLOCKED, FAILED, FOR_A_PERSON, PASSED, Mark, Outcome

WORDS = {PASSED: "passed", FAILED: "failed", BLOCKED: "blocked", FOR_A_PERSON: "for a person"}


def headline(mark: Mark) -> str:
    line = f"Mark: {mark.points()}/{mark.max_score}"
    return line + (
        f", and {left} points left for a person" if (left := mark.points(FOR_A_PERSON)) else ""
    )


def provenance(mark: Mark) -> str:
    commit = (mark.commit[:12] or "none") + " with uncommitted changes" * mark.uncommitted
    return f"Commit: {commit}. Grader: cilab {mark.grader}."


def exercise_line(mark: Mark, exercise: Exercise) -> str:
    left = mark.points(FOR_A_PERSON, exercise)
    score = f"{mark.points(PASSED, exercise)}/{exercise.points}"
    return f"DIY {exercise.number}  {exercise.title:<25} {score:>5}" + (
        f"  (+{left} for a person)" if left else ""
    )


def item_line(item: Item, outcome: Outcome) -> str:
    return f"  {WORDS[outcome.status]:<13}{item.points}  {item.expected}"


def remarks(item: Item, outcome: Outcome) -> list[str]:
    """What happened and what to try, where there is something to say."""
    if outcome.status in (FAILED, BLOCKED):
        return [f"Happened: {outcome.happened}", f"Try: {outcome.advice or item.advice}"]
    return [remark for remark in (outcome.happened, outcome.advice) if remark]


def next_step(mark: Mark) -> list[str]:
    for item, outcome in mark.items():
        if outcome.status in (FAILED, BLOCKED):
            return [
                f"Next, in DIY {item.id[0]}:",
                f"Expected: {item.expected}.",
                *remarks(item, outcome),
            ]
    return []


def mark_lines(mark: Mark) -> list[str]:
    lines = []
    for exercise in mark.exercises:
        lines.append(exercise_line(mark, exercise))
        for item, outcome in mark.items(exercise):
            lines += [
                item_line(item, outcome),
                *(f"{'':18}{remark}" for remark in remarks(item, outcome)),
            ]
    return [*lines, "", headline(mark), provenance(mark)]


def mark_markdown(mark: Mark) -> str:
    rows = [
        (
            item.id,
            item.expected,
            WORDS[outcome.status],
            f"{item.points * (outcome.status == PASSED)}/{item.points}",
            outcome.happened,
        )
        for item, outcome in mark.items()
    ]
    table = markdown_table(("Item", "Expected", "Result", "Points", "What happened"), rows)
    return "\n\n".join(
        [f"## {headline(mark)}", *map(markdown_text, next_step(mark)), table, provenance(mark)]
    )


def mark_data(mark: Mark) -> dict[str, object]:
    def item_data(item: Item, outcome: Outcome) -> dict[str, object]:
        score = item.points * (outcome.status == PASSED)
        return {
            "id": item.id,
            "status": outcome.status,
            "score": score,
            "max_score": item.points,
            "expected": item.expected,
            "remarks": remarks(item, outcome),
        }

    return {
        "score": mark.points(),
        "max_score": mark.max_score,
        "left_for_a_person": mark.points(FOR_A_PERSON),
        "commit": mark.commit,
        "uncommitted": mark.uncommitted,
        "grader": mark.grader,
        "exercises": [
            {
                "id": exercise.number,
                "score": mark.points(PASSED, exercise),
                "max_score": exercise.points,
                "items": [item_data(*pair) for pair in mark.items(exercise)],
            }
            for exercise in mark.exercises
        ],
    }


def gradescope_data(mark: Mark) -> dict[str, object]:
    # Gradescope reads output as HTML unless it is told otherwise.
    return {
        "score": mark.points(),
        "output": f"{headline(mark)}\n{provenance(mark)}",
        "output_format": "text",
        "tests": [
            {
                "name": item.expected + " (left for a person)" * (outcome.status == FOR_A_PERSON),
                "name_format": "text",
                "number": item.id,
                "score": item.points * (outcome.status == PASSED),
                "max_score": item.points,
                "status": PASSED if outcome.status == PASSED else FAILED,
                "output": "\n".join(remarks(item, outcome)),
                "output_format": "text",
                "visibility": "visible",
            }
            for item, outcome in mark.items()
        ],
    }
