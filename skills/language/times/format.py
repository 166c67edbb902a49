"""Times, rules, notes and problems in words."""

from datetime import datetime, time

from skills.language.locale import Locale
from skills.language.reply import Text
from skills.language.times.result import AppliedRule, Problem
from skills.language.times.schedule import LAST, WEEKEND, WORKDAYS, Recurrence, Schedule, Unit


def spell(moment: datetime, language: Locale) -> str:
    """Weekday, date and time, in the moment's own zone."""
    # strftime's own names follow the machine's locale.
    form = language.data["times"]["moment"]
    form = form.replace("%A", _name("weekdays", moment.weekday(), language))
    form = form.replace("%B", _name("months", moment.month - 1, language))
    return moment.strftime(form.replace("%-d", str(moment.day)))


def spell_rule(schedule: Schedule, language: Locale) -> str:
    """How it repeats, without the hour. Empty for a one-off."""
    if not (recurrence := schedule.recurrence):
        return ""
    unit, count = recurrence.unit.name.lower(), recurrence.interval
    if recurrence.unit is Unit.WEEK and count == 1:
        if recurrence.weekdays == WORKDAYS:
            return language.say("times.workdays").plain
        if recurrence.weekdays == WEEKEND:
            return language.say("times.weekends").plain
    days = _days(recurrence, language)
    return language.say(f"times.every_{unit}", count=count, days=days).plain


def explain(note_or_problem: AppliedRule | Problem, language: Locale, default_time: time) -> Text:
    return language.say(f"times.{note_or_problem}", time=f"{default_time:%H:%M}")


def _days(recurrence: Recurrence, language: Locale) -> str:
    """The days within a week, a month or a year."""
    if recurrence.weekdays == WORKDAYS and recurrence.nth:
        days = language.say("times.workday").plain
    elif recurrence.weekdays:
        *others, last = (_name("weekdays", day, language) for day in recurrence.weekdays)
        both = language.say("times.and", others=", ".join(others), last=last)
        days = both.plain if others else last
    elif recurrence.day == LAST:
        days = language.say("times.last_day").plain
    elif recurrence.day:
        days = _ordinal(recurrence.day, language)
    else:
        return ""
    if recurrence.nth == LAST:
        days = language.say("times.last", days=days).plain
    elif recurrence.nth:
        days = f"{_ordinal(recurrence.nth, language)} {days}"
    if recurrence.month:
        month = _name("months", recurrence.month - 1, language)
        key = "times.in_month" if recurrence.nth or recurrence.day == LAST else "times.of_month"
        days = language.say(key, days=days, month=month).plain
    return days


def _name(kind: str, index: int, language: Locale) -> str:
    """The first of the spellings that are heard."""
    spellings: str = language.data["times"][kind][index]
    return spellings.partition(",")[0]


def _ordinal(number: int, language: Locale) -> str:
    endings = language.data["times"]["written_ordinals"]
    return f"{number}{endings[0 if 10 < number < 20 else min(number % 10, len(endings) - 1)]}"
