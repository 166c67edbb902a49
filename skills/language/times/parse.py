"""Parses the time in a sentence, a correction or the answer to "Wann?", and cuts it from the text.

`now` is an aware datetime in the sender's zone. No text makes these functions raise.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime, time

from skills.language.times.hours import hour_of, since_midnight
from skills.language.times.parts import HOUR_FIELDS, Parts
from skills.language.times.periods import read_period
from skills.language.times.resolve import Resolved, TimeContext, resolve, span_end
from skills.language.times.result import AppliedRule, ParsedTime, Problem, UnclearError
from skills.language.times.revise import completed, revised
from skills.language.times.schedule import Schedule
from skills.language.times.select import TimeSelection, choose, unambiguous_parts

__all__ = ["CharRange", "complete", "read_period", "read_time", "revise", "without"]

CharRange = tuple[int, int]
_SEPARATORS = ",;:–—- \t"
_CLOSING = tuple(",;:.!?)")


def read_time(text: str, now: datetime, default_time: time, *, waking: bool = False) -> ParsedTime:
    """Parse the time expression anywhere in a sentence. `waking` is for a wake-up call."""
    context = TimeContext(now, default_time, now.date(), waking)
    selection = choose(text, context.today)
    return _parsed_time(
        text,
        selection,
        context,
        lambda said: _checked(resolve(said, context), selection, context),
    )


def revise(
    schedule: Schedule,
    text: str,
    now: datetime,
    default_time: time,
    *,
    said_at: datetime | None = None,
) -> ParsedTime:
    """Apply a correction or a move to a schedule, keeping whatever the text does not mention.

    Words such as "morgen" count from `said_at`, if it is given, and "in 2 Stunden" from now.
    """
    context = TimeContext(now, default_time, (said_at or now).astimezone(now.tzinfo).date())
    if not schedule.rule:
        schedule = Schedule(schedule.first.astimezone(now.tzinfo))
    selection = choose(text, context.today, brief=True, series=bool(schedule.rule))
    return _parsed_time(text, selection, context, lambda said: revised(schedule, said, context))


def complete(
    earlier: str, answer: str, now: datetime, default_time: time, *, waking: bool = False
) -> ParsedTime:
    """Parse the answer to "Wann?", adding the unambiguous parts of the earlier time words."""
    context = TimeContext(now, default_time, now.date(), waking)
    unambiguous = unambiguous_parts(earlier, context.today)
    selection = choose(answer, context.today, brief=True, series=bool(unambiguous.repeats))
    if not selection.parts.says(*HOUR_FIELDS, "end") and selection.parts.has_day:
        selection = replace(selection, parts=selection.parts | unambiguous.only("end"))
    return _parsed_time(
        answer, selection, context, lambda said: completed(unambiguous, said, context)
    )


def _checked(resolved: Resolved, selection: TimeSelection, context: TimeContext) -> Resolved:
    """Return `resolved`, or raise if the text suggests that it is a misreading."""
    schedule = resolved[0]
    if schedule.until and not schedule.after(schedule.first):
        # "jede Woche bis Freitag" is a deadline, not an end.
        raise UnclearError(Problem.PARTIAL)
    # The default hour is too late for "morgen daran, dass ich um 8 zum Arzt muss".
    hours = (hour_of(one.only("clock")) for one in selection.mentioned if not one.has_day)
    default = since_midnight(context.default_time)
    if AppliedRule.DEFAULT_HOUR in resolved[1] and any(hour and hour <= default for hour in hours):
        raise UnclearError(Problem.MISSING)
    return resolved


def _parsed_time(
    text: str,
    selection: TimeSelection,
    context: TimeContext,
    to_schedule: Callable[[Parts], Resolved],
) -> ParsedTime:
    spans = _merged_spans(text, selection.spans)
    rest = without(text, spans)
    try:
        schedule, notes = to_schedule(selection.parts)
    except UnclearError as error:
        return ParsedTime(None, error.problem, spans, rest)
    end = span_end(selection.parts, schedule.first, context.today)
    return ParsedTime(schedule, None, spans, rest, notes, end)


def _merged_spans(text: str, spans: Iterable[CharRange]) -> tuple[CharRange, ...]:
    """Return the spans with overlaps merged, widened to include their own brackets and dots."""
    result: list[CharRange] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            start, earlier_end = result.pop()
            end = max(end, earlier_end)
        result.append((start, end))
    return tuple(_widened(text, *span) for span in result)


def without(text: str, spans: Iterable[CharRange]) -> str:
    """Return the text without the spans and without the separators that they leave behind."""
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
    # Include the dot of "p.m." or "Okt.", unless it ends the text.
    if text.startswith((". ", ".,"), end):
        end += 1
    if text.startswith(")", end):
        if "(" in text[start:end]:
            return start, end + 1
        if text.endswith("(", 0, start):
            return start - 1, end + 1
    return start, end
