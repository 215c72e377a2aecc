"""Takes out of a prompt whatever could say who wrote it.

No list of what to hide could hold every nickname, so this works from a list of what to show.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

HIDDEN = "▒▒▒"
MAX_SHOWN = 600  # characters
SHORTEST_STEM = 4  # or Ames and Ling would pass for common words

_ADDRESS = r"[^\s@]{0,64}@\S+|https?://\S+|www\.\S+"
_WORD = r"\w+(?:['’]\w+)*"
_PIECE = re.compile(
    rf"{_ADDRESS}|{_WORD}|[^\s\x21-\x7e‘’“”–—…•€£]+"
)  # the last: emoji, and the like
_ENDINGS = ("s", "es", "d", "ed", "ing", "ly")
_SMALL_NUMBER = re.compile(r"[1-9]?[0-9]|[1-5]00")


@cache
def _common_words() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("words.txt").read_text(encoding="utf-8").split())


def words_of(names: Iterable[str]) -> set[str]:
    return {word for name in names for word in re.findall(_WORD, name.casefold())}


def anonymous(prompt: str, name_words: set[str]) -> str:
    """The prompt, with only common words and small numbers left.

    `name_words` are those of the whole class, so what is hidden says nothing of the writer. One
    that is also a common word (Will, Long) goes if it has a capital, or stands beside another.
    """
    text = " ".join(prompt.split())
    pieces = list(_PIECE.finditer(text, endpos=MAX_SHOWN))
    is_name = [piece[0].casefold() in name_words for piece in pieces]
    shown, done = [], 0
    for index, piece in enumerate(pieces):
        is_beside_a_name = sum(is_name[max(index - 1, 0) : index + 2]) > 1
        reads_as_a_name = is_name[index] and (is_beside_a_name or piece[0][0].isupper())
        is_safe = _is_common(piece[0]) and not reads_as_a_name
        shown += [text[done : piece.start()], piece[0] if is_safe else HIDDEN]
        done = piece.end()
    shown.append(text[done:MAX_SHOWN] if len(text) <= MAX_SHOWN else "…")
    return re.sub(rf"{HIDDEN}(?:[ .-]?{HIDDEN})+", HIDDEN, "".join(shown))


@lru_cache(maxsize=4096)
def _is_common(word: str) -> bool:
    word = word.casefold().replace("’", "'").removesuffix("'s")
    stems = {word.removesuffix(ending) for ending in _ENDINGS}
    if word.endswith("ing"):
        stems.add(word.removesuffix("ing") + "e")
    forms = {word} | {stem for stem in stems if len(stem) >= SHORTEST_STEM}
    return not forms.isdisjoint(_common_words()) or bool(_SMALL_NUMBER.fullmatch(word))
