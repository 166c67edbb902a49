"""The `reminders.add` skill, which reads a reminder's text and time and saves it."""

from dataclasses import dataclass, replace
from datetime import time
from functools import partial
from itertools import pairwise

from skills.core import contacts, displays
from skills.core.call import Args, Call, Value
from skills.core.scheduling import aside
from skills.core.skill import Ask, Preview, Proposal, Result
from skills.core.slots import Slot, Tagged
from skills.core.values import SettledTime
from skills.language.calendar import day_names, month_names
from skills.language.reply import Text
from skills.language.times.format import spell
from skills.language.times.parse import complete, revise
from skills.language.times.result import AppliedRule, ParsedTime, Problem
from skills.language.times.schedule import Schedule, between
from skills.language.vocabulary import alike, any_listed, is_content, word_list
from skills.language.words import Word, is_overlong, shorten, words_of
from skills.reminders import feed_events, leads, replies, store, time_argument
from skills.reminders.arguments import (
    Intent,
    Label,
    is_anniversary,
    is_appointment,
    leads_in,
    recipient_in,
    subject_in,
    subject_in_answer,
    time_in,
)
from skills.reminders.occurrences import planned
from skills.reminders.replies import DUE
from skills.reminders.select import about, come
from skills.reminders.store import Reminder

MOST_PENDING = 1000
"""The limit on pending reminders in one chat."""
LONGEST_TEXT = 1000
# What a lesson keeps besides the text and the time.
_EXTRAS = (contacts.WHO, "_leads", "_until_done", "_briefing")


