"""`reminders.edit`: changes a reminder's lead times, text, rhythm or pauses, or a standing wish.

The base model's label says which of these a request is.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from datetime import time
from functools import partial

from skills.core.call import Args, Call, Value
from skills.core.skill import Argument, Ask, Proposal, Result, Support
from skills.core.values import Ids
from skills.language.reply import Text
from skills.language.times.format import explain
from skills.language.times.leads import Lead
from skills.language.times.parse import read_period, revise
from skills.language.times.result import Problem
from skills.language.times.schedule import Schedule
from skills.language.vocabulary import any_listed
from skills.language.words import is_question, shorten, words_of
from skills.reminders import feed_leads, leads, preferences, replies, store
from skills.reminders.add import LONGEST_TEXT
from skills.reminders.arguments import Label, subject_in_answer
from skills.reminders.occurrences import at, planned
from skills.reminders.select import (
    ReminderSelection,
    about,
    ask_which,
    has_terms,
    ids_of,
    just_set,
    select,
)
from skills.reminders.store import Reminder
from skills.reminders.time_argument import could_be_time

Change = Callable[[Call, Reminder, str], Reminder | Text]
"""Takes the words for the new value. Returns the changed reminder, or why they will not do."""


def _add_leads(call: Call, reminder: Reminder, words: str) -> Reminder | Text:
    said = leads.read(words, brief=True)
    if leads.is_unwanted(words):
        return leads.without(
            reminder, [Lead.parse(one) for one in said.split()] or reminder.lead_times
        )
    if not said:
        return call.language.say("reminders.how_long_before", text=shorten(reminder.text))
    return leads.added(call, reminder, said)


def _rename(call: Call, reminder: Reminder, words: str) -> Reminder | Text:
    if not (text := subject_in_answer(words).strip("„“\"'")):
        return call.language.say("reminders.what_instead", text=shorten(reminder.text))
    if len(text) > LONGEST_TEXT:
        return call.language.say("reminders.too_long", most=LONGEST_TEXT)
    return replace(reminder, text=text)


def _repeat(call: Call, reminder: Reminder, words: str) -> Reminder | Text:
    current = Schedule.parse(reminder.moment.astimezone(call.now.tzinfo), reminder.rule)
    reading = revise(current, words, call.now, current.first.time())
    if reading.schedule is None:
        problem = reading.problem if reading.problem is not Problem.MISSING else None
        why = explain(problem, call.language, time()) if problem else ""
        question = call.language.say("reminders.how_often", text=shorten(reminder.text))
        return Text.join((why, question), " ")
    return _with_schedule(call, reminder, reading.schedule)


def _pause(call: Call, reminder: Reminder, words: str) -> Reminder | Text:
    if period := read_period(words, call.now):
        try:
            return _with_schedule(call, reminder, reminder.schedule.paused(*period))
        except ValueError:
            return call.language.say("reminders.pause_too_long", text=shorten(reminder.text))
    return call.language.say("reminders.pause_when")


def _resume(call: Call, reminder: Reminder, _: str) -> Reminder | Text:
    return _with_schedule(call, reminder, reminder.schedule.resumed(call.now))


def _with_schedule(call: Call, reminder: Reminder, schedule: Schedule) -> Reminder:
    return at(replace(reminder, rule=schedule.rule), schedule.first, call.now)


# For each label: the slot with the new value, and what is done with it.
_CHANGES: dict[str, tuple[str, Change]] = {
    Label.LEAD: ("lead", _add_leads),
    Label.RENAME: ("new", _rename),
    Label.REPEAT: ("time", _repeat),
    Label.PAUSE: ("time", _pause),
    Label.RESUME: ("time", _resume),
}
LABELS = (*_CHANGES, *preferences.LABELS)
_OF_SERIES = (Label.PAUSE, Label.RESUME)
ARGUMENTS = (
    Argument(name="which", required=False),
    Argument(name="lead", required=False, accepts=leads.could_be_lead),
    Argument(name="new", required=False, accepts=lambda text: not is_question(text)),
    Argument(name="time", required=False, accepts=could_be_time),
)


def proposers() -> dict[str, Callable[[Call], Awaitable[Proposal]]]:
    return {label: partial(_propose, label) for label in LABELS}


async def _propose(label: str, call: Call) -> Proposal:
    args: Args = {"_change": label}
    if label in preferences.LABELS:
        return Proposal(call.language.say(f"reminders.action_{_name(label)}"), args=args)
    which = await _which(call, label)
    if label == Label.LEAD and await feed_leads.is_meant(call, which):
        action = call.language.say("reminders.action_lead", text=shorten(which))
        return Proposal(action, Support.MATCH, args)
    selected = await _select(call, label, which)
    if isinstance(selected, Result):
        return Proposal(support=Support.NONE, args=args)
    texts = shorten(", ".join(reminder.text for reminder in selected.reminders))
    action = call.language.say(f"reminders.action_{_name(label)}", text=texts)
    is_named = has_terms(which) and about(selected.reminders, which)
    if label == Label.PAUSE and not (is_named or (await call.tagged(label)).named("time")):
        return Proposal(action, Support.NONE, args)
    return Proposal(action, Support.MATCH if is_named else Support.OPEN, args)


async def understand(call: Call) -> Args | Ask | Result:
    args: dict[str, Value] = dict(call.args)
    # A model's tool call has no sentence, only the argument for one of the changes.
    given = [label for label, (slot, _) in _CHANGES.items() if slot in args and not call.text]
    label = str(args.setdefault("_change", await call.likeliest(given or LABELS)))
    if label in preferences.LABELS:
        return await preferences.understand(call, label, args)
    if label == Label.LEAD and "ids" not in args:
        which = str(args.get(feed_leads.SUBJECT) or args.get("which") or await _which(call, label))
        if await feed_leads.is_meant(call, which):
            return feed_leads.understand(call, args | {feed_leads.SUBJECT: which})
    return await _understand_change(call, label, args)


async def _understand_change(call: Call, label: str, args: dict[str, Value]) -> Args | Ask | Result:
    slot, change = _CHANGES[label]
    if "ids" not in args:
        selected = await _select(call, label, str(args.get("which") or await _which(call, label)))
        if isinstance(selected, Result):
            return selected
        if not selected.certain:
            return ask_which(call, "reminders.edit_which", selected.reminders, args)
        args["ids"] = ids_of(selected.reminders)
    if slot not in args:
        # The grammar finds a lead time better than the tagger, which may cut it short.
        is_whole = label == Label.LEAD and (leads.read(call.text) or leads.is_unwanted(call.text))
        tagged = await call.tagged(label)
        args[slot] = call.text if is_whole else tagged.stretch(slot)
        if label == Label.RENAME and not args[slot] and tagged.named("more"):
            texts = [reminder.text for reminder in await _chosen(call, args)]
            args[slot] = ", ".join((*texts, tagged.stretch("more")))
    for reminder in await _chosen(call, args):
        if reminder.feed and label != Label.LEAD:
            return Result(call.language.say("reminders.elsewhere"))
        if isinstance(question := change(call, reminder, str(args[slot])), Text):
            return Ask(question, slot, {k: v for k, v in args.items() if k != slot})
    return args


async def run(call: Call) -> Result:
    label = str(call.args["_change"])
    if label in preferences.LABELS:
        return await preferences.run(call, label)
    if feed_leads.SUBJECT in call.args:
        return await feed_leads.run(call)
    slot, change = _CHANGES[label]
    results = (change(call, one, str(call.args[slot])) for one in await _chosen(call, call.args))
    changed = [
        planned(replace(one, changed_at=call.now.timestamp()), call.now)
        for one in results
        if isinstance(one, Reminder)
    ]
    if not changed:
        return Result(call.language.say("reminders.gone"), failed=True)
    return Result(
        replies.counted(call, "reminders.edited", changed),
        partial(store.change, chat=call.chat, saved=changed),
    )


async def amend(call: Call, meant: str) -> Args | None:
    """Read "nein, zwei Stunden vorher" as the new value."""
    label = str(call.args.get("_change"))
    if label not in _CHANGES or feed_leads.SUBJECT in call.args:
        return {**call.args, "lead": meant} if leads.read(meant, brief=True) else None
    slot, change = _CHANGES[label]
    outcomes = [change(call, one, meant) for one in await _chosen(call, call.args)]
    fits = outcomes and all(isinstance(outcome, Reminder) for outcome in outcomes)
    return {**call.args, slot: meant} if fits else None


async def _chosen(call: Call, args: Args) -> Sequence[Reminder]:
    return await store.as_before(call, Ids.of(args.get("ids")).numbers)


async def _which(call: Call, label: str) -> str:
    return (await call.tagged(label)).joined("what", "old")


async def _select(call: Call, label: str, which: str) -> ReminderSelection | Result:
    """Return the reminders that the words name. "mach das jede Woche" means the one just set."""
    is_unnamed = not (has_terms(which) or "which" in call.args)
    words = words_of(call.text)
    points = any_listed(words, "reminder_last") and not any_listed(words, "reminder_all")
    if is_unnamed and (points or label not in _OF_SERIES) and (last := await just_set(call)):
        selected: ReminderSelection | Result = ReminderSelection(last)
    elif is_unnamed and label in _OF_SERIES:
        selected = ReminderSelection(await store.pending(call.database, call.chat))
    else:
        selected = await select(call, which, several=label in _OF_SERIES)
    if isinstance(selected, Result) or label not in _OF_SERIES:
        return selected
    series = [one for one in selected.reminders if one.rule]
    if not series:
        return Result(call.language.say("reminders.no_series"))
    return ReminderSelection(series, selected.certain or len(series) == 1)


def _name(label: str) -> str:
    return label.partition(".")[2]
