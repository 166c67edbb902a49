"""Reading the time in a sentence, in a correction, or in the answer to "Wann?"."""

import re
from datetime import datetime, time, timedelta

from skills.times.outcome import Note, Problem, Reading
from skills.times.schedule import Schedule

__all__ = ["Note", "Problem", "Reading", "complete", "read_time", "revise"]


def read_time(text: str, now: datetime, default_time: time) -> Reading:
    if not (match := re.search(r"morgen(?: (?:um )?(1?\d)(?: Uhr)?)?", text)):
        return Reading(None, Problem.MISSING, (), text)
    clock = time(int(match[1])) if match[1] else default_time
    first = datetime.combine(now.date() + timedelta(days=1), clock, now.tzinfo)
    rest = " ".join((text[: match.start()] + text[match.end() :]).split())
    notes = () if match[1] else (Note.DEFAULT_HOUR,)
    return Reading(Schedule(first), None, (match.span(),), rest, notes)


def revise(
    schedule: Schedule,
    text: str,
    now: datetime,
    default_time: time,
    *,
    said_at: datetime | None = None,
) -> Reading:
    return read_time(text, now, default_time)


def complete(earlier: str, answer: str, now: datetime, default_time: time) -> Reading:
    return read_time(answer, now, default_time)
