"""Deadlines as people write them, and times as they read them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from cilab.course.settings import ClassSettings
from cilab.errors import LabError
from cilab.escaping import plural


def parse_deadline(text: str, zone: tzinfo | None = None) -> datetime:
    """A date alone means the end of that day. With no offset, `zone` applies, or this machine's."""
    moment = _as_written(text)
    if moment.tzinfo:
        return moment
    if zone:
        moment = moment.replace(tzinfo=zone)
    # Python subtracts two times in one named zone as if the clocks never changed.
    return moment.astimezone(UTC)


def _as_written(text: str) -> datetime:
    tidy = re.sub(r"^(\d{4})[/.](\d\d)[/.]", r"\1-\2-", text.strip().upper()).replace(" UTC", "Z")
    with suppress(ValueError):  # a month's name leaves no doubt about the order
        day, month, year, *clock = re.sub(r"^(\d+)-(\w+)-(\d{4})", r"\1 \2 \3", tidy).split()
        date = datetime.strptime(f"{day} {month[:3]} {year}", "%d %b %Y")
        tidy = " ".join([f"{date:%Y-%m-%d}", *clock])
    if len(tidy) == len("2027-03-01"):
        tidy += "T23:59:59"
    with suppress(ValueError):
        moment = datetime.fromisoformat(re.sub(r" (\d):", r" 0\1:", tidy))
        if 2000 <= moment.year < 3000:
            return moment
    raise LabError(
        f'"{text[:40]}" is not a clear deadline. Put the year first, as in 2027-03-01 17:00.'
    )


def zone_of(settings: ClassSettings) -> tzinfo | None:
    """The course's time zone, or else the offset in its deadline. None means this machine's zone."""
    if not settings.timezone:
        return _as_written(settings.deadline).tzinfo if settings.deadline else None
    try:
        return ZoneInfo(settings.timezone)
    except (KeyError, ValueError, OSError):
        city = settings.timezone.rpartition("/")[2].lower().replace(" ", "_")
        near = (name for name in available_timezones() if name.lower().endswith(f"/{city}"))
        example = min(near, default="Europe/Dublin")
        raise LabError(
            f'"{settings.timezone[:40]}" is not a time zone. Use a name such as {example}.'
        ) from None


def in_utc(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def in_words(span: timedelta) -> str:
    """Its two largest units, such as "1 day 3 hours"."""
    hours, seconds = divmod(span.seconds, 3600)
    parts = {"day": span.days, "hour": hours, "minute": seconds // 60}
    words = [plural(count, unit) for unit, count in parts.items() if count]
    return " ".join(words[:2]) or plural(seconds, "second")
