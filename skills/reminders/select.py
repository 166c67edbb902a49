"""Finds the reminders that a sentence means: by number, by words of their text, or by time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta

from skills.core import displays
from skills.core.call import Args, Call
from skills.core.scheduling import aside
from skills.core.skill import Ask, Result
from skills.core.values import Ids
from skills.language.numbers import read_position, read_selection
from skills.language.reply import Text
from skills.language.times.parse import read_time
from skills.language.times.result import AppliedRule, ParsedTime
from skills.language.vocabulary import alike, any_listed, is_content, stemming_language, word_list
from skills.language.words import Word, words_of
from skills.reminders import replies, store
from skills.reminders.arguments import Intent
from skills.reminders.replies import DUE
from skills.reminders.store import Reminder

ANSWERED_FOR = timedelta(hours=24)

_SHORTEST_INSIDE_A_WORD = 4
_MOST_TERMS = 12
_JUST_SET = timedelta(minutes=10)
_JUST_COME = timedelta(hours=2)
_OWN_WORDS = (
    "reminder_nouns",
    "reminder_words",
    "reminder_done",
    "reminder_once",
    "reminder_cancel_verbs",
    "number_words",
)


@dataclass(frozen=True, slots=True)
class ReminderSelection:
    """The reminders that a text means, or the candidates to choose from."""

    reminders: list[Reminder]
    certain: bool = True
    """False if these are only the ones to choose from."""


async def select(call: Call, text: str, *, several: bool) -> ReminderSelection | Result:
    """Return the reminders that the text means, or a `Result` that says why there are none."""
    pending = await store.pending(call.database, call.chat)
    reading = await aside(text, lambda: day_named(call, text))
    words = words_of(reading.rest)
    # The numbers of "2 bis 4 erledigt" could be hours too.
    if _is_only_numbers(text) or not (reading.spans or _terms(words)):
        if numbers := read_selection(text, skip_words=True):
            return await _by_number(call, numbers, pending, several=several)
        if pointed := await _pointed_at(call, words):
            return ReminderSelection(pointed)
    # What looks like a time may be part of a reminder's text.
    found = fitting(call, pending, reading) or matching(pending, text)
    found = found or matching(await come(call), text)
    if not found:
        return _none_fits(call, pending, text)
    lists = ("reminder_all", "reminder_plurals", "and")
    wants_all = several and any(word.folded in word_list(key) for word in words for key in lists)
    excepts = any(word.folded in word_list("except") for word in words)
    return (
        ReminderSelection(pending, False)
        if excepts
        else ReminderSelection(found, wants_all or len(found) == 1)
    )


async def come(call: Call) -> list[Reminder]:
    """Return the due reminder that the message replies to.

    Otherwise return the recently delivered reminders that have no answer yet, the latest first.
    """
    seen = await displays.seen(call, DUE)
    if seen is None or not (seen.replied_to or seen.age <= ANSWERED_FOR):
        return []
    last = await store.with_ids(call.database, call.chat, seen.display.items)
    if seen.replied_to:
        return last
    since = call.now.timestamp() - ANSWERED_FOR.total_seconds()
    earlier = await store.delivered_since(call.database, call.chat, since)
    waiting = [reminder for reminder in last if reminder.delivered or reminder.rule]
    return list({reminder.id: reminder for reminder in (*waiting, *earlier, *last)}.values())


async def just_come(call: Call) -> list[Reminder]:
    """Return the reminders that an answer in any words, which names none, can be meant for."""
    seen = await displays.seen(call, DUE)
    if seen is None:
        return []
    last = call.previous
    is_overtaken = last and last.skill in (Intent.ADD, Intent.MOVE) and last.age < seen.age
    is_meant = seen.replied_to or (seen.age <= _JUST_COME and not is_overtaken)
    return await come(call) if is_meant else []


async def just_set(call: Call) -> list[Reminder]:
    """Return the reminder that the sender has set or changed in the last minutes, if pending."""
    last = await store.last_changed(call.database, call.chat, call.sender)
    since = (call.now - _JUST_SET).timestamp()
    return [one for one in last if one.changed_at >= since and not one.delivered]


def has_terms(text: str) -> bool:
    """Whether the text has a word that could tell reminders apart, unlike "Termin"."""
    return bool(_terms(words_of(text)))


def names_one(call: Call, text: str) -> bool:
    """Whether the text says which reminder it means, or speaks of one of several."""
    words = words_of(text)
    said = any_listed(words, "reminder_nouns") or read_selection(text, skip_words=True)
    return bool(said or _terms(words) or day_named(call, text).spans)


def means_one_occurrence(call: Call, text: str, reminders: Sequence[Reminder]) -> bool | Result:
    """Whether the text means one occurrence of a series, as "morgen" or "nur diesmal" does.

    Returns a refusal as a `Result` if it names any occurrence but the next.
    """
    series, reading = [reminder for reminder in reminders if reminder.rule], day_named(call, text)
    named = reading.schedule.first if reading.schedule and not reading.schedule.rule else None
    if named and any(r.moment.astimezone(named.tzinfo).date() != named.date() for r in series):
        return Result(call.language.say("reminders.only_next"))
    once = any(word.folded in word_list("reminder_once") for word in words_of(text))
    return bool(series and (named or once))


def ask_which(call: Call, key: str, reminders: Sequence[Reminder], args: Args) -> Ask:
    listed, display = replies.numbered(call, reminders)
    return Ask(Text.join((call.language.say(key), listed)), "which", args, display)


def fitting(call: Call, reminders: Sequence[Reminder], reading: ParsedTime) -> list[Reminder]:
    """Return the reminders that match the reading's words and time, where it has them."""
    found = matching(reminders, reading.rest) if _terms(words_of(reading.rest)) else list(reminders)
    return [r for r in found if not reading.spans or _falls_on(call, r, reading)]


