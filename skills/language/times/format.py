"""Formats times, recurrences, notes and problems as text in the sender's language."""

from datetime import datetime, time

from skills.language.locale import Locale
from skills.language.reply import Text
from skills.language.times.result import AppliedRule, Problem
from skills.language.times.schedule import LAST, WEEKEND, WORKDAYS, Recurrence, Schedule, Unit


def spell(moment: datetime, locale: Locale) -> str:
    """Return the weekday, date and time as text, in the moment's own zone."""
    # strftime's own names follow the machine's locale.
    form = locale.data["times"]["moment"]
    form = form.replace("%A", _name("weekdays", moment.weekday(), locale))
    form = form.replace("%B", _name("months", moment.month - 1, locale))
    return moment.strftime(form.replace("%-d", str(moment.day)))


def spell_rule(schedule: Schedule, locale: Locale) -> str:
    """Return the recurrence as text, without the hour. Empty for a one-off."""
    if not (recurrence := schedule.recurrence):
        return ""
    unit, count = recurrence.unit.name.lower(), recurrence.interval
    if recurrence.unit is Unit.WEEK and count == 1:
        if recurrence.weekdays == WORKDAYS:
            return locale.say("times.workdays").plain
        if recurrence.weekdays == WEEKEND:
            return locale.say("times.weekends").plain
    days = _days(recurrence, locale)
    return locale.say(f"times.every_{unit}", count=count, days=days).plain


def explain(note_or_problem: AppliedRule | Problem, locale: Locale, default_time: time) -> Text:
    return locale.say(f"times.{note_or_problem}", time=f"{default_time:%H:%M}")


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