@dataclass(frozen=True, slots=True)
class AddReminder:
    """The functions of `reminders.add`, bound to the default time of day."""

    default_time: time

    async def propose(self, call: Call) -> Proposal:
        say, tagged = call.language.say, await call.tagged(Intent.ADD)
        reading = await aside(call.text, lambda: time_in(call, tagged, self.default_time))
        text = subject_in(call, tagged, reading)
        is_only_lead = text and reading.schedule is None and leads.read(call.text)
        if is_only_lead and not reading.spans and await _is_known(call, text):
            return Proposal(instead=Label.LEAD)
        if reading.schedule is None or not text:
            return Proposal(
                say("reminders.action_add_later", text=text) if text else Text(), complete=False
            )
        when = spell(reading.schedule.first, call.language)
        return Proposal(say("reminders.action_add", text=text, when=when))

    async def propose_briefing(self, call: Call) -> Proposal:
        return Proposal(call.language.say("reminders.action_briefing"), args={"_briefing": 1})

    async def lasting(self, call: Call) -> Args:
        """The arguments for a lesson, with the time in the sender's words."""
        args = await self._arguments(call)
        kept = {"text": args["text"]} if args.get("text") else {}
        kept |= {key: args[key] for key in _EXTRAS if key in args}
        words = args.get("_words") or args.get("said")
        return kept | ({"said": "", "when": words} if words else {})

    async def understand(self, call: Call) -> Args | Ask | Result:
        args = {"text": call.text} if is_overlong(call.text) else await self._arguments(call)
        if not args.get("text") and (pointed := await _pointed_at(call)):
            args["text"] = pointed
        text = str(args.get("text", ""))
        if len(text) > LONGEST_TEXT:
            return Result(call.language.say("reminders.too_long", most=LONGEST_TEXT), failed=True)
        if "said" in args:
            key = "reminders.when_about" if text else "reminders.when"
            question = call.language.say(key, text=shorten(text))
            return time_argument.ask(call, args, question, self.default_time)
        if not text:
            return Ask(call.language.say("reminders.what"), "text", args)
        return await contacts.with_person(call, args)

    async def amend(self, call: Call, meant: str) -> Args | None:
        if new_leads := leads.read(meant):
            return {**call.args, "_leads": new_leads}
        if contacts.WHO in call.args and contacts.named(await call.groups.contacts(call), meant):
            return contacts.for_another(call.args, meant)
        if when := time_argument.settled(call):
            reading = revise(when.schedule(call.now.tzinfo), meant, call.now, self.default_time)
        else:
            reading = complete(str(call.args.get("said", "")), meant, call.now, self.default_time)
        args = (
            time_argument.with_reading(call.args, reading, meant)
            if reading.spans
            else dict(call.args)
        )
        if time_argument.is_only_time(reading):
            return args
        words = words_of(reading.rest)
        is_led_in = bool(words) and words[0].folded in word_list("reminder_of")
        plain = words and _is_a_thing(words[-1])
        subject = subject_in_answer(reading.rest)
        return args | {"text": subject} if subject and (is_led_in or plain) else None

    async def run(self, call: Call) -> Result | Preview:
        when, say = time_argument.settled(call), call.language.say
        if when is None:
            raise ValueError("the time is not settled")
        reminder = await _addressed(call, await _new_reminder(call, when))
        if not isinstance(reminder, Reminder):
            return reminder
        if await store.count_pending(call.database, reminder.chat) >= MOST_PENDING:
            return Result(say("reminders.too_many", most=MOST_PENDING), failed=True)
        if len(reminder.lead_times) > leads.MOST_LEADS:
            return Result(say("reminders.too_many_leads", most=leads.MOST_LEADS), failed=True)
        passed = leads.passed(call, reminder)
        reminder = planned(leads.without(reminder, passed), call.now)
        text = Text.join((reminder.text, replies.details(call, reminder)), " ")
        missed = replies.spelled_leads(call, leads.joined(passed)) if "_leads" in call.args else ""
        lines = (
            say("reminders.added", when=replies.when(call, reminder), text=text),
            replies.remarks(call, when, self.default_time),
            say("reminders.lead_passed", leads=missed) if missed else "",
            say("reminders.silent_if_empty") if reminder.is_briefing else "",
        )
        return Result(Text.join(lines), partial(store.change, chat=call.chat, saved=[reminder]))

    async def _arguments(self, call: Call) -> dict[str, Value]:
        args = dict(call.args)
        if (answer := time_argument.answer_in(args)) is not None:
            waking = any_listed(words_of(call.text), "reminder_waking")
            reading = complete(
                str(args["said"]), answer, call.now, self.default_time, waking=waking
            )
            if not (args.get("text") or time_argument.is_only_time(reading)):
                args["text"] = subject_in_answer(reading.rest)
            return time_argument.with_reading(args, reading, answer)
        if (when := time_argument.settled(call)) or "said" in args:
            args["text"] = subject_in_answer(str(args.get("text", "")))
            # It may have passed while the bot waited for the text.
            passed = when and when.first.timestamp() < call.now.timestamp() - 1
            return (
                time_argument.with_reading(args, ParsedTime(None, Problem.PAST, (), ""), "")
                if passed
                else args
            )
        return await self._from_text(call)

    async def _from_text(self, call: Call) -> dict[str, Value]:
        given = str(call.args.get("text", ""))
        labels = (Intent.ADD,) if given else (Intent.ADD, Label.BRIEFING)
        label = Label.BRIEFING if "_briefing" in call.args else await call.likeliest(labels)
        tagged = await _with_contact(call, await call.tagged(label))
        reading = await aside(call.text, lambda: time_in(call, tagged, self.default_time))
        if label is Label.BRIEFING:
            found: Args = {"text": call.language.say("reminders.briefing").plain, "_briefing": 1}
            return time_argument.with_reading(found, reading, call.text)
        # A prefix, a learned frame or the model may have left the time words in it.
        subject = subject_in_answer(given) if given and given in reading.rest else ""
        subject = subject or subject_in(call, tagged, reading)
        schedule, end = reading.schedule, reading.end
        if schedule and not schedule.rule and is_anniversary(subject, reading):
            reading = replace(reading, schedule=Schedule.yearly(schedule.first))
        values: Args = {
            "text": subject,
            contacts.WHO: recipient_in(tagged),
            "_leads": leads.joined(leads_in(tagged)[0]),
            "_until_done": len(tagged.named("nag")),
            "_appointment": int(is_appointment(tagged, reading)),
            "_length": between(schedule.first, end).total_seconds() if schedule and end else 0,
        }
        found = {name: value for name, value in values.items() if value}
        return time_argument.with_reading(found, reading, call.text)