def matching(reminders: Sequence[Reminder], text: str, *, wholly: bool = True) -> list[Reminder]:
    """Return the reminders that match the text's words best.

    "Müll und Arzt" names two reminders, and with `wholly` both must exist.
    """
    groups: list[list[Word]] = [[]]
    for word in words_of(text):
        if word.folded in word_list("and"):
            groups.append([])
        else:
            groups[-1].append(word)
    own = [(reminder, [word.folded for word in words_of(reminder.text)]) for reminder in reminders]
    ids, language = set(), stemming_language(words_of(text))
    for terms in filter(None, map(_terms, groups[:_MOST_TERMS])):
        closeness = {
            r.id: [_closeness(term, words, language) for term in terms] for r, words in own
        }
        scores = {n: sum(c) for n, c in closeness.items() if (all if wholly else any)(c)}
        if wholly and not scores:
            return []
        best = max(scores.values(), default=0)
        ids |= {number for number, score in scores.items() if score == best}
    return [reminder for reminder in reminders if reminder.id in ids]


def about(reminders: Sequence[Reminder], subject: str) -> list[Reminder]:
    """Return the reminders that have all words of the subject, or whose words it has all."""
    # "Omas Geburtstag" is not "Opas Geburtstag", so half of the words are not enough.
    return matching(reminders, subject) or [
        r for r in reminders if matching([replace(r, text=subject)], r.text)
    ]


def ids_of(reminders: Sequence[Reminder]) -> Ids:
    return Ids(tuple(reminder.id or 0 for reminder in reminders), separator=" ")


def day_named(call: Call, text: str) -> ParsedTime:
    """Parse the text's time from midnight on, so that "heute" and "um 8" include this morning."""
    return read_time(text, start_of_day(call.now), time(23, 59))


def _none_fits(call: Call, pending: list[Reminder], text: str) -> ReminderSelection | Result:
    # "Papa anrufen" is not "Mama anrufen".
    if partly := matching(pending, text, wholly=False):
        return ReminderSelection(partly, False)
    if not pending:
        return Result(call.language.say("reminders.none"))
    listed, display = replies.numbered(call, pending)
    return Result(Text.join((call.language.say("reminders.no_match"), listed)), display=display)


async def _by_number(
    call: Call, numbers: list[int], pending: list[Reminder], *, several: bool
) -> ReminderSelection | Result:
    seen = await displays.seen(call, replies.LISTED)
    if seen is None or (len(numbers) > 1 and not several):
        return (
            ReminderSelection(pending, False)
            if pending
            else Result(call.language.say("reminders.none"))
        )
    items = seen.display.items
    if unknown := [number for number in numbers if not 1 <= number <= len(items)]:
        return Result(call.language.say("reminders.no_number", number=unknown[0]))
    wanted = {items[number - 1] for number in numbers}
    if replies.ELSEWHERE in wanted:
        return Result(call.language.say("reminders.elsewhere"))
    found = [reminder for reminder in pending if reminder.id in wanted]
    return ReminderSelection(found) if found else Result(call.language.say("reminders.gone"))


async def _pointed_at(call: Call, words: Sequence[Word]) -> list[Reminder]:
    """Return the reminder that the words refer to without naming it.

    "die Erinnerung" is the one replied to; "die letzte" or "das" is the one just set.
    """
    folded = {word.folded for word in words}
    if folded & (word_list("reminder_all") | word_list("reminder_plurals")):
        return []
    seen = await displays.seen(call, DUE)
    if seen and seen.replied_to:
        return await come(call)
    if not folded & word_list("reminder_last"):
        return []
    last = await store.last_changed(call.database, call.chat, call.sender)
    since_changed = timedelta(seconds=call.now.timestamp() - last[0].changed_at) if last else None
    came_later = seen and (since_changed is None or seen.age < since_changed)
    return (await come(call))[:1] if came_later else [r for r in last if not r.delivered]


def _is_only_numbers(text: str) -> bool:
    return bool(read_selection(" ".join(w.text for w in words_of(text) if not _is_own(w))))


def _is_own(word: Word) -> bool:
    return any(word.folded in word_list(key) for key in _OWN_WORDS)


def _terms(words: Sequence[Word]) -> list[str]:
    own = (word for word in words if is_content(word) and not word.is_number)
    terms = (word.folded for word in own if not _is_own(word))
    return [term for term in terms if read_position(term) is None][:_MOST_TERMS]


def _closeness(term: str, words: Sequence[str], language: str) -> int:
    if any(alike(term, word, language) for word in words):
        return 2
    pairs = (sorted((term, word), key=len) for word in words)
    return any(len(short) >= _SHORTEST_INSIDE_A_WORD and short in long for short, long in pairs)


def _falls_on(call: Call, reminder: Reminder, reading: ParsedTime) -> bool:
    if reading.schedule is None:
        return False
    named = reading.schedule.first
    own: datetime | None = reminder.moment
    if reminder.rule and reminder.moment < start_of_day(named):
        own = reminder.schedule.after(start_of_day(named))
    if own is None or own.astimezone(named.tzinfo).date() != named.date():
        return False
    return AppliedRule.DEFAULT_HOUR in reading.notes or own.timestamp() == named.timestamp()


def start_of_day(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0, microsecond=0)
