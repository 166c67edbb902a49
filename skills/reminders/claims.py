"""The reminder skills' sentence rules: full sentences, and answers to what was just shown."""

from datetime import time, timedelta

from skills.core import displays
from skills.core.call import Call
from skills.core.skill import Claim, Fit
from skills.core.text import is_question, phrase_of, words_of
from skills.core.vocabulary import heard, is_content, leading_phrase, phrases, without_fillers
from skills.reminders import store
from skills.reminders.due import DUE
from skills.reminders.selection import matching, numbers_in
from skills.reminders.sentences import Sentence, Wish, sentence_of
from skills.reminders.timing import could_be_time, is_only_time
from skills.reminders.wording import LISTED
from skills.times.reading import complete, read_time

_LONGEST_FRAGMENT = 120
_DUE_ANSWERED_FOR = timedelta(hours=24)
# A time alone could mean anything, unless the reminder has only just come.
_BARE_TIME_FOR = timedelta(minutes=10)


async def claim(wish: Wish, call: Call) -> Claim | None:
    if sentence := sentence_of(call.text):
        return _of_sentence(wish, sentence, call)
    if len(call.text) > _LONGEST_FRAGMENT or is_question(call.text):
        return None
    if wish is Wish.ADD:
        return _continued(call)
    if wish is Wish.MOVE:
        return await _put_off(call) or await _moved(call)
    return await _ticked(call) if wish is Wish.CANCEL else None


def _of_sentence(wish: Wish, sentence: Sentence, call: Call) -> Claim | None:
    if wish not in sentence.wishes:
        return None
    fit = sentence.fit
    if fit is Fit.HINT and sentence.wishes[0] is wish is Wish.ADD and not is_question(call.text):
        # "Erinnerung morgen um 8 Müll" needs no verb.
        timed = read_time(call.text, call.now, time()).schedule is not None
        fit = Fit.FRAGMENT if timed else fit
    if fit is Fit.SENTENCE and any(map(is_content, words_of(sentence.ahead))):
        fit = fit if could_be_time(sentence.ahead) else Fit.FRAGMENT
    return Claim(fit, sentence.form)


def _continued(call: Call) -> Claim | None:
    """ "und Freitag um 9 an den Arzt", right after another reminder."""
    if call.previous is None or call.previous.skill != Wish.ADD:
        return None
    reading = read_time(call.text, call.now, time())
    rest = [word for word in words_of(reading.rest) if word.folded not in heard("joining")]
    if reading.schedule and rest[1:] and rest[0].folded in heard("reminder_of"):
        return Claim(Fit.SENTENCE, args={"text": reading.rest[rest[0].start :]})
    return None


async def _put_off(call: Call) -> Claim | None:
    """ "später", "später um 5" or "in 10 Minuten", to a reminder that has come."""
    words = without_fillers(words_of(call.text))
    length = leading_phrase(words, "reminder_later")
    rest = call.text[words[length - 1].end :] if length else call.text
    timed = bool(words[length:])
    if not words or (timed and not is_only_time(complete("", rest, call.now, time()))):
        return None
    seen = await displays.seen(call, *([DUE] if length else []))
    limit = _DUE_ANSWERED_FOR if length else _BARE_TIME_FOR
    if seen is None or seen.display.kind != DUE or not (seen.replied_to or seen.age <= limit):
        return None
    answer = {"said": "", "when": rest} if timed else {}
    return Claim(Fit.FRAGMENT, call.text, {"ids": str(seen.display.items[0]), "later": 1, **answer})


async def _moved(call: Call) -> Claim | None:
    """ "Verschieb Müll auf Freitag", or "lieber Freitag" right after a reminder was set."""
    words = without_fillers(words_of(call.text))
    if words and words[0].folded in heard("reminder_shift_verbs"):
        named = matching(await store.pending(call.database, call.chat), call.text)
        about_one = named or (call.previous and call.previous.skill in tuple(Wish))
        return Claim(Fit.SENTENCE if about_one else Fit.HINT, words[0].text)
    just_set = call.previous and call.previous.skill in (Wish.ADD, Wish.MOVE)
    if not (just_set and words and words[0].folded in heard("reminder_rather")):
        return None
    last = await store.last_changed(call.database, call.chat, call.sender)
    if not (last and could_be_time(call.text)):
        return None
    return Claim(
        Fit.FRAGMENT, words[0].text, {"ids": str(last[0].id), "said": "", "when": call.text}
    )


async def _ticked(call: Call) -> Claim | None:
    """ "erledigt" to a reminder that has come; "2 erledigt" or "lösch 2" to the list of them."""
    words = without_fillers(words_of(call.text))
    if phrase_of(words) in phrases("reminder_done"):
        seen = await displays.seen(call, DUE)
        if seen is None or not (seen.replied_to or seen.age <= _DUE_ANSWERED_FOR):
            return None
        return Claim(Fit.FRAGMENT, call.text, {"ids": str(seen.display.items[0]), "done": DUE})
    others = [word.folded for word in words if is_content(word) and not word.is_number]
    verbs = [word for word in others if word not in heard("number_words")]
    if len(verbs) != 1 or not numbers_in(call.text):
        return None
    done = verbs[0] in heard("reminder_done")
    seen = await displays.seen(call) if done or verbs[0] in heard("reminder_cancel_verbs") else None
    if seen is None or seen.display.kind != LISTED:
        return None
    return Claim(Fit.FRAGMENT, call.text, {"done": LISTED} if done else {})
