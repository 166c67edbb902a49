"""The date arguments of an operator's skill. The skill gets a date as `2026-07-03`.

Of two date arguments, the first is the start of a period and the second its last day.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from skills.core.call import Args
from skills.language.locale import Locale
from skills.language.times.periods import day_spans, read_period


def dates_in(text: str, names: Sequence[str], slots: Args, now: datetime) -> dict[str, str]:
    """Return the dates that a request gives. `slots` holds the words in each argument's slot."""
    days = _days(text, now)
    if len(names) == 2 and len(days) == 2:
        return {name: day.isoformat() for name, day in zip(names, days, strict=True)}
    slotted = {name: day for name in names if (day := read_date(str(slots.get(name, "")), now))}
    return slotted or ({names[0]: days[0].isoformat()} if len(days) == 1 else {})


def resolved(args: Args, names: Sequence[str], now: datetime) -> dict[str, str]:
    """Return the dates among the arguments, which may still be in the sender's words.

    One that names no single day, and an end before its start, is left out.
    """
    typed = {name: str(args[name]) for name in names if name in args}
    dates = {
        name: day
        for name, text in typed.items()
        if (day := read_date(text, now, is_end=name != names[0]))
    }
    if len(names) == 2:
        start, end = names
        if start in typed and start not in dates:
            # The question for the start was answered with the whole period.
            dates |= dates_in(typed[start], names, {}, now)
        if end in dates and dates[end] < dates.get(start, ""):
            del dates[end]
    return dates


def read_date(text: str, now: datetime, *, is_end: bool = False) -> str | None:
    """Return the one day that the text names. An end may be written as "bis Freitag"."""
    with suppress(ValueError):
        return date.fromisoformat(text).isoformat()
    days = _days(text, now)
    is_clear = len(days) == 1 or (is_end and days[:1] == [now.date()])
    return days[-1].isoformat() if is_clear else None


def mentions_days(text: str) -> bool:
    return bool(day_spans(text)) or names_a_day(text)


def names_a_day(text: str) -> bool:
    return read_date(text, datetime.now(UTC)) is not None


def spell_date(value: object, language: Locale) -> str:
    return date.fromisoformat(str(value)).strftime(language.data["date_format"])


def _days(text: str, now: datetime) -> list[date]:
    """Return the first and the last day of the text's period, or its only day."""
    period = read_period(text, now)
    return sorted({period[0].date(), (period[1] - timedelta(seconds=1)).date()}) if period else []
