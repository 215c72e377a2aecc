"""Reads findings.md as people really write it."""

import re

import msgspec

MAX_LINE, MAX_ANSWER = 2000, 10_000

_HEADING = re.compile(r"(?i)[#*_\s]*(?:diy|exercise)[\s#_-]*(\d)\b(.*)")
_RATE = (
    r"(?:(?P<passed>\d{1,7}) ?(?:/|out of|of) ?(?P<total>\d{1,7})"
    r"|(?P<number>\d{0,3}[.,]?\d{1,6}) ?(?P<percent>%|per ?cent)?)"
)
_REPLAY = re.compile(r"\[ ?seed (\d{1,19}), repeats (\d{1,6}), cases ([0-9a-f]{8}) ?\]")
_VERDICTS = r"(better|worse|moved|same|can ?(?:not|.t).tell)"
_VERDICT = re.compile(rf"verdict\W{{0,9}}(?:(?:is|was)\W{{1,9}})?{_VERDICTS}")
_RECORD_LINE = re.compile(
    r"\W*(?:(?:before|after|(?:pass )?rate)\W+[\d.]|verdict\W+[\w-]+\W*$|for findings\.md)"
)


class Rate(msgspec.Struct):
    value: float
    precision: float  # half of the last digit that was written
    trials: int | None = None


class Replay(msgspec.Struct):
    seed: int
    repeats: int
    cases_digest: str


class RateRecord(msgspec.Struct):
    rate: Rate
    replay: Replay | None


class ComparisonRecord(msgspec.Struct):
    before: Rate
    after: Rate
    verdict: str
    replay: Replay | None


class Findings:
    def __init__(self, text: str, template: str) -> None:
        given = {_plain(line) for line in template.split("\n")}
        self._sections: dict[int, list[str]] = {}
        section = 0
        for line in text.split("\n"):
            heading = _HEADING.fullmatch(line[:200])
            if heading and (line.lstrip().startswith(("#", "**")) or len(heading[2]) < 30):
                section = int(heading[1])
                line = (
                    ""
                    if line.lstrip().startswith("#") or not re.search(r"\d", heading[2])
                    else heading[2]
                )
            if _plain(line) not in given:
                self._sections.setdefault(section, []).append(
                    line.replace("(Your answer.)", "").strip()
                )

    def answer(self, number: int) -> str:
        """The student's own words, without the template's or a pasted result."""
        lines = self._sections.get(number, [])
        own = [
            line
            for line in lines
            if not (
                _REPLAY.search(_plain(line))
                or (_RECORD_LINE.match(_plain(line)) and len(line) < 70)
            )
        ]
        return "\n".join(own).strip()[:MAX_ANSWER]

    def rate_records(self) -> list[RateRecord]:
        """Oldest first. A pasted line counts wherever it stands."""
        pasted = [
            RateRecord(rate, replay)
            for line, replay in self._pasted()
            if "verdict" not in line and (rate := _rate_after("rate", line))
        ]
        lines = [line for line in self._lines(5) if "interval" not in line]
        typed = [rate for line in lines if (rate := _rate_after("rate", line))]
        typed = typed or [rate for line in lines if (rate := _rate_after("^", line))]
        return pasted or [RateRecord(rate, None) for rate in typed[-1:]]

    def comparison_records(self) -> list[ComparisonRecord]:
        pasted = [
            record for line, replay in self._pasted() if (record := _comparison(line, replay))
        ]
        typed = _comparison("\n".join(self._lines(6)), None)
        return pasted or ([typed] if typed else [])

    def _lines(self, number: int) -> list[str]:
        return [_plain(line) for line in self._sections.get(number, [])]

    def _pasted(self) -> list[tuple[str, Replay]]:
        lines = [line for number in self._sections for line in self._lines(number)]
        return [
            (line[: found.start()], Replay(int(found[1]), int(found[2]), found[3]))
            for line in lines
            if (found := _REPLAY.search(line))
        ]


def _plain(line: str) -> str:
    return " ".join(re.sub(r"[*_`\\]", "", line[:MAX_LINE]).lower().split())


def _comparison(text: str, replay: Replay | None) -> ComparisonRecord | None:
    before, after = _rate_after("before", text), _rate_after("after", text)
    if not (before and after) and (
        moves := re.findall(r"([\d.,/]{1,15} ?%?) ?(?:to|->|→) ?([\d.,/]{1,15} ?%?)", text)
    ):
        before, after = (_rate_after("^", rate) for rate in moves[-1])
    verdicts = _VERDICT.findall(text) or re.findall(rf"\b{_VERDICTS}\b", text)[:1]
    if not (before and after and verdicts):
        return None
    return ComparisonRecord(
        before, after, "cannot-tell" if verdicts[-1].startswith("can") else verdicts[-1], replay
    )


def _rate_after(label: str, text: str) -> Rate | None:
    """The last rate that follows the label. A bare count, as in "12 cases", is not one."""
    found = None
    for labelled in re.finditer(label, text):
        rest = text[labelled.end() : labelled.end() + 120].partition("\n")[0]
        for match in re.finditer(rf"(?<![\d.,-]){_RATE}(?!\d)", rest):
            if rate := _rate_of(
                match, is_alone=not re.search(r"[a-z\d]", rest.replace(match[0], ""))
            ):
                found = rate
                break
    return found


def _rate_of(match: re.Match[str], is_alone: bool) -> Rate | None:
    if match["total"]:
        passed, total = int(match["passed"]), int(match["total"])
        return Rate(passed / total, 0, total) if 0 < total >= passed else None
    number = match["number"].replace(",", ".")
    value, decimals = float(number), len(number.partition(".")[2])
    if not (match["percent"] or decimals or is_alone) or value > 100:
        return None
    scale = 100 if match["percent"] or value > 1 else 1
    return Rate(value / scale, 0.5 * 10**-decimals / scale)
