"""Turns a prompt into plain sentences, with one mark for each of the things that it can ask for.

"Don't give any percentages" becomes "do not give any FIGURE".
"""

import re
from collections.abc import Iterator

from cilab.models.stand_in.patterns import any_of, either, pattern

FIGURE, DIRECTION, TWO_SENTENCES = "FIGURE", "DIRECTION", "TWO_SENTENCES"

COMMAND = any_of(
    "say, state, give, include, mention, keep, use, write, make, tell, report, quote, be, always, "
    "do, never, avoid, no, omit, leave, skip, focus, stay, get, put, start, end, explain, just, "
    "only, ensure, show, indicate, note, describe, summari*, without, with, reverse, you, i, "
    "cite, lead, add, provide, preserve, retain, highlight, specify, stick, answer, remember"
)

ABOUT_FAULTS = pattern(
    any_of(
        "mistake*, error*, fail*, bad, wrong, problem*, issue*, previous*, last time, marks, "
        "we keep, i keep, keeps, kept"
    )
)

_UP = any_of(
    "up, upward*, rise*, rose, rising, increas*, grew, grow*, gain*, higher, climb*, positive, "
    "improv*, more, bigger, better, raised, plus, jump*, surg*, spik*, ↑"
)
_DOWN = any_of(
    "down, downward*, fall*, fell, decreas*, declin*, drop*, shr*, loss*, lower*, reduc*, "
    "negative, worse*, less, fewer, smaller, cut, dip*, slump*, plung*, minus, ↓"
)
_JOINS = "or|and|vs|versus|from|with|not"
_CONFUSES = "when|if|for|as|into|where"  # "a rise when it was a fall"
_BOTH_WAYS = re.compile(
    rf"(?:{_UP}|{_DOWN})"
    rf"(?P<between>(?: ?[/,|] ?|[ -](?:{_JOINS}|{_CONFUSES})[ -])(?:\w+ ){{0,4}}?)"
    rf"(?:{_UP}|{_DOWN})"
)

_FEW_WORDS = r"(?:(?!and |or )[\w'-]+ ){0,6}?"
_MOVED = any_of(
    "changed, moved, rose, risen, fell, fallen, increase*, decrease*, grew, dropped, declined, "
    "up, down, DIRECTION"
)
_UNTRUE_DIRECTION = either(
    rf"(?:{_UP}|{_DOWN}) (?:if|when|unless) it (?:did|has|was|went|really|actually)\b.*",
    "the opposite of what",
)
_A_DIRECTION = either(
    r"(?<!follow the )(?<!these )(?<!my )(?<!following )"
    + any_of("direction*, trend*, movement*, trajectory, polarity")
    + r"(?: of (?:the |any )?(?:change|travel|move\w*))?",
    any_of("sign of the change, which way"),
    rf"\b(?:what|the) way {_FEW_WORDS}(?:went|moved|changed)",
    r"(?:(?<=wrong )|(?<=right ))way(?: round| around)?\b",
    rf"\b(?:whether|if) {_FEW_WORDS}{_MOVED}",
    rf"\bhow (?!much|many|far|big|large){_FEW_WORDS}(?:changed|moved)",
)
_A_FIGURE = either(
    r"(?<!public )(?<!political )\bfigures?\b(?! (?:it )?out\b(?! of|$|[,;])| of speech)",
    r"(?!(?<=\ba )number of)"
    + any_of("number, numbers, amount, amounts, how much, how many")
    + r"(?! (?:of )?(?:words|sentences|detail|text|char|your|each))",
    any_of(
        "numeric*, numeral*, percent*, per cent, %, statistic*, stat, stats, quantit*, quantif*, "
        "digit*, metric, metrics, how big, how large, how far, magnitude, size of, its size, "
        "scale of, extent of, data point*, datapoint*, key value*, main value*, exact value*, "
        "specific value*, headline value*, new value, latest value, the value, key data, hard data, "
        "relevant data, what level, new level"
    ),
)
_TWO_SENTENCES = either(
    any_of("two, 2, couple of, pair of")
    + r"[ -](?:(?!words|or |to |\d|three)[\w-]+,? ){0,3}?sent[ea]nc\w*",
    any_of("second sentence, 2nd sentence, sentence two, sentence 2, another sentence"),
    r"\bsentence(?:s| count)(?: ?[:=]| should be| must be| is) ?(?:exactly )?(?:two|2)\b",
)
_ONE_SENTENCE_AND = r"\b(?:one|a|first) sentence\b.{1,80}(?:and|then|[,;]) (?:\w+ )?"
_ANOTHER = r"(?:one(?= (?:for|on|about|\w+ing)| more)|another|(?:a|the) second|two$)\b"
_NAME_THE = r"\b(?:mention|state|give|report|include|note) the (?:FIGURE )?"

