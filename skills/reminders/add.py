"""The `reminders.add` skill, which reads a reminder's text and time and saves it."""

from dataclasses import dataclass
from datetime import time
from functools import partial

from skills.core import displays
from skills.core.call import Args, Call, Value
from skills.core.skill import Ask, Proposal, Result
from skills.language.calendar import day_names, month_names
from skills.language.reply import Text
from skills.language.times.format import spell
from skills.language.times.parse import complete, revise
from skills.language.times.result import ParsedTime, Problem
from skills.language.vocabulary import alike, any_listed, word_list
from skills.language.words import Word, is_overlong, shorten, words_of
from skills.reminders import replies, store, time_argument
from skills.reminders.arguments import Intent, subject_in, subject_in_answer, time_in
from skills.reminders.replies import DUE
from skills.reminders.select import come
from skills.reminders.store import Reminder

MOST_PENDING = 1000
"""The limit on pending reminders in one chat."""
LONGEST_TEXT = 1000


@dataclass(frozen=True, slots=True)
class AddReminder:
    """The functions of `reminders.add`, bound to the default time of day."""

    default_time: time

    async def propose(self, call: Call) -> Proposal:
        say, tagged = call.language.say, await call.tagged(Intent.ADD)
        reading = time_in(call, tagged, self.default_time)
        text = subject_in(call, tagged, reading)
        if reading.schedule is None or not text:
            return Proposal(
                say("reminders.action_add_later", text=text) if text else Text(), complete=False
            )
        when = spell(reading.schedule.first, call.language)
        return Proposal(say("reminders.action_add", text=text, when=when))

    async def lasting(self, call: Call) -> Args:
        """The arguments for a lesson, with the time in the sender's words."""
        args = await self._arguments(call)
        kept = {"text": args["text"]} if args.get("text") else {}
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
        return args if text else Ask(call.language.say("reminders.what"), "text", args)

    async def amend(self, call: Call, meant: str) -> Args | None:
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
        about = bool(words) and words[0].folded in word_list("reminder_of")
        plain = words and _is_a_thing(words[-1])
        subject = subject_in_answer(reading.rest)
        return args | {"text": subject} if subject and (about or plain) else None

    async def run(self, call: Call) -> Result:
        when, say = time_argument.settled(call), call.language.say
        if when is None:
            raise ValueError("the time is not settled")
        if await store.count_pending(call.database, call.chat) >= MOST_PENDING:
            return Result(say("reminders.too_many", most=MOST_PENDING), failed=True)
        reminder = Reminder(
            chat=call.chat,
            thread=call.thread,
            sender=call.sender,
            request=call.request,
            text=str(call.args["text"]),
            rule=when.rule,
            due=when.first.timestamp(),
            send_at=when.first.timestamp(),
            changed_at=call.now.timestamp(),
        )
        said = say("reminders.added", when=replies.when(call, reminder), text=reminder.text)
        return Result(
            Text.join((said, replies.remarks(call, when, self.default_time))),
            partial(store.change, chat=call.chat, saved=[reminder]),
        )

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
        tagged = await call.tagged(Intent.ADD)
        reading = time_in(call, tagged, self.default_time)
        given = str(args.get("text", ""))
        # A prefix, a learned frame or the model may have left the time words in it.
        subject = subject_in_answer(given) if given and given in reading.rest else ""
        subject = subject or subject_in(call, tagged, reading)
        return time_argument.with_reading({"text": subject} if subject else {}, reading, call.text)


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
