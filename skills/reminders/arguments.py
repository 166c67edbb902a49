"""A reminder skill's arguments: the time from the time grammar, the rest from the slot tagger."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import time
from enum import StrEnum

from skills.core.call import Call
from skills.core.slots import Tagged
from skills.language.times.leads import Lead, read_leads
from skills.language.times.parse import CharRange, complete, read_time, without
from skills.language.times.result import AppliedRule, ParsedTime, Problem
from skills.language.vocabulary import any_listed, leading_phrase, word_list
from skills.language.words import words_of

_EDGES = " \t\n,:;-–"
_WORDS_OF_A_DAY = 4
_SELECTING = ("reminder_all", "reminder_plurals", "reminder_once", "except", "and")


class Intent(StrEnum):
    """The reminder skills' keys, which are their labels in the training sentences too."""

    ADD = "reminders.add"
    LIST = "reminders.list"
    MOVE = "reminders.move"
    CANCEL = "reminders.cancel"
    EDIT = "reminders.edit"


class Label(StrEnum):
    """The further labels that lead to those skills."""

    BRIEFING = "reminders.briefing"
    CHECK = "reminders.check"
    EXPORT = "reminders.export"
    LEAD = "reminders.lead"
    RENAME = "reminders.rename"
    REPEAT = "reminders.repeat"
    PAUSE = "reminders.pause"
    RESUME = "reminders.resume"
    DEFAULT_LEAD = "reminders.default_lead"
    REFUSE = "reminders.refuse"
    ACCEPT = "reminders.accept"


def time_in(call: Call, tagged: Tagged, default_time: time) -> ParsedTime:
    """The request's time. The tagger finds those that are none by their words: "Nudeln 9 min"."""
    words = words_of(tagged.text)
    waking = any_listed(words, "reminder_waking")
    text = _without_extras(tagged)
    reading = read_time(text, call.now, default_time, waking=waking)
    spans = tuple((slot.start, slot.end) for slot in tagged.named("time"))
    if reading.problem is Problem.MISSING and not reading.spans and spans:
        brief = complete("", tagged.joined("time"), call.now, default_time, waking=waking)
        # The number of "Timer 10" is no hour of the day.
        is_bare = all(word.is_number for word in words_of(tagged.joined("time")))
        is_whole = brief.spans and not any(word.is_number for word in words_of(brief.rest))
        if is_whole and not (is_bare and not waking):
            reading = replace(brief, spans=spans, rest=without(tagged.text, spans))
    if tagged.named("nag") and len(spans) > 1:
        # In "morgen um 9 anrufen, und erinnere mich stündlich, bis ...", both times count.
        together = read_time(tagged.joined("time"), call.now, default_time)
        reading = replace(together, spans=spans, rest=without(tagged.text, spans))
    is_unread = tagged.named("lead") and not leads_in(tagged)[0]
    if is_unread or any_listed(words_of(text), "reminder_lead"):
        return replace(reading, schedule=None, problem=Problem.LEAD, spans=spans, notes=())
    return reading


def leads_in(tagged: Tagged) -> tuple[Sequence[Lead], Sequence[CharRange]]:
    """The lead times and their places. Where the grammar finds none, it reads the tagger's."""
    slots = tagged.named("lead")
    leads, spans = read_leads(tagged.text)
    each = [read_leads(words, brief=True)[0] for words in tagged.values("lead")]
    if leads or not all(each):
        return leads, spans
    return [lead for some in each for lead in some], [(slot.start, slot.end) for slot in slots]


def recipient_in(tagged: Tagged) -> str:
    """The name of the person to be reminded, if that is not the sender."""
    name = tagged.stretch("who")
    return "" if any_listed(words_of(name), "oneself") else name


