"""Works out a direction from two figures that are told apart by when they were true."""

from cilab.checks.clauses import REACH, sentence_at
from cilab.checks.direction import compare, neighbours
from cilab.checks.figures import Figure, Reading
from cilab.checks.movement import word_set
from cilab.checks.units import MONTHS, NUMBER_WORDS

THEN = word_set(
    "previously earlier ago last before prior previous prev formerly instead originally"
)
NOW = word_set("now today currently")

# The words of a label, such as "Last season:" or a column's heading.
_PAST = THEN | word_set("was old then")
_TO_COME = word_set("new next from after proposed starting")
_OF_TIME = word_set("this current latest a the s year years month months week weeks quarter").union(
    _PAST, NOW, _TO_COME, MONTHS, NUMBER_WORDS
)


def then_and_now(reading: Reading, figure: Figure) -> str | None:
    """As in "5.2% (previously 5%)" and "it was 5% in May, and is now 5.2%"."""
    tokens, sentence = reading.tokens, sentence_at(reading.tokens, figure.start)
    for first, second in neighbours(reading, figure):
        if first.start not in sentence or second.start not in sentence:
            continue
        between = tokens[first.end : second.start]
        if not NOW.isdisjoint(between[-4:]):
            return compare(old=first, new=second)
        is_dated = not THEN.isdisjoint(between[-4:] + tokens[second.end : second.end + 3])
        if is_dated or between[-2:] == ["(", "was"]:
            return compare(old=second, new=first)
        other = second if figure is first else first
        years = [_year_in(tokens[one.end : one.end + 3]) for one in (other, figure)]
        if 0 < years[0] < years[1]:
            return compare(old=other, new=figure)
    return None


def by_their_labels(reading: Reading, figure: Figure) -> str | None:
    """As in "Now: 73" above "Last year: 58", or a table with such words over its columns."""
    for pair in neighbours(reading, figure):
        first, second = (_label_of(reading.tokens, one) for one in pair)
        if first and second and _name_one_thing(first, second):
            if bool(_year_in(first)) == bool(_year_in(second)) and _when(first) != _when(second):
                old, new = pair if _when(first) < _when(second) else pair[::-1]
                return compare(old, new)
    return None


def _label_of(tokens: list[str], figure: Figure) -> list[str]:
    """The words before the colon on the figure's line, or else the heading of its column."""
    *above, own = _split(tokens[max(figure.start - 2 * REACH, 0) : figure.start], "\n")
    if ":" in own:
        return own[: own.index(":")]
    if len(own) > 1 and own[1] == "," and _year_in(own[:1]):  # a row for each year
        return own[:1]
    heading = next((line for line in reversed(above) if line[-1:] == [":"]), None)
    if not heading or own[-1:] != [","]:
        return []
    # Columns are counted from the right, since the first one may have no heading.
    rest_of_row = _split(tokens[figure.end : figure.end + REACH], "\n")[0]
    columns = _split(heading[:-1], ",")[::-1]
    position = rest_of_row.count(",")
    return columns[position] if position < len(columns) else []


def _split(tokens: list[str], mark: str) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for token in tokens:
        if token == mark:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _name_one_thing(*labels: list[str]) -> bool:
    """Whether they differ only in time, unlike "Last year's profit" and "Revenue"."""
    first, second = ({word for word in label if word.isalpha()} - _OF_TIME for label in labels)
    return first <= second or second <= first


def _when(label: list[str]) -> int:
    """A number that is larger for a later label."""
    if year := _year_in(label):
        return year
    if not _PAST.isdisjoint(label):
        return -1
    return 0 if _TO_COME.isdisjoint(label) else 1


def _year_in(words: list[str]) -> int:
    return next((int(word) for word in words if len(word) == 4 and word.isdecimal()), 0)
