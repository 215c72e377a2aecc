"""Seeded property tests, with scipy as the oracle for the arithmetic."""

import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats as oracle

from cilab.checks import movement, units
from cilab.checks.direction import direction_of
from cilab.checks.figures import read
from cilab.checks.rules import Answer, built_in_failures, span_of
from cilab.experiments import stats, verdicts
from cilab.review.diffs import ChangedFile, Diff, Line
from cilab.review.parts import split_into_parts

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)
samples = st.integers(1, 200).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))
pairs = st.lists(st.tuples(samples, samples), min_size=1, max_size=8)


@seeded
@given(samples)
def test_wilson_agrees_with_scipy(sample):
    expected = oracle.binomtest(*sample).proportion_ci(method="wilson")
    assert stats.wilson(*sample) == pytest.approx(tuple(expected), abs=1e-9)


@seeded
@given(samples, samples)
def test_fisher_agrees_with_scipy(before, after):
    table = [[passed, total - passed] for passed, total in (after, before)]
    assert stats.fisher_rise(before, after) == pytest.approx(
        oracle.fisher_exact(table, alternative="greater").pvalue
    )


@seeded
@given(pairs)
def test_the_stratified_z_agrees_with_scipys_hypergeometric(cases):
    mixed = [
        (y, oracle.hypergeom(m + n, x + y, n)) for (x, m), (y, n) in cases if 0 < x + y < m + n
    ]
    variance = sum(null.var() for _, null in mixed)
    expected = sum(y - null.mean() for y, null in mixed) / math.sqrt(variance) if variance else 0
    assert stats.difference(cases).z == pytest.approx(expected, abs=1e-9)


@seeded
@given(pairs)
def test_swapping_the_sides_mirrors_the_verdict(cases):
    forward, backward = verdicts.decide(cases), verdicts.decide([pair[::-1] for pair in cases])
    assert backward.name == {"better": "worse", "worse": "better"}.get(forward.name, forward.name)
    assert (backward.rose, backward.fell) == (forward.fell, forward.rose)


VERBS = {
    "rose": "up",
    "climbed by": "up",
    "was up": "up",
    "fell": "down",
    "shrank to": "down",
    "was flat at": "flat",
}
SPELLINGS = [("{}%", "{} per cent"), ("${}m", "{} million dollars"), ("€{}", "EUR {}")]


@seeded
@given(
    st.integers(1, 10**6),
    st.sampled_from(SPELLINGS),
    st.permutations(list(VERBS)),
    st.sampled_from([", while", " but", ";", " and"]),
)
def test_each_figure_keeps_its_own_direction(tenths, spelling, verbs, link):
    first, second = f"{tenths / 10:,}", f"{(tenths + 7) / 10:,}"
    text = f"Sales {verbs[0]} {spelling[1].format(first)}{link} costs {verbs[1]} **{spelling[1].format(second)}**."
    for number, verb in ((first, verbs[0]), (second, verbs[1])):
        for way in ("up", "down", "flat"):
            failures = built_in_failures(
                Answer(text, "", {"figure": spelling[0].format(number), "direction": way}), ""
            )
            assert list(failures) == ([] if way == VERBS[verb] else ["direction"])


PIECES = sorted(
    {*movement.MOVES, *movement.HEDGES, *units.NUMBER_WORDS, *units.SCALES, *units.CURRENCIES}
)
GLUE = "to from by at and not 12 1,5 .5 % - + ( . , ; \n İ ½".split(" ")


@seeded
@given(
    st.lists(st.sampled_from(GLUE) | st.sampled_from(PIECES) | st.text(max_size=3)),
    st.sampled_from([" ", ""]),
)
def test_any_text_can_be_read(words, gap):
    text = gap.join(words)
    reading, previous_end = read(text), 0
    for figure in reading.figures:
        start, end = span_of(text, figure)
        assert previous_end <= start < end <= len(text)
        assert direction_of(reading, figure) in ("up", "down", "flat", None)
        previous_end = end


@seeded
@given(
    st.lists(
        st.lists(st.lists(st.integers(0, 300), min_size=1, max_size=9), min_size=1, max_size=4),
        max_size=5,
    ),
    st.integers(60, 900),
)
def test_every_line_lands_in_exactly_one_part_under_its_own_file(shape, size):
    numbers = iter(range(1000))
    files = [
        ChangedFile(
            f"f{index}",
            [[Line("+", next(numbers), "x" * length) for length in hunk] for hunk in hunks],
        )
        for index, hunks in enumerate(shape)
    ]
    landed = []
    for part in split_into_parts(Diff(files, []), size):
        assert part.startswith("File: ") and (len(part) <= size or part.count("+") == 1)
        for path, body in re.findall(r"File: (\w+)\n([^F]*)", part):
            landed += [(path, int(number)) for number in re.findall(r"(\d+) \+", body)]
    assert landed == [
        (file.path, line.number) for file in files for hunk in file.hunks for line in hunk
    ]