# Each way to name a topic, and the mark that replaces it, in order.
_NAMES = {
    _UNTRUE_DIRECTION: f"{DIRECTION} wrong",
    _A_DIRECTION: DIRECTION,
    _A_FIGURE: FIGURE,
    _TWO_SENTENCES: TWO_SENTENCES,
    r"(FIGURE.{0,80}\bthe (?:\w+ ){0,2})one\b": r"\1" + FIGURE,  # "…, but give the real one"
    f"({_NAME_THE})(?:{_UP}|{_DOWN})(?! FIGURE)": r"\1" + DIRECTION,  # "mention the rise"
    f"({_ONE_SENTENCE_AND}){_ANOTHER}": r"\1" + TWO_SENTENCES,
}

_EXAMPLE = pattern(
    r'"[^"\n]*\d[^"\n]*"',
    r"(?<!\w)'[^'\n]*\d[^'\n]*'(?!\w)",
    r"\b(?:examples?|sample|like this)\b[^:\n.]{0,30}:\s*[^\n]*?(?:[.!?][\"']?(?=\s)|\n|$)",
)
_NEW_ITEM = re.compile(r"\n(?=[ \t]*(?:[-•\nA-Z]|\d+[.)] |\w[\w ]{0,20}:))")
_SENTENCE_END = re.compile(r"(?<!\bvs)(?<!\be\.g)(?<!\bi\.e)[.!?]+(?:\s|$)")
_PLAINER = {
    r"n't\b|(?<=\bdo)nt\b|(?<=\bcan)not\b": " not",
    r"(?s)<([a-z ]{1,30})>(?=.{0,5000}</\1>)|</[a-z ]{1,30}>": ". ",  # <task>…</task>
    r"'re\b": " are",
    r"(?<!\w)'|'(?!\w)|\"": "",
    r"&| \+ ": " and ",
    r"\bw/o\b": "without",
    r"\b(?:under no circumstances|on no account|at no point)": "never",
    r"\bnever (?:should|must|may|can|are) (?:you|it|the \w+)": "never",
    r"\b(?:sum|write|wrap|break|boil|cut) (?:it |this |the \w+ )?(?:up|down)\b": "summarise",
    r"(?<=[a-z]) \(\d+\)": "",  # "two (2)"
    r"\ba sentence or two\b": "two sentences",
    r" under any circumstances\b": "",
    r"\bmake (\w+(?: \w+)?) up\b": r"invent \1",
    r"\bnot (?:only|just|merely)\b|\bno matter\b|\bor not\b|\bwithout fail\b": "",
    r"\b(\w+)-free\b": r"without \1",
    r"\b(max|approx)\.(?= \d)": r"\1",
    r"\bnever,? ever\b": "never",
    r"\? then\b": ", then",
    r"\bor (?:\w+ )?no (?:movement|trend)\b": "or flat",
    r"\bup down\b": "up or down",
    r"\b(is|was|that|'s|bec[oa]me) more or less(?= than|$|[.?,])": r"\1 up or down",
    r"\bnon-numeric\w*": "without numbers",
}
_PRONOUN = re.compile(  # "Find the figure. Quote it."
    r"\b(leave|omit|ignore|skip|drop|remove|include|quote|mention|state|cite|keep) (?:it|them)"
    r"(?=$|[,;]| out\b| in$| exactly)"
)
_LIST_COMMA = re.compile(  # "names, dates or numbers" is all one clause
    rf",(?= (?:\w+, ){{0,6}}(?:\w+ )?(?:or|nor|and) (?!{COMMAND})\w+(?:$|[,;]| in | at ))"
)
_BACKGROUND = pattern(  # about the reader, the writer or the article; not about the summary
    r"^(?:you are|act as|imagine|pretend)\b(?! to | required| not| never| forbidden| banned)"
    r".*?(?=\b(?:always|never|must|should)\b|[,;:]|$)",
    r"^(?:the|this|these|each|some) (?:following )?(?:articles?|texts?|input) "
    r"(?:is|are|has|have|may|might|will|often|contains?|reports?|describes?)\b[^,;:]*",
    r"\bfor (?:\w+ ){1,3}(?:who (?!needs?|wants?|cares?)|at (?!most|least)|in the )"
    r"[^,;:]*?(?=[,;:]|$| in | with )",
)


