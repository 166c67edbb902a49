"""Formats times, recurrences, notes and problems as text in the sender's language."""

from datetime import datetime, time, timedelta

from skills.language.locale import Locale
from skills.language.reply import Text
from skills.language.times.leads import Lead
from skills.language.times.result import AppliedRule, Problem
from skills.language.times.schedule import (
    END_OF_DAY,
    EVERY_DAY,
    LAST,
    WEEKEND,
    WORKDAYS,
    Recurrence,
    Schedule,
    Unit,
)

_EVENING = time(17)
_NAMED_DAYS: dict[tuple[int, ...], str] = {
    WORKDAYS: "times.workdays",
    WEEKEND: "times.weekends",
    EVERY_DAY: "times.every_day",
}


def spell(moment: datetime, locale: Locale) -> str:
    """Return the weekday, date and time as text, in the moment's own zone."""
    return _formatted(moment, "moment", locale)


def spell_day(moment: datetime, locale: Locale) -> str:
    return _formatted(moment, "day", locale)


def spell_span(start: datetime, end: datetime, locale: Locale) -> str:
    """Return a start and its end as text. An end on the same day is only its hour."""
    last = _formatted(end, "hour" if end.date() == start.date() else "moment", locale)
    return locale.say("times.span", start=spell(start, locale), end=last).plain


def spell_rule(schedule: Schedule, locale: Locale) -> str:
    """Return the recurrence as text, with its end and pauses. Empty for a one-off.

    Hours are named only if a day has several.
    """
    if not (recurrence := schedule.recurrence):
        return ""
    text = _repeats(recurrence, locale)
    if recurrence.parity is not None:
        text = locale.say(f"times.{'odd' if recurrence.parity else 'even'}_weeks", rule=text).plain
    if schedule.times:
        times = _listed([f"{one:%H:%M}" for one in schedule.times], locale)
        text = locale.say("times.at", days=text, time=times).plain
    if until := schedule.until:
        last = schedule.last_by(until) if until.time() != END_OF_DAY else None
        end = _formatted(last or until, "date_and_time" if last else "date", locale)
        text = locale.say("times.until", rule=text, end=end).plain
    for pause in schedule.pauses:
        start = _formatted(pause[0], "date", locale)
        end = _formatted(pause[1] - timedelta(seconds=1), "date", locale)
        if pause[1].time() != time():
            start, end = (_formatted(moment, "date_and_time", locale) for moment in pause)
        key = "times.paused_on" if start == end else "times.paused"
        text = locale.say(key, rule=text, start=start, end=end).plain
    return text


def spell_lead(lead: Lead, locale: Locale) -> str:
    """Return a lead time as text, such as "1 Stunde vorher"."""
    hours, minutes = divmod(lead.minutes, 60)
    weeks, days = (0, lead.days) if lead.days % 7 else (lead.days // 7, 0)
    counts = {
        "months": lead.months,
        "weeks": weeks,
        "days": days,
        "hours": hours,
        "minutes": minutes,
    }
    lengths = [locale.say(f"times.{unit}", count=n).plain for unit, n in counts.items() if n]
    if not lengths:
        text = locale.say("times.same_day").plain
    elif lead.at and (lead.months, lead.days) == (0, 1):
        text = locale.say("times.eve" if lead.at >= _EVENING else "times.day_before").plain
    else:
        text = locale.say("times.before", length=" ".join(lengths)).plain
    return locale.say("times.at", days=text, time=f"{lead.at:%H:%M}").plain if lead.at else text


def explain(note_or_problem: AppliedRule | Problem, locale: Locale, default_time: time) -> Text:
    return locale.say(f"times.{note_or_problem}", time=f"{default_time:%H:%M}")


def _formatted(moment: datetime, kind: str, locale: Locale) -> str:
    # strftime's own names follow the machine's locale.
    form = locale.data["times"][kind]
    form = form.replace("%A", _name("weekdays", moment.weekday(), locale))
    form = form.replace("%B", _name("months", moment.month - 1, locale))
    return moment.strftime(form.replace("%-d", str(moment.day)))


def _repeats(recurrence: Recurrence, locale: Locale) -> str:
    unit, count = recurrence.unit.name.lower(), recurrence.interval
    if recurrence.unit is Unit.WEEK and count == 1 and recurrence.weekdays in _NAMED_DAYS:
        return locale.say(_NAMED_DAYS[recurrence.weekdays], count=1).plain
    return locale.say(f"times.every_{unit}", count=count, days=_days(recurrence, locale)).plain


def _days(recurrence: Recurrence, locale: Locale) -> str:
    """Return as text the days of the week, month or year on which a recurrence falls."""
    if recurrence.weekdays == WORKDAYS and recurrence.nth:
        days = locale.say("times.workday").plain
    elif recurrence.weekdays:
        days = _listed([_name("weekdays", day, locale) for day in recurrence.weekdays], locale)
    elif recurrence.day == LAST:
        days = locale.say("times.last_day").plain
    elif recurrence.day:
        numbers = (*recurrence.earlier_days, recurrence.day)
        days = _listed([_ordinal(number, locale) for number in numbers], locale)
    else:
        return ""
    if recurrence.nth == LAST:
        days = locale.say("times.last", days=days).plain
    elif recurrence.nth:
        days = f"{_ordinal(recurrence.nth, locale)} {days}"
    if recurrence.month:
        month = _name("months", recurrence.month - 1, locale)
        key = "times.in_month" if recurrence.nth or recurrence.day == LAST else "times.of_month"
        days = locale.say(key, days=days, month=month).plain
    return days


def _listed(names: list[str], locale: Locale) -> str:
    *others, last = names
    return locale.say("times.and", others=", ".join(others), last=last).plain if others else last


def _name(kind: str, index: int, locale: Locale) -> str:
    """Return a weekday's or month's name: the first of its spellings in the locale file."""
    spellings: str = locale.data["times"][kind][index]
    return spellings.partition(",")[0]


def _ordinal(number: int, locale: Locale) -> str:
    endings = locale.data["times"]["written_ordinals"]
    return f"{number}{endings[0 if 10 < number < 20 else min(number % 10, len(endings) - 1)]}"