async def _is_known(call: Call, subject: str) -> bool:
    """Whether a reminder or a feed says when the thing is."""
    pending = await store.pending(call.database, call.chat)
    return bool(about(pending, subject)) or any(feed_events.events(call.feeds, subject, call.now))


async def _with_contact(call: Call, tagged: Tagged) -> Tagged:
    """Add the slot for a contact's name that the tagger passed over, or took for a time."""
    words, verbs = words_of(tagged.text), tuple(word_list("keywords_reminders"))
    addressed = [word for verb, word in pairwise(words) if verb.folded.startswith(verbs)]
    candidates = [word for word in (*addressed, *tagged.other_words()) if is_content(word)]
    if tagged.named("who") or any_listed(tagged.other_words(), "oneself") or not candidates:
        return tagged
    others = [one for one in await call.groups.contacts(call) if one.id != call.sender]
    first_names = {word.folded for one in others for word in words_of(one.name)[:1]}
    name = next((word for word in candidates if word.folded in first_names), None)
    # In "Erinnerung: Ben anrufen", the name is the subject's.
    if name is None or any(s.start <= name.start < s.end for s in tagged.named("what")):
        return tagged
    slots = sorted((*tagged.slots, Slot("who", name.start, name.end)), key=lambda s: s.start)
    return replace(tagged, slots=tuple(slots))


async def _new_reminder(call: Call, when: SettledTime) -> Reminder:
    """Return the reminder for the request. Lead times for a known appointment join that one."""
    args = call.args
    default = await leads.default_of(call.database, call.sender) if "_appointment" in args else ""
    new = Reminder(
        chat=call.chat,
        thread=call.thread,
        sender=call.sender,
        request=call.request,
        text=str(args["text"]),
        rule=when.rule,
        due=when.first.timestamp(),
        send_at=None,
        changed_at=call.now.timestamp(),
        zone=str(call.now.tzinfo),
        length=float(str(args.get("_length", 0))),
        leads=str(args.get("_leads", default)),
        is_briefing="_briefing" in args,
        until_done="_until_done" in args,
    )
    if "_leads" not in args or contacts.WHO in args:
        return new
    for known in about(await store.pending(call.database, call.chat), new.text):
        same_day = known.moment.astimezone(call.now.tzinfo).date() == when.first.date()
        is_same = known.due == new.due or (same_day and AppliedRule.DEFAULT_HOUR in when.notes)
        if is_same and known.request != call.request and not known.feed:
            together = leads.joined((*known.lead_times, *new.lead_times))
            return replace(known, leads=together, zone=new.zone, changed_at=new.changed_at)
    return new


async def _addressed(call: Call, reminder: Reminder) -> Reminder | Preview | Result:
    """Return the reminder for its recipient, if it has one. In a group it stays in that group."""
    person = await contacts.person_in(call)
    if person is None or isinstance(person, Result):
        return person or reminder
    if not (call.group or person.private_chat or call.state):
        question = call.language.say("contacts.only_in_group", name=person.name, text=reminder.text)
        return Preview(question, state=True)
    return replace(
        reminder,
        chat=call.chat if call.group else person.private_chat or person.group.chat,
        thread=call.thread if call.group else "",
        origin=call.chat,
        recipient=person.id,
        recipient_name=person.name,
        sender_name=await contacts.own_name(call),
    )


async def _pointed_at(call: Call) -> str:
    """Return the text that "daran" refers to in a reply, or "nochmal" after a due reminder."""
    again = any(word.folded in word_list("reminder_again") for word in words_of(call.text))
    seen = await displays.seen(call, DUE)
    if seen and (seen.replied_to or (again and not call.quoted)) and (lately := await come(call)):
        return lately[0].text
    return shorten(call.quoted or "", LONGEST_TEXT)


def _is_a_thing(word: Word) -> bool:
    """Whether the word is a noun, other than a word for notes or a (mistyped) day or month."""
    known = word_list("note_words") | day_names() | month_names()
    return word.text[0].isupper() and not any(alike(word.folded, other) for other in known)