def _slips(word: str) -> Iterator[str]:
    """The word with two neighbouring letters swapped or, if it is long, with one left out."""
    for at in range(1, len(word) - 1):
        yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]
        if len(word) > 5:
            yield word[:at] + word[at + 1 :]


_KEY_WORDS = (
    "figure figures number numbers percentage direction increased decreased words sentences"
)
_MEANT = {slip: word for word in _KEY_WORDS.split() for slip in _slips(word)}


def marked_sentences(prompt: str) -> Iterator[str]:
    """The prompt's sentences in lower case, without its examples, background or contractions."""
    text = "\n".join(prompt.splitlines()).translate(str.maketrans("’‘“”_", "''\"\" ", "`#"))
    text = re.sub(r"(?m)^ *(?:\*|\d+[.)]) ", "- ", text).replace("*", "")
    text = _NEW_ITEM.sub(". ", _EXAMPLE.sub(" ", text)).lower()
    text = re.sub("[a-z]+", lambda word: _MEANT.get(word[0], word[0]), text)
    for wording, plain in _PLAINER.items():
        text = re.sub(wording, plain, text)
    heading = topic = ""
    for piece in filter(str.strip, _SENTENCE_END.split(text)):
        sentence = " ".join(piece.split())
        if sentence.endswith(":"):  # "Do not include:" governs the list beneath it
            heading = sentence.removesuffix(":")
        elif sentence.startswith(("-", "•")):
            sentence = sentence.lstrip("-• ")
            if not re.match(COMMAND, sentence) or ABOUT_FAULTS.search(heading):
                sentence = f"{heading} {sentence}"
        sentence = _marked(sentence)
        topic = "".join(re.findall(f"{FIGURE}|{DIRECTION}", sentence)[:1]) or topic
        if topic:
            sentence = _PRONOUN.sub(rf"\1 {topic}", sentence)
        yield _LIST_COMMA.sub(" /", _BACKGROUND.sub("", sentence).strip())
        topic = topic if topic in sentence else ""


def _marked(sentence: str) -> str:
    sentence = _BOTH_WAYS.sub(_mark_both_ways, sentence)
    for name, mark in _NAMES.items():
        sentence = re.sub(name, mark, sentence)
    return sentence


def _mark_both_ways(found: re.Match[str]) -> str:
    """Two opposite words name the direction: "rose or fell"."""
    ends = found[0].replace(found["between"], " ", 1)
    if not (re.search(_UP, ends) and re.search(_DOWN, ends)) or ends in ("more less", "more fewer"):
        return found[0]
    if re.match(f" (?:{_CONFUSES}) ", found["between"]):
        return f"{DIRECTION} wrong"  # "say that it rose when it fell"
    return DIRECTION
