"""Spots an output that repeats its prompt, in whole or in part."""

import re
from functools import lru_cache

from cilab.checks.figures import read
from cilab.checks.tokens import split_sentences, tokenise

SHORTEST_ECHO, LONGEST_NEEDED = 3, 5  # words


def _words(tokens: list[str]) -> list[str]:
    return [token for token in tokens if token[0].isalnum()]


@lru_cache(maxsize=8)
def _telltale_runs(prompt: str) -> dict[str, set[tuple[str, ...]]]:
    """The runs of words that give an echo away, by their first word."""
    runs: dict[str, set[tuple[str, ...]]] = {}
    # Words in quotes are what the model is told to say.
    for passage in re.split(r'"[^"\n]{1,200}"|“[^”\n]{1,200}”', prompt):
        for sentence in (passage.strip(), *split_sentences(passage)):
            words = _words(tokenise(sentence))
            size = min(max((len(words) + 1) // 2, SHORTEST_ECHO), LONGEST_NEEDED)
            if sentence == prompt.strip():
                size = min(size, len(words))
            for start in range(len(words) - size + 1 if words else 0):
                runs.setdefault(words[start], set()).add(tuple(words[start : start + size]))
    return runs


def echoed_words(output: str, prompt: str, source: str) -> str | None:
    """The first run of the prompt's words in `output` that did not come from `source`."""
    runs = _telltale_runs(prompt)
    tokens = read(output).tokens
    if runs.keys().isdisjoint(tokens):
        return None
    words = _words(tokens)
    source_words = None
    quoted = set()
    for start, word in enumerate(words):
        if word not in runs:
            continue
        for size in range(LONGEST_NEEDED, 0, -1):
            run = tuple(words[start : start + size])
            if run in runs[word] and run not in quoted:
                source_words = source_words or f" {' '.join(_words(tokenise(source)))} "
                if f" {' '.join(run)} " not in source_words:
                    return " ".join(run)
                quoted.add(run)
    return None
