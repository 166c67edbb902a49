"""Reading the time in a sentence, in a correction, or in the answer to "Wann?".

`now` is aware, in the sender's zone. Nothing here raises, whatever the text.
"""

from collections.abc import Callable
from datetime import datetime, time

from skills.times.choosing import Choice, choose, sound_parts
from skills.times.cutting import tidied, without
from skills.times.hours import hour_of, since_midnight
from skills.times.outcome import Note, Problem, Reading, UnclearError
from skills.times.parts import Parts
from skills.times.resolving import Resolved, Setting, resolve
from skills.times.revising import completed, revised
from skills.times.schedule import Schedule

__all__ = ["Note", "Problem", "Reading", "complete", "read_time", "revise"]


def read_time(text: str, now: datetime, default_time: time) -> Reading:
    """The time that stands anywhere in a sentence."""
    setting = Setting(now, default_time, now.date())
    choice = choose(text, setting.today)
    return _reading(text, choice, lambda said: _in_time(resolve(said, setting), choice, setting))


def revise(
    schedule: Schedule,
    text: str,
    now: datetime,
    default_time: time,
    *,
    said_at: datetime | None = None,
) -> Reading:
    """A correction or a move of a schedule. What the text does not name stays.

    Words such as "morgen" count from `said_at`, if it is given, and "in 2 Stunden" from now.
    """
    setting = Setting(now, default_time, (said_at or now).astimezone(now.tzinfo).date())
    if not schedule.rule:
        schedule = Schedule(schedule.first.astimezone(now.tzinfo))
    choice = choose(text, setting.today, brief=True)
    return _reading(text, choice, lambda said: revised(schedule, said, setting))


def complete(earlier: str, answer: str, now: datetime, default_time: time) -> Reading:
    """The answer to "Wann?", with what was sound in the time words that led to the question."""
    setting = Setting(now, default_time, now.date())
    sound = sound_parts(earlier, setting.today)
    choice = choose(answer, setting.today, brief=True)
    return _reading(answer, choice, lambda said: completed(sound, said, setting))


def _in_time(resolved: Resolved, choice: Choice, setting: Setting) -> Resolved:
    """The default hour comes too late for "morgen daran, dass ich um 8 zum Arzt muss"."""
    hours = (hour_of(one.only("clock")) for one in choice.mentioned if not one.has_day)
    default = since_midnight(setting.default_time)
    if Note.DEFAULT_HOUR in resolved[1] and any(hour and hour <= default for hour in hours):
        raise UnclearError(Problem.MISSING)
    return resolved


def _reading(text: str, choice: Choice, settle: Callable[[Parts], Resolved]) -> Reading:
    spans = tidied(text, choice.spans)
    rest = without(text, spans)
    try:
        schedule, notes = settle(choice.parts)
    except UnclearError as error:
        return Reading(None, error.problem, spans, rest)
    return Reading(schedule, None, spans, rest, notes)
