"""Answers a question from the sample articles: first find the best one, then ask the model."""

import re
from pathlib import Path
from random import Random

from cilab.files import read_text
from cilab.models import choose_model

PROMPT = (
    'Answer in one sentence, using only the passage. If it does not say, reply "I do not know."'
)

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
COMMON = {"what", "which", "when", "where", "many", "much", "does", "will", "that", "were", "have"}


def overlap(question: str, text: str) -> int:
    """How many of the question's telling words are in the text."""
    words = set(re.findall(r"[a-z]{4,}", question.lower())) - COMMON
    return sum(word[:5] in text.lower() for word in words)


def retrieve(question: str) -> str:
    articles = [read_text(path) for path in sorted(SAMPLES.glob("article_*.txt"))]
    return max(articles, key=lambda article: overlap(question, article))


def best_sentence(prompt: str, request: str, chance: Random) -> str:
    """The offline stand-in: it copies out the sentence most like the question."""
    passage, _, question = request.rpartition("\nQuestion: ")
    sentences = re.split(r"(?<=\.)\s+", " ".join(passage.split("\n")[1:]).strip())
    best = max(sentences, key=lambda sentence: overlap(question, sentence) + 1.5 * chance.random())
    return best if overlap(question, best) else "I do not know."


def answer(question: str, prompt: str = PROMPT) -> str:
    request = f"{retrieve(question)}\nQuestion: {question}"
    return choose_model(stand_in=best_sentence).ask(prompt, request).text.strip()
