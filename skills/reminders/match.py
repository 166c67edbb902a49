"""The reminder skills' sentence rules: full sentences, and answers to what was just shown."""

from dataclasses import replace
from datetime import time, timedelta

from skills.core import displays
from skills.core.call import Call
from skills.core.skill import Fit, RuleMatch
from skills.language.numbers import read_selection
from skills.language.times.parse import complete, read_time, revise
from skills.language.vocabulary import (
    is_content,
    is_negated,
    leading_phrase,
    phrases,
    without_fillers,
    word_list,
)
from skills.language.words import is_question, phrase_of, words_of
from skills.reminders import store
from skills.reminders.parser import Intent, Sentence, sentence_of, subject_in_answer, subject_of
from skills.reminders.replies import DUE, LISTED
from skills.reminders.select import ANSWERED_FOR, as_ids, come, matching
from skills.reminders.time_argument import could_be_time, is_only_time, settled, with_reading

_LONGEST_FRAGMENT = 120
_MOST_WORDS_OF_A_TIME = 7
_BARE_TIME_FOR = timedelta(minutes=10)


async def claim(wish: Intent, call: Call) -> RuleMatch | None:
    if sentence := sentence_of(call.text):
        return _of_sentence(wish, sentence, call)
    if len(call.text) > _LONGEST_FRAGMENT or is_question(call.text):
        return None
    if wish is Intent.ADD:
        return _continued(call)
    if wish is Intent.MOVE:
        return await _put_off(call) or await _moved(call)
    return (await _done(call) or await _ticked(call)) if wish is Intent.CANCEL else None


def _of_sentence(wish: Intent, sentence: Sentence, call: Call) -> RuleMatch | None:
    if wish not in sentence.wishes:
        return None
    fit, has_all = sentence.fit, True
    if sentence.wishes[0] is wish is Intent.ADD:
        reading = read_time(call.text, call.now, time())
        has_all = bool(reading.schedule and subject_of(reading.rest))
        # "Erinnerung morgen um 8 Müll" needs no verb.
        if fit is Fit.HINT and sentence.by_noun and reading.schedule and not is_question(call.text):
            fit = Fit.FRAGMENT
    if fit is Fit.SENTENCE and any(map(is_content, words_of(sentence.ahead))):
        fit = fit if could_be_time(sentence.ahead) else Fit.FRAGMENT
    return RuleMatch(fit, sentence.form, complete=has_all)


def _continued(call: Call) -> RuleMatch | None:
    """ "und um 18 Uhr an den Arzt", right after another reminder, whose day it keeps."""
    if call.previous is None or call.previous.skill != Intent.ADD:
        return None
    reading = read_time(call.text, call.now, time())
    rest = [word for word in words_of(reading.rest) if word.folded not in word_list("joining")]
    if not (reading.spans and rest[1:] and rest[0].folded in word_list("reminder_of")):
        return None
    args = {"text": subject_in_answer(reading.rest[rest[0].start :])}
    if earlier := settled(replace(call, args=call.previous.args)):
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
    return RuleMatch(Fit.FRAGMENT, call.text, {"ids": as_ids(reminders[:1]), "later": 1, **answer})


async def _has_just_come(call: Call) -> bool:
    """A time alone could mean anything, and in a group it may answer somebody else."""
    seen = await displays.seen(call)
    if seen is None or seen.display.kind != DUE:
        return False
    return seen.replied_to or (seen.age <= _BARE_TIME_FOR and not call.group)


async def _moved(call: Call) -> RuleMatch | None:
    """ "Verschieb Müll auf Freitag", or "lieber Freitag" right after a reminder was set."""
    words = without_fillers(words_of(call.text))
    if words and words[0].folded in word_list("reminder_shift_verbs"):
        lately = await come(call)
        known = [*await store.pending(call.database, call.chat), *lately]
        points = any(word.folded in word_list("reminder_last") for word in words[1:2])
        about_one = matching(known, call.text, wholly=False) or (lately and points)
        return RuleMatch(Fit.SENTENCE if about_one or _follows(call) else Fit.HINT, words[0].text)
    just_set = call.previous and call.previous.skill in (Intent.ADD, Intent.MOVE)
    if not (just_set and words and words[0].folded in word_list("reminder_rather")):
        return None
    last = await store.last_changed(call.database, call.chat, call.sender)
    if not (last and could_be_time(call.text)):
        return None
    return RuleMatch(
        Fit.FRAGMENT, words[0].text, {"ids": as_ids(last), "said": "", "when": call.text}
    )


async def _done(call: Call) -> RuleMatch | None:
    """ "erledigt" or "Tee erledigt", to a reminder that has come."""
    words = without_fillers(words_of(call.text))
    if phrase_of(words) in phrases("reminder_done"):
        reminders = await come(call)
        if not reminders and (seen := await displays.seen(call, DUE)) and seen.age <= ANSWERED_FOR:
            return RuleMatch(Fit.FRAGMENT, call.text, {"ids": "", "done": DUE})
    elif words and words[-1].folded in word_list("reminder_done") and not is_negated(words):
        reminders = matching(await come(call), call.text)
    else:
        return None
    args = {"ids": as_ids(reminders[:1]), "done": DUE}
    return RuleMatch(Fit.FRAGMENT, call.text, args) if reminders else None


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
        Fit.FRAGMENT if sure else Fit.HINT, call.text, {"done": LISTED} if done else {}
    )


def _follows(call: Call) -> bool:
    return call.previous is not None and call.previous.skill in tuple(Intent)
