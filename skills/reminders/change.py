"""The `reminders.move` and `reminders.cancel` skills.

Moving includes postponing with "später"; cancelling includes marking as done and skipping one
occurrence.
"""

from dataclasses import dataclass, replace
from datetime import UTC, time, timedelta
from functools import partial
from itertools import islice
from typing import Any

from skills.core.call import Args, Call, Value
from skills.core.skill import Ask, Notification, Preview, Proposal, Result, Support
from skills.core.storage import Writer
from skills.core.values import Ids, SettledTime
from skills.language.reply import Text
from skills.language.times.parse import complete, revise, without
from skills.language.times.result import ParsedTime
from skills.language.times.schedule import Schedule
from skills.language.vocabulary import any_listed, word_list
from skills.language.words import shorten, words_of
from skills.reminders import completions, replies, store, time_argument
from skills.reminders.arguments import Intent, description_in
from skills.reminders.occurrences import advanced, answered, at
from skills.reminders.replies import DUE, LISTED
from skills.reminders.select import (
    ReminderSelection,
    about,
    ask_which,
    come,
    ids_of,
    just_come,
    just_set,
    matching,
    means_one_occurrence,
    names_one,
    select,
)
from skills.reminders.store import Reminder

LATER = timedelta(hours=1)
DONE, SNOOZE = "reminders.done", "reminders.snooze"
"""The labels of answers to a reminder that has come."""
_SKIPPED = "skipped"
_MOST_TAILS = 4
"""The new time is sought behind so many of the last "auf" and "um"."""


@dataclass(frozen=True, slots=True)
class MoveReminder:
    """The functions of `reminders.move`, bound to the default time of day."""

    default_time: time

    async def propose(self, call: Call) -> Proposal:
        which, words = await self._parts(call)
        selected = await _to_move(call, which)
        return _proposal(call, selected, which, "reminders.action_move", when=words)

    async def propose_snooze(self, call: Call) -> Proposal:
        """For "nicht jetzt, frag in einer Stunde nochmal", to a reminder that has come."""
        reminders = await just_come(call)
        words = (await call.tagged(SNOOZE)).joined("time")
        answer = {"said": "", "when": words} if time_argument.could_be_time(words) else {}
        args: Args = {"ids": ids_of(reminders[:1]), "later": 1, **answer}
        return Proposal(support=Support.MATCH if reminders else Support.NONE, args=args)

    async def understand(self, call: Call) -> Args | Ask | Result:
        args = dict(call.args) if "ids" in call.args else await self._with_reminder(call)
        if not isinstance(args, dict):
            return args
        found = await store.with_ids(call.database, call.chat, Ids.of(args["ids"]).numbers)
        if not found:
            return Result(call.language.say("reminders.gone"))
        [reminder] = found
        if reminder.feed:
            return Result(call.language.say("reminders.elsewhere"))
        if (words := time_argument.answer_in(args)) is not None:
            args = time_argument.with_reading(args, self._read(call, args, reminder, words), words)
        elif not ("when" in args or "said" in args):
            later = (call.now.astimezone(UTC) + LATER).astimezone(call.now.tzinfo)
            args["when"] = SettledTime(later.replace(microsecond=0))
        if "said" not in args:
            return args
        question = call.language.say("reminders.move_when", text=shorten(reminder.text))
        return time_argument.ask(call, args, question, self.default_time)

    async def amend(self, call: Call, meant: str) -> Args | None:
        if "ids" not in call.args or not time_argument.could_be_time(meant):
            return None
        when = time_argument.settled(call)
        if when is None or "later" in call.args:
            return time_argument.without_time(call.args) | {"said": "", "when": meant}
        reading = revise(when.schedule(call.now.tzinfo), meant, call.now, self.default_time)
        return time_argument.with_reading(call.args, reading, meant)

    async def run(self, call: Call) -> Result:
        when = time_argument.settled(call)
        found = await store.with_ids(call.database, call.chat, Ids.of(call.args.get("ids")).numbers)
        if when is None or not found:
            return Result(call.language.say("reminders.gone"))
        [reminder] = found
        series = []
        if "once" in call.args and reminder.rule:
            series = await _skipping_next(call, reminder)
            reminder = replace(reminder, id=None, request=call.request)
        elif "later" in call.args and reminder.rule:
            series = [answered(reminder, call.now)] if reminder.unanswered else []
            reminder = await _one_occurrence(call, reminder)
        if "later" in call.args:
            reminder = replace(reminder, leads="", length=0)
        reminder = replace(reminder, rule=when.rule, changed_at=call.now.timestamp())
        moved = at(reminder, when.first, call.now)
        text = Text.join((moved.text, replies.details(call, moved)), " ")
        said = call.language.say("reminders.moved", when=replies.when(call, moved), text=text)
        return Result(
            Text.join((said, replies.remarks(call, when, self.default_time))),
            partial(store.change, chat=call.chat, saved=[*series, moved]),
        )

    async def _with_reminder(self, call: Call) -> dict[str, Value] | Ask | Result:
        which, words = await self._parts(call)
        asked = "said" in call.args
        selected = await _to_move(call, str(call.args["which"]) if asked else which)
        if isinstance(selected, Result):
            return selected
        args: dict[str, Value] = {"said": "", "when": words}
        if not selected.certain:
            return ask_which(call, "reminders.move_which", selected.reminders, args)
        once = means_one_occurrence(call, which, selected.reminders)
        if isinstance(once, Result):
            return once
        return args | {"ids": ids_of(selected.reminders)} | ({"once": 1} if once else {})

    async def _parts(self, call: Call) -> tuple[str, str]:
        """Split the text into the words that name the reminder and those that give its new time."""
        tagged = await call.tagged(Intent.MOVE)
        text = without(call.text, [(slot.start, slot.end) for slot in tagged.named("old", "what")])
        tails = (
            text[w.start :]
            for w in reversed(words_of(text))
            if w.folded in word_list("reminder_to")
        )
        # "übermorgen auf 17 Uhr" is one new time, and "morgen auf Freitag" is not.
        together = tagged.joined("time")
        if len(tagged.named("time")) > 1 and self._spans(call, together).schedule:
            return description_in(tagged, "old"), together
        text = next(
            (tail for tail in islice(tails, _MOST_TAILS) if self._spans(call, tail).spans), text
        )
        words = " ".join(text[start:end] for start, end in self._spans(call, text).spans)
        return description_in(tagged, "old"), words

    def _spans(self, call: Call, text: str) -> ParsedTime:
        return revise(Schedule.parse(call.now, ""), text, call.now, self.default_time)

    def _read(self, call: Call, args: Args, reminder: Reminder, words: str) -> ParsedTime:
        # One that has come is put off from now, and not from when it was due.
        if "later" in args or reminder.delivered:
            return complete("", words, call.now, self.default_time)
        first = reminder.moment.astimezone(call.now.tzinfo)
        return revise(
            Schedule.parse(first, "" if "once" in args else reminder.rule),
            words,
            call.now,
            self.default_time,
        )


