"""Reads and writes a reminder's time in a request's arguments.

Once it is understood, `when` is a `SettledTime`. While the sender is being asked, `said` holds the
time words so far, and their answer arrives as `when`.
"""

from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

from skills.core.call import Args, Call, Value
from skills.core.skill import Ask
from skills.core.values import SettledTime
from skills.language.reply import Text
from skills.language.times.format import explain
from skills.language.times.parse import complete
from skills.language.times.result import AppliedRule, ParsedTime, Problem
from skills.language.vocabulary import is_content, word_list
from skills.language.words import words_of

_KEYS = ("when", "repeats", "notes", "said", "problem", "_words")


def settled(call: Call) -> SettledTime | None:
    when = call.args.get("when")
    return when if isinstance(when, SettledTime) else _from_earlier_release(call)


def _from_earlier_release(call: Call) -> SettledTime | None:
    """Return the time that is stored as the strings `when` (ISO 8601), `repeats` and `notes`."""
    when, rule, notes = (str(call.args.get(key, "")) for key in ("when", "repeats", "notes"))
    # What a model copied from the message is read like any other words.
    if not when or "said" in call.args or when in call.text:
        return None
    return SettledTime(datetime.fromisoformat(when), rule, tuple(map(AppliedRule, notes.split())))


def with_reading(args: Args, reading: ParsedTime, text: str) -> dict[str, Value]:
    """Return the arguments with the time parsed from the text, or with the parsing problem."""
    kept = without_time(args)
    said = " ".join(text[start:end] for start, end in reading.spans)
    if reading.problem or reading.schedule is None:
        return kept | {"said": said, "problem": str(reading.problem or Problem.MISSING)}
    # A fraction of a second would only clutter what scripts see.
    first = reading.schedule.first.replace(microsecond=0)
    words = f"{args.get('said', '')} {said}".strip()
    when = SettledTime(first, reading.schedule.rule, reading.notes)
    return kept | {"when": when} | ({"_words": words} if words else {})


def without_time(args: Args) -> dict[str, Value]:
    return {key: value for key, value in args.items() if key not in _KEYS}


def answer_in(args: Args) -> str | None:
    return str(args["when"]) if "said" in args and "when" in args else None


def ask(call: Call, args: Args, question: Text, default_time: time) -> Ask:
    problem = Problem(str(args["problem"]))
    why = "" if problem is Problem.MISSING else explain(problem, call.language, default_time)
    return Ask(Text.join((why, question), " "), "when", args)


def is_only_time(reading: ParsedTime) -> bool:
    return bool(reading.spans) and all(
        not is_content(word) or word.folded in word_list("reminder_rather")
        for word in words_of(reading.rest)
    )


def could_be_time(text: str) -> bool:
    """Whether the text can answer a question for a time.

    "Wie wird morgen das Wetter?" cannot, because it only mentions one.
    """
    reading = complete("", text, datetime.now(UTC).astimezone(ZoneInfo("UTC")), time())
    rest = words_of(reading.rest)
    names_subject = bool(reading.spans and rest) and rest[0].folded in word_list("reminder_about")
    return is_only_time(reading) or names_subject
