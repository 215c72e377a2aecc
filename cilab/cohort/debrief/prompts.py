"""Sets the class's prompts beside the starter's, on the common set."""

import math
import statistics
from collections import defaultdict
from pathlib import Path

import msgspec

from cilab import lab
from cilab.cohort.debrief.measuring import Measured, measure
from cilab.cohort.rows import Row
from cilab.course.starter import starter_files
from cilab.errors import LabError
from cilab.exercises.diy6_prompt import EXERCISE, pairs_of, unseen_cases
from cilab.experiments import verdicts
from cilab.experiments.cases import Case
from cilab.experiments.results import Counts, add_up
from cilab.models.stand_in import Instructions
from cilab.models.stand_in.summariser import LOOSE_LIMIT, TIGHT_LIMIT
from cilab.prompts import prompt_in

PROMPT_EXERCISE = EXERCISE.number


class Prompt(msgspec.Struct, kw_only=True):
    """One piece of work's prompt, and how it did."""

    text: str
    asked: Instructions  # as the stand-in read it
    cases: list[Counts]
    counts: Counts
    verdict: str
    gain: float
    gain_interval: tuple[float, float]
    better_cases: list[str]
    worse_cases: list[str]
    own_gain: float | None  # on the student's own cases, if the grader measured that


class CaseSummary(msgspec.Struct, kw_only=True):
    case: Case
    starter: Counts
    median: float
    lowest: float
    better: int  # prompts
    worse: int


class Approach(msgspec.Struct, kw_only=True):
    """The prompts in which the stand-in found the same kinds of instruction."""

    name: str
    prompts: int
    middle: Counts  # of the middle prompt


class Prompts(msgspec.Struct, kw_only=True):
    starter_text: str
    starter: Counts
    changed: dict[str, Prompt]  # by the archive of the work
    unchanged: int
    unreadable: int
    cases: list[CaseSummary]
    approaches: list[Approach]

    @property
    def best_first(self) -> list[Prompt]:
        """In an order that owes nothing to the roster's."""
        return sorted(
            self.changed.values(), key=lambda one: (-one.gain, one.text, one.own_gain or 0)
        )

    @property
    def mean_gains(self) -> tuple[float, float] | None:
        """On their own cases, and on the common set, over the prompts that have both."""
        both = [(p.own_gain, p.gain) for p in self.changed.values() if p.own_gain is not None]
        if not both:
            return None
        own, unseen = zip(*both, strict=True)
        return statistics.fmean(own), statistics.fmean(unseen)

    @property
    def gain_ticks(self) -> list[float]:
        """An axis, in round steps, that holds zero and every gain."""
        gains = [gain or 0 for one in self.changed.values() for gain in (one.gain, one.own_gain)]
        low, high = min(0, *gains), max(0.1, *gains)
        step = 0.1 if high - low <= 0.6 else 0.25
        return [step * n for n in range(math.floor(low / step), math.ceil(high / step) + 1)]


def prompt_of(row: Row) -> str:
    """The PROMPT of the work that was marked. Empty if there is none that can be read."""
    try:
        return prompt_in(row.work.text(lab.SUMMARISER)) if row.work else ""
    except LabError:
        return ""


def compare_prompts(rows: list[Row], folder: Path) -> Prompts | None:
    """None if nobody was set the exercise. A team's prompt counts once."""
    who = {row.student.archive: row for row in rows if row.items(PROMPT_EXERCISE)}
    if not who:
        return None
    starter_text = prompt_in(starter_files()[lab.SUMMARISER])
    written = {archive: prompt_of(row) for archive, row in who.items()}
    readable = {archive: text for archive, text in written.items() if text}
    new = {key: text for key, text in readable.items() if text.split() != starter_text.split()}
    measured = measure([starter_text, *new.values()], folder)
    starter = measured[starter_text].cases
    changed = {key: _prompt(text, who[key], measured[text], starter) for key, text in new.items()}
    prompts = list(changed.values())
    return Prompts(
        starter_text=starter_text,
        starter=add_up(starter),
        changed=changed,
        unchanged=len(readable) - len(new),
        unreadable=len(written) - len(readable),
        cases=_case_summaries(prompts, starter) if prompts else [],
        approaches=_approaches(prompts),
    )


def _prompt(text: str, row: Row, measured: Measured, starter: list[Counts]) -> Prompt:
    own = row.mark.rates.measured if row.mark and row.mark.rates else None
    verdict = verdicts.decide(pairs_of(starter, measured.cases))
    return Prompt(
        text=text,
        asked=measured.asked,
        cases=measured.cases,
        counts=add_up(measured.cases),
        verdict=verdict.name,
        gain=verdict.change.size,
        gain_interval=verdicts.interval(verdict.change),
        better_cases=[unseen_cases()[index].id for index in verdict.rose],
        worse_cases=[unseen_cases()[index].id for index in verdict.fell],
        own_gain=own.after - own.before if own else None,
    )


def _case_summaries(prompts: list[Prompt], starter: list[Counts]) -> list[CaseSummary]:
    """Those that most prompts made worse come first."""
    summaries = []
    for index, case in enumerate(unseen_cases()):
        rates = [prompt.cases[index].rate for prompt in prompts]
        summaries.append(
            CaseSummary(
                case=case,
                starter=starter[index],
                median=statistics.median(rates),
                lowest=min(rates),
                better=sum(case.id in prompt.better_cases for prompt in prompts),
                worse=sum(case.id in prompt.worse_cases for prompt in prompts),
            )
        )
    return sorted(summaries, key=lambda one: (-one.worse, one.median - one.starter.rate))


def _approaches(prompts: list[Prompt]) -> list[Approach]:
    alike: dict[str, list[Counts]] = defaultdict(list)
    for prompt in prompts:
        alike[_approach_of(prompt.asked)].append(prompt.counts)
    approaches = []
    for name, counts in sorted(alike.items()):
        middle = sorted(counts, key=lambda one: one.rate)[(len(counts) - 1) // 2]
        approaches.append(Approach(name=name, prompts=len(counts), middle=middle))
    return sorted(approaches, key=lambda one: -one.middle.rate)


def _approach_of(asked: Instructions) -> str:
    """The instructions in words, with word limits in the bands that the stand-in treats alike."""
    said = msgspec.structs.replace(asked, word_limit=None).in_words()
    if asked.word_limit is not None:
        if asked.word_limit < TIGHT_LIMIT:
            said.append(f"a limit under {TIGHT_LIMIT} words")
        elif asked.word_limit > LOOSE_LIMIT:
            said.append(f"a limit over {LOOSE_LIMIT} words")
        else:
            said.append(f"a limit of {TIGHT_LIMIT} to {LOOSE_LIMIT} words")
    return ", ".join(said) or "none of the four instructions"
