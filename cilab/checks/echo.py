"""Spots an output that repeats its prompt's instructions, in whole or in part.

A prompt may also show what to write. An output that follows such an example is no echo.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from cilab.checks.direction import direction_of
from cilab.checks.figures import read
from cilab.checks.movement import word_set
from cilab.checks.tokens import split_sentences, tokenise

SHORTEST_ECHO, LONGEST_NEEDED = 3, 5  # words

# These are compiled on first use, since many targets have no prompt.
_QUOTED = r"""(?sx)
    "[^"\n]{1,400}" | “[^”\n]{1,400}”
  | (?<!\w)['‘](?:[^'’\n]|\b['’]\b){1,400}['’](?!\w)   # an apostrophe inside does not close it
  | ```.{1,4000}?``` | `[^`\n]{1,400}`
  | <example>.{1,4000}?</example>
"""
_EXAMPLE_FOLLOWS = r"""(?imx)
    \b(?:for\ example|for\ instance|e\.g\b|such\ as|something\ like|like\ (?:this|so)\b)
  | \b(?:example|sample|format|template|pattern|form|style|like|with|say)s?\b[\w *]{0,20}:
  | \b(?:start|begin|open|end|finish)(?:\ \w+){0,2}\ with\b
  | ^\W{0,4}(?:examples?\W*$|(?:input|output|article|summary|answer|good|bad|q|a)[\w *]{0,10}:)
"""
# A sentence that starts with one of these is an instruction, and ends any example before it.
_COMMANDS = word_set(
    "summarise summarize write keep use do don't don’t never always only now please be make give "
    "include mention state avoid say answer reply respond return follow you your ensure focus "
    "limit start begin end put tell explain if remember stay stick report read"
)


def echoed_words(
    tokens: list[str], prompt: str, allowed: Callable[[], Iterable[str]]
) -> str | None:
    """The first run of the prompt's words in an output that none of the `allowed` texts has."""
    runs, key_words = _telltale_runs(prompt)
    if key_words.isdisjoint(tokens):
        return None
    words = _words(tokens)
    allowed_words = None
    excused = set()
    for start in range(len(words)):
        for size in range(LONGEST_NEEDED, 0, -1):
            run = tuple(words[start : start + size])
            if run in runs and run not in excused:
                allowed_words = allowed_words or "|".join(map(_spaced, allowed()))
                if f" {' '.join(run)} " not in allowed_words:
                    return " ".join(run)
                excused.add(run)
    return None


def _words(tokens: list[str]) -> list[str]:
    return [token for token in tokens if token[0].isalnum()]


def _spaced(text: str) -> str:
    return f" {' '.join(_words(tokenise(text)))} "


@lru_cache(maxsize=8)
def _telltale_runs(prompt: str) -> tuple[set[tuple[str, ...]], set[str]]:
    """The runs of words that give an echo away, and the longest word of each, for a quick test."""
    runs = set()
    is_very_short = len(_words(tokenise(prompt))) < SHORTEST_ECHO
    for passage in instructions(prompt):
        for sentence in (" ".join(passage), *passage):
            words = _words(tokenise(sentence))
            size = min(max((len(words) + 1) // 2, SHORTEST_ECHO), LONGEST_NEEDED)
            if is_very_short and sentence == prompt.strip():
                size = len(words)
            for start in range(len(words) - size + 1 if words else 0):
                runs.add(tuple(words[start : start + size]))
    return runs, {max(run, key=len) for run in runs}


def instructions(prompt: str) -> Iterator[list[str]]:
    """Each stretch of the prompt that is neither quoted nor an example, as sentences."""
    for unquoted in re.split(_QUOTED, prompt):
        passage: list[str] = []
        in_example = False
        for sentence in split_sentences(unquoted):
            marker = re.search(_EXAMPLE_FOLLOWS, sentence)
            own_words = sentence[: marker.start()] if marker else sentence
            is_command = not _COMMANDS.isdisjoint(_words(tokenise(own_words))[:1])
            in_example = not is_command and (in_example or _reports_a_change(own_words))
            if not in_example:
                passage.append(own_words)
            if marker and (":" in sentence[marker.start() :] or not is_command):
                in_example = True
            if passage and (marker or in_example):
                yield passage
                passage = []
        yield passage


def _reports_a_change(sentence: str) -> bool:
    """Whether this reads like a summary, as "Sales rose 5%." does, though nothing calls it one."""
    reading = read(sentence)
    if not {"word", "words", "sentence", "sentences", "should", "must"}.isdisjoint(reading.tokens):
        return False
    return any(direction_of(reading, figure) for figure in reading.figures[:5])
