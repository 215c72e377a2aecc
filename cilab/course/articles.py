"""Composes a student's four articles, with good and bad answers, from articles.toml."""

import textwrap
import tomllib
from functools import cache
from pathlib import Path
from random import Random

import msgspec

from cilab.checks.movement import DOWN, OPPOSITE, UP

FOLDER = "samples/mine"
ANSWERS_PAGE = f"{FOLDER}/answers.md"
LETTERS = "abcd"


class Topic(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    headline: str
    subject: str
    other_subject: str
    direction: str
    cause_word: str  # in every wording of the cause
    causes: tuple[str, str, str]
    ending: str


class Answers(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    good: list[str]
    bad: list[str]


class Fault(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    shown: Answers
    unseen: Answers


class Catalogue(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    articles: list[str]
    verbs: dict[str, list[str]]
    faults: dict[str, Fault]
    topics: list[Topic]


class Article(msgspec.Struct, frozen=True):
    letter: str
    text: str
    topic: Topic
    figure: str
    fault: str  # what is wrong with each of its bad answers
    shown: Answers
    unseen: Answers

    @property
    def path(self) -> str:
        return f"{FOLDER}/article_{self.letter}.txt"


@cache
def catalogue() -> Catalogue:
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), Catalogue)


def compose(chance: Random) -> tuple[Article, ...]:
    """One article for each kind of fault, in an order of their own."""
    topics = chance.sample(catalogue().topics, len(LETTERS))
    faults = chance.sample(list(catalogue().faults), len(LETTERS))
    return tuple(
        _article(letter, topic, fault, chance)
        for letter, topic, fault in zip(LETTERS, topics, faults, strict=True)
    )


def _article(letter: str, topic: Topic, fault: str, chance: Random) -> Article:
    number, other_number = chance.randint(11, 39), chance.randint(3, 9)
    facts = {
        "subject": topic.subject,
        "other_subject": topic.other_subject,
        "number": number,
        "other_number": other_number,
        **{f"cause_{n}": cause for n, cause in enumerate(topic.causes, 1)},
    }

    def worded(template: str) -> str:
        sentence = template.format(
            **facts,
            moved=chance.choice(catalogue().verbs[topic.direction]),
            opposite=chance.choice(catalogue().verbs[OPPOSITE[topic.direction]]),
            way={UP: "up", DOWN: "down"}[topic.direction],
            other_way={UP: "down", DOWN: "up"}[topic.direction],
            invented=chance.randint(110, 890),
        )
        return sentence[0].upper() + sentence[1:]

    def answers(templates: Answers) -> Answers:
        return Answers(list(map(worded, templates.good)), list(map(worded, templates.bad)))

    body = f"{worded(chance.choice(catalogue().articles))} {topic.ending}"
    text = f"{topic.headline}\n\n{textwrap.fill(body, 90, break_on_hyphens=False)}\n"
    templates = catalogue().faults[fault]
    return Article(
        letter,
        text,
        topic,
        f"{number}%",
        fault,
        answers(templates.shown),
        answers(templates.unseen),
    )


def answers_page(articles: tuple[Article, ...]) -> str:
    lines = [
        "# Good and bad answers",
        "",
        "Each article has an editor with tastes of their own, who has sorted some summaries of it.",
        "All the bad answers to one article are bad in the same way.",
    ]
    for article in articles:
        lines += ["", f"## {article.path}"]
        for label, answers in (("Good", article.shown.good), ("Bad", article.shown.bad)):
            lines += ["", f"{label}:", "", *(f"- {answer}" for answer in answers)]
    return "\n".join(lines) + "\n"