async def _to_move(call: Call, which: str) -> ReminderSelection | Result:
    """Return the reminders that the words name. "lieber um 7" means the one just set."""
    if not names_one(call, which) and (last := await just_set(call)):
        return ReminderSelection(last)
    return await select(call, which, several=False)


def _proposal(
    call: Call, selected: ReminderSelection | Result, which: str, key: str, **values: object
) -> Proposal:
    if isinstance(selected, Result):
        return Proposal(support=Support.NONE)
    if not selected.certain:
        return Proposal()
    texts = ", ".join(shorten(reminder.text) for reminder in selected.reminders)
    is_named = matching(selected.reminders, which, wholly=False)
    support = Support.MATCH if is_named else Support.OPEN
    return Proposal(call.language.say(key, text=texts, **values), support)


async def _skipping_next(call: Call, series: Reminder) -> list[Reminder]:
    """Return the series with its next occurrence skipped."""
    made = [r for r in await store.pending(call.database, call.chat) if r.request == call.request]
    # A correction of this request finds it skipped already.
    return [series if made else advanced(series, call.now) or series]


async def _one_occurrence(call: Call, series: Reminder) -> Reminder:
    """Return the one-off reminder for a postponed occurrence of the series.

    An existing one is reused, so that a second "später" moves the same reminder again.
    """
    # After a correction, the one that this request made is about to be taken back.
    made = [r for r in await store.put_off_from(call.database, series) if r.request != call.request]
    new = replace(series, id=None, request=call.request, put_off_from=series.id)
    return made[0] if made else new


async def propose(call: Call) -> Proposal:
    which = description_in(await call.tagged(Intent.CANCEL), "time")
    return _proposal(
        call, await select(call, which, several=True), which, "reminders.action_cancel"
    )


async def propose_done(call: Call) -> Proposal:
    """For "Ja, die habe ich gerade genommen", to a reminder that has come."""
    reminders = matching(await come(call), call.text, wholly=False) or await just_come(call)
    if not reminders and (early := await _due_today(call)):
        return Proposal(args={"ids": ids_of(early), "done": LISTED})
    args: Args = {"ids": ids_of(reminders[:1]), "done": DUE}
    return Proposal(support=Support.MATCH if reminders else Support.NONE, args=args)


