"""Reading the time in a sentence, in a correction, or in the answer to "Wann?".

`now` is aware, in the sender's zone. Nothing here raises, whatever the text.
"""

from collections.abc import Callable, Iterable
from datetime import datetime, time

from skills.language.times.parts import Parts
from skills.language.times.resolve import Resolved, TimeContext, hour_of, resolve, since_midnight
from skills.language.times.result import AppliedRule, ParsedTime, Problem, UnclearError
from skills.language.times.revise import completed, revised
from skills.language.times.schedule import Schedule
from skills.language.times.select import TimeSelection, choose, sound_parts

CharRange = tuple[int, int]
_SEPARATORS = ",;:–—- \t"
_CLOSING = tuple(",;:.!?)")


def read_time(text: str, now: datetime, default_time: time) -> ParsedTime:
    """The time that stands anywhere in a sentence."""
    setting = TimeContext(now, default_time, now.date())
    choice = choose(text, setting.today)
    return _reading(text, choice, lambda said: _in_time(resolve(said, setting), choice, setting))


def revise(
    schedule: Schedule,
    text: str,
    now: datetime,
    default_time: time,
    *,
    said_at: datetime | None = None,
) -> ParsedTime:
    """A correction or a move of a schedule. What the text does not name stays.

    Words such as "morgen" count from `said_at`, if it is given, and "in 2 Stunden" from now.
    """
    setting = TimeContext(now, default_time, (said_at or now).astimezone(now.tzinfo).date())
    if not schedule.rule:
        schedule = Schedule(schedule.first.astimezone(now.tzinfo))
    choice = choose(text, setting.today, brief=True)
    return _reading(text, choice, lambda said: revised(schedule, said, setting))


def complete(earlier: str, answer: str, now: datetime, default_time: time) -> ParsedTime:
    """The answer to "Wann?", with what was sound in the time words that led to the question."""
    setting = TimeContext(now, default_time, now.date())
    sound = sound_parts(earlier, setting.today)
    choice = choose(answer, setting.today, brief=True)
    return _reading(answer, choice, lambda said: completed(sound, said, setting))


def _in_time(resolved: Resolved, choice: TimeSelection, setting: TimeContext) -> Resolved:
    """The default hour comes too late for "morgen daran, dass ich um 8 zum Arzt muss"."""
    hours = (hour_of(one.only("clock")) for one in choice.mentioned if not one.has_day)
    default = since_midnight(setting.default_time)
    if AppliedRule.DEFAULT_HOUR in resolved[1] and any(hour and hour <= default for hour in hours):
        raise UnclearError(Problem.MISSING)
    return resolved


def _reading(text: str, choice: TimeSelection, settle: Callable[[Parts], Resolved]) -> ParsedTime:
    spans = tidied(text, choice.spans)
    rest = without(text, spans)
    try:
        schedule, notes = settle(choice.parts)
    except UnclearError as error:
        return ParsedTime(None, error.problem, spans, rest)
    return ParsedTime(schedule, None, spans, rest, notes)


def tidied(text: str, spans: Iterable[CharRange]) -> tuple[CharRange, ...]:
    """Without overlaps, and with the brackets and dots that are their own."""
    result: list[CharRange] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            start, earlier_end = result.pop()
            end = max(end, earlier_end)
        result.append((start, end))
    return tuple(_widened(text, *span) for span in result)


def without(text: str, spans: Iterable[CharRange]) -> str:
    kept, position = [], 0
    for start, end in (*spans, (len(text), len(text))):
        kept.append(text[position:start])
        position = end
    first, *others = kept
    parts = [first.strip()]
    for part in filter(None, map(str.strip, others)):
        if not parts[-1] or parts[-1][-1] in _SEPARATORS:
            part = part.lstrip(_SEPARATORS + ".")
        if part:
            parts.append(part if part.startswith(_CLOSING) else f" {part}")
    rest = "".join(parts).strip()
    return rest.rstrip(_SEPARATORS) if others and not others[-1].strip() else rest


def _widened(text: str, start: int, end: int) -> CharRange:
    # The dot of "p.m." or "Okt.", unless it ends the text.
    if text.startswith((". ", ".,"), end):
        end += 1
    if text.startswith(")", end):
        if "(" in text[start:end]:
            return start, end + 1
        if text.endswith("(", 0, start):
            return start - 1, end + 1
    return start, end
