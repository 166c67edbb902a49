"""`reminders.move`, which is "später" too."""

from dataclasses import dataclass, replace
from datetime import UTC, time, timedelta
from functools import partial

from skills.core.call import Args, Call, Value
from skills.core.reply import Text
from skills.core.skill import Ask, Result
from skills.core.text import shorten, words_of
from skills.core.vocabulary import heard
from skills.reminders import store, timing, wording
from skills.reminders.due import advanced, at
from skills.reminders.selection import as_ids, ask_which, ids_in, means_one_occurrence, select
from skills.reminders.store import Reminder
from skills.times.reading import Reading, complete, revise
from skills.times.schedule import Schedule

LATER = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class Moving:
    default_time: time

    async def understand(self, call: Call) -> Args | Ask | Result:
        args = dict(call.args) if "ids" in call.args else await self._with_reminder(call)
        if not isinstance(args, dict):
            return args
        found = await store.with_ids(call.database, call.chat, ids_in(args))
        if not found:
            return Result(call.language.say("reminders.gone"))
        [reminder] = found
        if (words := timing.answer_in(args)) is not None:
            args = timing.with_reading(args, self._read(call, args, reminder, words), words)
        elif not ("when" in args or "said" in args):
            later = (call.now.astimezone(UTC) + LATER).astimezone(call.now.tzinfo)
            args["when"] = later.isoformat(timespec="seconds")
        if "said" not in args:
            return args
        question = call.language.say("reminders.move_when", text=shorten(reminder.text))
        return timing.ask(call, args, question, self.default_time)

    async def amend(self, call: Call, meant: str) -> Args | None:
        if "ids" not in call.args or not timing.could_be_time(meant):
            return None
        schedule = timing.settled(call)
        if schedule is None or "later" in call.args:
            return timing.without_time(call.args) | {"said": "", "when": meant}
        reading = revise(schedule, meant, call.now, self.default_time)
        return timing.with_reading(call.args, reading, meant)

    async def run(self, call: Call) -> Result:
        schedule = timing.settled(call)
        found = await store.with_ids(call.database, call.chat, ids_in(call.args))
        if schedule is None or not found:
            return Result(call.language.say("reminders.gone"))
        [reminder] = found
        series = []
        if "once" in call.args and reminder.rule:
            series = await _skipping_next(call, reminder)
            reminder = replace(reminder, id=None, request=call.request)
        elif "later" in call.args and reminder.rule:
            reminder = await _one_occurrence(call, reminder)
        moved = replace(
            at(reminder, schedule.first), rule=schedule.rule, changed_at=call.now.timestamp()
        )
        said = call.language.say("reminders.moved", when=wording.when(call, moved), text=moved.text)
        return Result(
            Text.join((said, wording.remarks(call, self.default_time))),
            partial(store.change, chat=call.chat, saved=[*series, moved]),
        )

    async def _with_reminder(self, call: Call) -> dict[str, Value] | Ask | Result:
        which, words = self._parts(call)
        asked = "said" in call.args
        selected = await select(call, str(call.args["which"]) if asked else which, several=False)
        if isinstance(selected, Result):
            return selected
        args: dict[str, Value] = {"said": "", "when": words}
        if not selected.certain:
            return ask_which(call, "reminders.move_which", selected.reminders, args)
        once = means_one_occurrence(call, which, selected.reminders)
        if isinstance(once, Result):
            return once
        return args | {"ids": as_ids(selected.reminders)} | ({"once": 1} if once else {})

    def _parts(self, call: Call) -> tuple[str, str]:
        """The words for the reminder, and those for its new time."""
        text = call.text
        for word in reversed(words_of(text)):
            head, tail = text[: word.start], text[word.start :]
            if word.folded in heard("reminder_to") and self._spans(call, tail).spans:
                return head, tail
        reading = self._spans(call, text)
        return reading.rest, " ".join(text[start:end] for start, end in reading.spans)

    def _spans(self, call: Call, text: str) -> Reading:
        return revise(Schedule.parse(call.now, ""), text, call.now, self.default_time)

    def _read(self, call: Call, args: Args, reminder: Reminder, words: str) -> Reading:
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


async def _skipping_next(call: Call, series: Reminder) -> list[Reminder]:
    """The series without its next occurrence."""
    made = [r for r in await store.pending(call.database, call.chat) if r.request == call.request]
    # A correction of this request finds it skipped already.
    return [series if made else advanced(series, call.now) or series]


async def _one_occurrence(call: Call, series: Reminder) -> Reminder:
    """A second "später" moves the same one again."""
    # After a correction, the one that this request made is about to be taken back.
    made = [r for r in await store.put_off_from(call.database, series) if r.request != call.request]
    new = replace(series, id=None, request=call.request, put_off_from=series.id)
    return made[0] if made else new
