"""The reminder skills' exact forms: "erledigt", "später", "lösch 2", "und um 18 Uhr an Sport"."""

from dataclasses import replace
from datetime import time, timedelta

from skills.core import displays
from skills.core.call import Args, Call
from skills.core.skill import Fit, RuleMatch
from skills.language.numbers import read_selection
from skills.language.times.parse import complete, read_time, revise
from skills.language.vocabulary import (
    any_listed,
    is_content,
    is_negated,
    leading_phrase,
    phrases,
    without_fillers,
    word_list,
)
from skills.language.words import is_question, phrase_of, words_of
from skills.reminders import store
from skills.reminders.arguments import Intent, subject_in_answer
from skills.reminders.replies import DUE, LISTED
from skills.reminders.select import ANSWERED_FOR, come, ids_of, matching
from skills.reminders.time_argument import could_be_time, is_only_time, settled, with_reading

_LONGEST_FRAGMENT = 120
_MOST_WORDS_OF_A_TIME = 7
_BARE_TIME_FOR = timedelta(minutes=10)


async def claim_add(call: Call) -> RuleMatch | None:
    return _continued(call) if _is_fragment(call) else None


async def claim_move(call: Call) -> RuleMatch | None:
    return (await _put_off(call) or await _rather(call)) if _is_fragment(call) else None


async def claim_cancel(call: Call) -> RuleMatch | None:
    return (await _done(call) or await _ticked(call)) if _is_fragment(call) else None


def _is_fragment(call: Call) -> bool:
    return len(call.text) <= _LONGEST_FRAGMENT and not is_question(call.text)


def _continued(call: Call) -> RuleMatch | None:
    """ "und um 18 Uhr an den Arzt", right after another reminder, whose day it keeps."""
    if call.previous is None or call.previous.skill != Intent.ADD:
        return None
    reading = read_time(call.text, call.now, time())
    rest = [word for word in words_of(reading.rest) if word.folded not in word_list("joining")]
    if not (reading.spans and rest[1:] and rest[0].folded in word_list("reminder_of")):
        return None
    args = {"text": subject_in_answer(reading.rest[rest[0].start :])}
    if when := settled(replace(call, args=call.previous.args)):
        earlier = when.schedule(call.now.tzinfo)
        words = " ".join(call.text[start:end] for start, end in reading.spans)
        revised = revise(earlier, words, call.now, time())
        if revised.schedule and revised.schedule.first.date() == earlier.first.date():
            return RuleMatch(Fit.SENTENCE, args=with_reading(args, revised, words))
    return RuleMatch(Fit.SENTENCE, args=args)


async def _put_off(call: Call) -> RuleMatch | None:
    """ "später", "später um 5" or "in 10 Minuten", to a reminder that has come."""
    words = without_fillers(words_of(call.text))
    length = leading_phrase(words, "reminder_later")
    if not 0 < len(words) <= _MOST_WORDS_OF_A_TIME or words[0].folded in word_list(
        "reminder_farewell"
    ):
        return None
    # Reading a time is slow, and most messages get here.
    if not (length or await _has_just_come(call)):
        return None
    rest = call.text[words[length - 1].end :] if length else call.text
    timed = bool(words[length:])
    if timed and not is_only_time(complete("", rest, call.now, time())):
        return None
    if not (reminders := await come(call)):
        return None
    answer = {"said": "", "when": rest} if timed else {}
    return RuleMatch(Fit.FRAGMENT, call.text, {"ids": ids_of(reminders[:1]), "later": 1, **answer})


async def _has_just_come(call: Call) -> bool:
    """A time alone may also be about a newer request, or answer somebody else in a group."""
    seen = await displays.seen(call)
    if seen is None or seen.display.kind != DUE:
        return False
    is_newest = call.previous is None or seen.age < call.previous.age
    return seen.replied_to or (seen.age <= _BARE_TIME_FOR and is_newest and not call.group)


async def _rather(call: Call) -> RuleMatch | None:
    """ "lieber Freitag", right after a reminder was set."""
    words = without_fillers(words_of(call.text))
    just_set = call.previous and call.previous.skill in (Intent.ADD, Intent.MOVE)
    if not (just_set and any_listed(words[:1], "reminder_rather") and could_be_time(call.text)):
        return None
    last = await store.last_changed(call.database, call.chat, call.sender)
    args: Args = {"ids": ids_of(last), "said": "", "when": call.text}
    return RuleMatch(Fit.FRAGMENT, words[0].text, args) if last else None


async def _done(call: Call) -> RuleMatch | None:
    """ "erledigt" or "Tee erledigt", to a reminder that has come."""
    words = without_fillers(words_of(call.text))
    if phrase_of(words) in phrases("reminder_done"):
        reminders, seen = await come(call), await displays.seen(call, DUE)
        is_answer = bool(reminders or (seen and seen.age <= ANSWERED_FOR))
    elif any_listed(words[-1:], "reminder_done") and not is_negated(words):
        is_answer = bool(reminders := matching(await come(call), call.text))
    else:
        return None
    args: Args = {"ids": ids_of(reminders[:1]), "done": DUE}
    return RuleMatch(Fit.FRAGMENT, call.text, args) if is_answer else None


async def _ticked(call: Call) -> RuleMatch | None:
    """ "2 erledigt" or "lösch 2", to the list of reminders."""
    words = without_fillers(words_of(call.text))
    others = [word.folded for word in words if is_content(word) and not word.is_number]
    verbs = [word for word in others if word not in word_list("number_words")]
    if len(verbs) != 1 or not read_selection(call.text, skip_words=True) or is_negated(words):
        return None
    done = verbs[0] in word_list("reminder_done")
    seen = (
        await displays.seen(call)
        if done or verbs[0] in word_list("reminder_cancel_verbs")
        else None
    )
    if seen is None or seen.display.kind != LISTED:
        return None
    # The sender may have turned to something else with numbers since.
    sure = seen.replied_to or call.previous is None or _follows(call)
    return RuleMatch(
        Fit.FRAGMENT if sure else Fit.HINT,
        call.text,
        {"done": LISTED} if done else {"which": call.text},
    )


def _follows(call: Call) -> bool:
    return call.previous is not None and call.previous.skill in tuple(Intent)
