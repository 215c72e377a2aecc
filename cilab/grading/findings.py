"""Writes the blank findings.md, and reads it back as people really fill it in."""

import re

import msgspec

from cilab.grading.items import Exercise, Rubric
from cilab.grading.marks import Rates

TITLE = "# Findings"
INSTRUCTION = "Write in place of each line in brackets. Keep the headings and the questions."
PLACEHOLDER = "(Your answer.)"

_SHORTEST_PIECE = 15  # of a question that an editor has wrapped
_HEADING = re.compile(r"(?:diy|exercise) ?#?-? ?(\d{1,3})\b\W*(.*)")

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
    for exercise in _with_a_section(rubric).values():
        paragraphs.append(heading(exercise))
        if exercise.to_paste:
            paragraphs.append(f"({exercise.to_paste})")
        for item in exercise.questions:
            paragraphs += [f"> {item.question}", PLACEHOLDER]
    return "\n\n".join(paragraphs) + "\n"


def heading(exercise: Exercise) -> str:
    return f"## DIY {exercise.number}: {exercise.title}"


def _with_a_section(rubric: Rubric) -> dict[int, Exercise]:
    return {n: one for n, one in rubric.exercises.items() if one.questions or one.to_paste}


class Findings:
    def __init__(self, text: str, rubric: Rubric) -> None:
        self._exercises = _with_a_section(rubric)
        self._given = {_plain(line) for line in template(rubric).split("\n") if line}
        self.comparisons = pasted_comparisons(text)
        self._sections = self._split(_PASTED.sub("", text).replace(PLACEHOLDER, ""))

    def answer(self, item_id: str) -> str:
        """The student's words on one question. Where it is unclear which they answer, all of them."""
        exercise = self._exercises[int(item_id.partition(".")[0])]
        lines = self._sections.get(exercise.number)
        if lines is None:  # its heading has gone
            lines = [line for section in self._sections.values() for line in section]
        by_question = _by_question(lines, exercise)
        own = by_question.get(item_id, lines)
        if item_id == self._first_question():
            own = self._strays(exercise) + own
        words = "\n".join(line.rstrip() for line in own if _plain(line) not in self._given)
        return words.strip() if any(map(str.isalnum, words)) else ""

    def _first_question(self) -> str:
        return next(item.id for one in self._exercises.values() for item in one.questions)

    def _strays(self, exercise: Exercise) -> list[str]:
        """Words that are under no question. They go to the marker with the first."""
        if exercise.number not in self._sections:
            return []  # that answer already holds the whole file
        unasked = [0, *(n for n, one in self._exercises.items() if not one.questions)]
        return [line for number in unasked for line in self._sections.get(number, [])]

    def _split(self, text: str) -> dict[int, list[str]]:
        """The lines under each exercise's heading, and under 0 those above the first."""
        sections: dict[int, list[str]] = {0: []}
        lines = sections[0]
        for line in text.split("\n"):
            found = _HEADING.fullmatch(_plain(line))
            exercise = self._exercises.get(int(found[1])) if found else None
            if found and exercise:
                says_no_more = found[2].rstrip(".:") in ("", _plain(exercise.title))
                if says_no_more or line.lstrip().startswith("#"):
                    lines = sections.setdefault(exercise.number, [])
                if says_no_more:
                    continue
            lines.append(line)
        return sections


def _by_question(lines: list[str], exercise: Exercise) -> dict[str, list[str]]:
    """The lines that follow each question that is still there. The first also has any above it."""
    questions = {item.id: _plain(item.question) for item in exercise.questions}
    current = next(iter(questions))
    answers: dict[str, list[str]] = {current: []}
    for line in lines:
        plain = _plain(line)
        is_piece = line.lstrip().startswith(">") and len(plain) >= _SHORTEST_PIECE
        asked = [
            id for id, text in questions.items() if plain == text or (is_piece and plain in text)
        ]
        if asked:
            current = current if current in asked else asked[0]
            answers.setdefault(current, [])
        else:
            answers[current].append(line)
    return answers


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