def _without_extras(tagged: Tagged) -> str:
    """The text as if it were for the sender and had no lead time. Every word keeps its place."""
    oneself = min(word_list("reminder_addressees"), key=lambda word: (len(word), word))
    fillings = [(start, end, "") for start, end in leads_in(tagged)[1]]
    fillings += [(slot.start, slot.end, "") for slot in tagged.named("nag")]
    fillings += [(slot.start, slot.end, oneself) for slot in tagged.named("who")]
    text = tagged.text
    for start, end, filling in fillings:
        text = text[:start] + filling.ljust(end - start)[: end - start] + text[end:]
    return text


def subject_in(call: Call, tagged: Tagged, reading: ParsedTime) -> str:
    """What the reminder is about, without the words of its time. A timer or alarm says so."""
    subject, slots = "", tagged.named("what")
    if slots:
        start, end = max(slots[0].start, _after_opener(tagged.text)), slots[-1].end
        # What follows "Erinnere uns:" is meant word for word.
        head, colon, _ = tagged.text[:start].partition(": ")
        if colon and any_listed(words_of(head)[-1:], "reminder_addressees"):
            start = len(head + colon)
        times = [*reading.spans, *leads_in(tagged)[1]]
        times += [(slot.start, slot.end) for slot in tagged.named("lead", "nag")]
        inside = [(max(a - start, 0), b - start) for a, b in sorted(times) if a < end and b > start]
        subject = tagged.text[start:end]
        subject = _trimmed(without(subject, inside) if inside else subject)
    others = tagged.other_words()
    rings = not subject and reading.spans and any_listed(others, "reminder_ringing")
    if rings or any_listed(others, "reminder_timers"):
        kind = "reminders.timer"
    elif any_listed(others, "reminder_waking"):
        kind = "reminders.alarm"
    else:
        return subject
    return ": ".join(filter(None, (call.language.say(kind).plain, subject)))


def is_anniversary(subject: str, reading: ParsedTime) -> bool:
    """Whether it is a day such as "Omas Geburtstag", and not something to do for it."""
    words = words_of(subject)
    names_it = any_listed(words, "reminder_anniversaries") and len(words) <= _WORDS_OF_A_DAY
    is_task = any_listed(words, "reminder_about") or any_listed(words, "reminder_celebrating")
    return names_it and not is_task and AppliedRule.DEFAULT_HOUR in reading.notes


def is_appointment(tagged: Tagged, reading: ParsedTime) -> bool:
    """Whether it states something that takes place at an hour, rather than asking for a ring."""
    asks = ("reminder_addressees", "reminder_timers", "reminder_waking", "reminder_ringing")
    is_stated = not any(any_listed(tagged.other_words(), key) for key in asks)
    endings = tuple(word_list("reminder_appointments"))
    is_named = any(word.folded.endswith(endings) for word in words_of(tagged.text))
    return (is_stated or is_named) and AppliedRule.DEFAULT_HOUR not in reading.notes


def subject_in_answer(text: str) -> str:
    """ "Müll" for "an den Müll", in answer to a question."""
    words, start = words_of(text), 0
    if any_listed(words[:1], "reminder_about"):
        start = words[any_listed(words[1:2], "reminder_articles")].end
    return _trimmed(text[start:])


def description_in(tagged: Tagged, *times: str) -> str:
    """The words that say which reminders are meant. `times` are the slots whose time does."""
    if not tagged.named("what"):
        others = [(s.start, s.end) for s in tagged.slots if s.name not in times]
        return without(tagged.text, others)
    pieces = [(s.start, tagged.text[s.start : s.end]) for s in tagged.named("what", "who", *times)]
    pieces += [
        (word.start, word.text)
        for word in tagged.other_words()
        if any(word.folded in word_list(key) for key in _SELECTING)
    ]
    return " ".join(text for _, text in sorted(pieces))


def _after_opener(text: str) -> int:
    """Where the "Notiere" of "Notiere Fest am Samstag" ends, which is no part of the subject."""
    words = words_of(text)
    length = leading_phrase(words, "note_openers")
    return words[length - 1].end if length else 0


def _trimmed(text: str) -> str:
    words = words_of(text)
    points = words and all(word.folded in word_list("reminder_pointing") for word in words)
    return "" if points else text.strip(_EDGES)