async def _due_today(call: Call) -> list[Reminder]:
    """Return the one reminder of today that the text names, for what is done before it comes."""
    pending = await store.pending(call.database, call.chat)
    today = [r for r in pending if r.moment.astimezone(call.now.tzinfo).date() == call.now.date()]
    named = about(today, call.text)
    return named if len(named) == 1 else []


async def understand(call: Call) -> Args | Ask | Result:
    if "ids" in call.args:
        return call.args
    kept = {"done": call.args["done"]} if "done" in call.args else {}
    which = call.text if kept else description_in(await call.tagged(Intent.CANCEL), "time")
    selected = await select(call, str(call.args.get("which", which)), several=True)
    if isinstance(selected, Result):
        return selected
    if not selected.certain:
        return ask_which(call, "reminders.cancel_which", selected.reminders, kept)
    once = not kept and means_one_occurrence(call, call.text, selected.reminders)
    if isinstance(once, Result):
        return once
    if not kept and _says_done(call.text):
        kept, once = {"done": LISTED}, False
    return ({"done": _SKIPPED} if once else kept) | {"ids": ids_of(selected.reminders)}


def _says_done(text: str) -> bool:
    """Whether it ends in "erledigt", other than as in "hat sich erledigt"."""
    words = words_of(text)
    return any_listed(words[-1:], "reminder_done") and not any_listed(words, "reminder_moot")


async def lasting(call: Call) -> Args:
    """The words that say which reminder is meant, for a lesson."""
    which = (await call.tagged(Intent.CANCEL)).joined("what")
    return {"which": which} if which else {}


async def amend(call: Call, meant: str) -> Args | None:
    selected = await select(call, meant, several=True)
    if not (isinstance(selected, ReminderSelection) and selected.certain):
        return None
    return {**call.args, "ids": ids_of(selected.reminders)}


async def run(call: Call) -> Result | Preview:
    say, ids = call.language.say, call.state or Ids.of(call.args.get("ids")).numbers
    reminders = await store.with_ids(call.database, call.chat, ids)
    if not reminders:
        return Result(say("reminders.gone"))
    if len(reminders) > 1 and call.state is None:
        shown, spared = reminders[: replies.MOST_SHOWN], len(reminders) - replies.MOST_SHOWN
        rest = say("reminders.spared", count=spared) if spared > 0 else ""
        key = "reminders.tick" if "done" in call.args else "reminders.cancel"
        return Preview(Text.join((replies.counted(call, key, shown), rest)), [r.id for r in shown])
    if "done" in call.args:
        return await _done(call, reminders)
    put_off = [one for series in reminders for one in await _put_off(call, series)]
    text = Text.join(
        (replies.counted(call, "reminders.cancelled", reminders), say("reminders.undo"))
    )
    write = partial(store.change, chat=call.chat, removed=[*reminders, *put_off])
    return Result(text, write, notifications=_tell_senders(call, "cancelled", reminders))


async def _done(call: Call, reminders: list[Reminder]) -> Result:
    """Mark the current occurrence of each reminder as done or skipped. A series continues."""
    lines, saved, removed = [], [], []
    done = [] if call.args["done"] == _SKIPPED else reminders
    for reminder in reminders:
        key = "reminders.skipped" if call.args["done"] == _SKIPPED else "reminders.done"
        lines.append(call.language.say(key, text=reminder.text))
        has_come = call.args["done"] == DUE
        goes_on = (has_come or reminder.unanswered) and reminder.rule and not reminder.delivered
        following = answered(reminder, call.now) if goes_on else advanced(reminder, call.now)
        if following is None or (done and reminder.ends_when_done):
            removed.append(reminder)
            continue
        saved.append(following)
        removed += await _put_off(call, reminder) if has_come else []
        lines.append(call.language.say("reminders.next", when=replies.when(call, following)))

    async def write(writer: Writer) -> dict[str, Any]:
        state = await store.change(writer, call.chat, saved, removed)
        return state | {"completions": await completions.record(writer, call, done)}

    return Result(Text.join(lines), write, notifications=_tell_senders(call, "done", done))


def _tell_senders(call: Call, what: str, reminders: list[Reminder]) -> tuple[Notification, ...]:
    """Tell those who set the reminders for this sender, unless they see it in this chat."""
    return tuple(
        Notification(
            one.sender,
            one.origin,
            f"reminders.{what}_by",
            {"name": one.recipient_name, "text": shorten(one.text)},
        )
        for one in reminders
        if one.recipient == call.sender and one.origin != call.chat
    )


async def _put_off(call: Call, reminder: Reminder) -> list[Reminder]:
    return await store.put_off_from(call.database, reminder) if reminder.rule else []
