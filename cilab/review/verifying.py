"""Checks each claim's quote against the diff, and gives it its true file and line."""

import re
from bisect import bisect_right
from itertools import accumulate

import msgspec

from cilab.escaping import plural
from cilab.review.answers import Answer, Claim
from cilab.review.diffs import ChangedFile, Diff, Line
from cilab.review.masking import mask

SHORTEST_FRAGMENT = 8  # a shorter quote proves nothing, unless it is a whole line
_NUMBER_AND_MARK = re.compile(r"(?m)^[ \t]*(?:\d+ )?[-+ ]")


class ReviewFinding(msgspec.Struct, frozen=True, order=True):
    file: str
    line: int
    quote: str
    problem: str
    verified: bool
    removed: bool = False


class Review(msgspec.Struct):
    findings: list[ReviewFinding]
    reviewed: list[str]
    skipped: list[tuple[str, str]]
    unread: list[str]
    remarks: list[str]
    gaps: list[str]  # why the review is incomplete, if it is


class _Side:
    """One side of a file's changes as a single string, so that a quote can span lines."""

    def __init__(self, file: ChangedFile, without: str) -> None:
        self.path = file.path
        self._lines = [
            line
            for hunk in file.hunks
            for line in hunk
            if line.mark != without and line.text.strip()
        ]
        texts = [_squeezed(line.text) for line in self._lines]
        self._text = " ".join(texts)
        self._starts = [0, *accumulate(len(text) + 1 for text in texts)]

    def lines_with(self, quote: str) -> list[Line]:
        found = []
        at = self._text.find(quote)
        while at >= 0:
            index = bisect_right(self._starts, at) - 1
            if len(quote) >= SHORTEST_FRAGMENT or quote == _squeezed(self._lines[index].text):
                found.append(self._lines[index])
            at = self._text.find(quote, self._starts[index + 1])
        return found


def verify(answer: Answer, diff: Diff) -> Review:
    """Put the review together, with each claim looked up in the diff."""
    quoted_files = diff.files if answer.claims else []
    sides = [_Side(file, without) for file in quoted_files for without in "-+"]
    gaps = []
    if diff.unread:
        gaps.append(
            f"{plural(len(diff.unread), 'file')} could not be read from this diff. Make it with "
            "git diff --text (or diff -ruNa); if that does not help, a person must look."
        )
    if answer.unclear:
        gaps.append("The model gave no clear verdict: read its remarks.")
    return Review(
        findings=sorted({_locate(claim, sides) for claim in answer.claims}),
        reviewed=list(dict.fromkeys(file.path for file in diff.files)),
        skipped=diff.skipped,
        unread=diff.unread,
        remarks=[mask(remark) for remark in dict.fromkeys(answer.remarks)],
        gaps=gaps,
    )


def _locate(claim: Claim, sides: list[_Side]) -> ReviewFinding:
    problem = mask(claim.problem)
    cited = [side for side in sides if side.path in (claim.file, claim.file.partition("/")[2])]
    spellings = (claim.quote, _NUMBER_AND_MARK.sub("", claim.quote), claim.quote.strip("` \n"))
    for candidates in (cited, sides):
        for quote in dict.fromkeys(filter(None, map(_squeezed, spellings))):
            hits = [(side.path, line) for side in candidates for line in side.lines_with(quote)]
            if len({path for path, _ in hits}) == 1:
                path, line = min(
                    hits, key=lambda hit: (abs(hit[1].number - claim.line), hit[1].mark == "-")
                )
                return ReviewFinding(
                    path, line.number, line.text.strip(), problem, True, line.mark == "-"
                )
    return ReviewFinding(mask(claim.file), claim.line, mask(claim.quote), problem, False)


def _squeezed(text: str) -> str:
    return " ".join(text.split())
