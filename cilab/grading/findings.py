"""Writes the blank findings.md, and reads it back as people really fill it in."""

import re

import msgspec

from cilab.grading.items import Exercise, Rubric
from cilab.grading.marks import Rates

TITLE = "# Findings"
INSTRUCTION = "Write in place of each line in brackets. Keep the headings and the questions."
PLACEHOLDER = "(Your answer.)"

_SHORTEST_PIECE = 15  # of a question that an editor has wrapped

# The last line of cilab compare. An editor may wrap it, or put Markdown between its words.
_GAP = r"[\s*_`\\>]{0,20}"
_PASTED = re.compile(
    _GAP.join(
        r"""
        before (?P<before>\d{1,3}\.\d) % , after (?P<after>\d{1,3}\.\d) % ,
        verdict (?P<verdict>[a-z-]{1,20})
        \[ seed (?P<seed>\d{1,19}) , repeats (?P<repeats>\d{1,6}) , cases (?P<cases>[0-9a-f]{8}) ,
        cilab (?P<release>[\d.]{1,20}) \]
        """.split()
    ),
    re.IGNORECASE,
)


class PastedComparison(msgspec.Struct):
    rates: Rates
    verdict: str
    seed: int
    repeats: int
    cases_digest: str
    release: str


def template(rubric: Rubric) -> str:
    paragraphs = [TITLE, INSTRUCTION]
    for exercise in rubric.exercises.values():
        if exercise.questions or exercise.to_paste:
            paragraphs.append(heading(exercise))
        if exercise.to_paste:
            paragraphs.append(f"({exercise.to_paste})")
        for item in exercise.questions:
            paragraphs += [f"> {item.question}", PLACEHOLDER]
    return "\n\n".join(paragraphs) + "\n"


def heading(exercise: Exercise) -> str:
    return f"## DIY {exercise.number}: {exercise.title}"


class Findings:
    """Sorts every line that the student wrote under one question or another. None is dropped."""

    def __init__(self, text: str, rubric: Rubric) -> None:
        self._exercises = {n: one for n, one in rubric.exercises.items() if one.questions}
        self._questions = {
            item.id: _plain(item.question) for item in rubric.items.values() if item.question
        }
        self._given = {_plain(line) for line in template(rubric).split("\n") if line}
        self.comparisons = pasted_comparisons(text)
        self._answers = self._sorted(_PASTED.sub("", text).replace(PLACEHOLDER, "").split("\n"))

    def answer(self, item_id: str) -> str:
        words = "\n".join(line.rstrip() for line in self._answers.get(item_id, []))
        return words.strip() if any(map(str.isalnum, words)) else ""

    def _sorted(self, lines: list[str]) -> dict[str, list[str]]:
        """Lines above the first heading go to the first question. With no layout, all get all."""
        current = next(iter(self._questions), "")
        answers: dict[str, list[str]] = {current: []}
        has_layout = False
        for line in lines:
            asked = self._question_on(line, current)
            headed, says_more = self._heading_on(line)
            if asked or headed:
                current, has_layout = asked or headed, True
            is_ours = asked or (headed and not says_more) or _plain(line) in self._given
            if not is_ours:
                answers.setdefault(current, []).append(line)
        return answers if has_layout else dict.fromkeys(self._questions, answers[current])

    def _question_on(self, line: str, current: str) -> str:
        """The id of the question that this line is, or is a piece of; else empty."""
        plain = _plain(line)
        is_piece = line.lstrip().startswith(">") and len(plain) >= _SHORTEST_PIECE
        matches = [
            item_id
            for item_id, question in self._questions.items()
            if plain == question or (is_piece and plain in question)
        ]
        return current if current in matches else next(iter(matches), "")

    def _heading_on(self, line: str) -> tuple[str, bool]:
        """The first question under the heading that this line is, and whether it says any more."""
        plain = _plain(line).rstrip(".:")
        for exercise in self._exercises.values():
            number = re.match(rf"(?:diy|exercise|q|question)? ?#?-? ?{exercise.number}\b\W*", plain)
            rest = plain[number.end() :] if number else plain
            is_named = number and plain[0].isalpha()
            if rest == _plain(exercise.title) or (is_named and not rest):
                return exercise.questions[0].id, False
            if is_named and line.lstrip().startswith("#"):
                return exercise.questions[0].id, True
        return "", False


def _plain(line: str) -> str:
    """A line without its Markdown, case or spacing."""
    return " ".join(re.sub(r"[*_`\\]", "", line).lstrip("#> \t").lower().split())


def pasted_comparisons(text: str) -> list[PastedComparison]:
    """Each last line of cilab compare in the text, oldest first."""
    return [_comparison(found) for found in _PASTED.finditer(text)]


def _comparison(found: re.Match[str]) -> PastedComparison:
    return PastedComparison(
        Rates(float(found["before"]) / 100, float(found["after"]) / 100),
        found["verdict"].lower(),
        int(found["seed"]),
        int(found["repeats"]),
        found["cases"].lower(),
        found["release"],
    )
