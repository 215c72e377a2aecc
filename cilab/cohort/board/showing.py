"""The board as a page, and as lines for a terminal."""

from collections import Counter
from datetime import datetime

from cilab.cohort.board import standings as states
from cilab.cohort.board.standings import Standing
from cilab.escaping import one_line, plural
from cilab.pages import render_with_script

_COLOURS = {
    states.STUCK: "bad",
    states.RED: "bad",
    states.UNREAD: "warn",
    states.NO_PUSH: "warn",
    states.NO_RUN: "warn",
    states.GREEN: "good",
}


def ago(moment: datetime | None, now: datetime) -> str:
    if moment is None:
        return "never"
    minutes = int((now - moment).total_seconds() // 60)
    if minutes < 1:
        return "just now"
    if minutes < 120:
        return f"{minutes} min ago"
    if minutes < 48 * 60:
        return f"{minutes // 60} hours ago"
    return f"{minutes // (24 * 60)} days ago"


def page(standings: list[Standing], now: datetime, next_look: datetime | None, warning: str) -> str:
    """With a `next_look`, the page keeps loading itself again, and says so if none comes."""
    return render_with_script(
        "board.html",
        "board.js",
        standings=standings,
        counts=Counter(one.state for one in standings),
        now=now,
        next_look=next_look,
        warning=warning,
        states=states,
        colours=_COLOURS,
        ago=ago,
    )


def tally(standings: list[Standing]) -> str:
    counts = Counter(one.state for one in standings)
    return "; ".join(f"{state}: {count}" for state, count in counts.items())


def line(one: Standing, now: datetime) -> str:
    facts = []
    if one.pushed_at:
        facts.append(f"pushed {ago(one.pushed_at, now)}")
    if one.run:
        facts.append(f"{one.run.workflow}: {one.run.conclusion}")
    if one.reds_in_a_row:
        facts.append(f'{plural(one.reds_in_a_row, "red")} in a row, at "{one.step}"')
    if one.note:
        facts.append(one.note)
    return f"{one.state:<15} {one_line(one.student, 40):<24} {one_line('; '.join(facts), 400)}".rstrip()
