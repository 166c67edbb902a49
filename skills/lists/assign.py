"""The part of `lists.add` that gives a to-do to a person.

It goes on the to-do list of a group that both are in, so that either can tick it off.
"""

from dataclasses import replace
from typing import Any

from skills.core import contacts
from skills.core.call import Args, Call
from skills.core.skill import Ask, Notification, Proposal, Result, Support
from skills.core.storage import Writer
from skills.language.words import shorten
from skills.lists import add, replies, select, store, writes
from skills.lists.arguments import Intent, Label
from skills.lists.items import MOST_ON_A_LIST, as_items, matching
from skills.lists.store import List


async def propose(call: Call) -> Proposal:
    args = await _arguments(call)
    name, task = str(args.get(contacts.WHO, "")), args.get("items", "")
    everyone = await call.groups.contacts(call)
    if not (task and contacts.resembling(everyone, name)):
        return Proposal(support=Support.NONE)
    return Proposal(call.language.say("lists.action_assign", name=name, text=task), args=args)


async def understand(call: Call) -> Args | Ask | Result:
    args = call.args
    if not args and await call.likeliest((Intent.ADD, Label.ASSIGN)) == Label.ASSIGN:
        args = await _arguments(call)
    if contacts.WHO not in args:
        return await add.understand(call)
    if "items" not in args:
        return Ask(call.language.say("lists.which_task"), "items", args)
    settled = await contacts.with_person(call, args)
    if isinstance(settled, dict) and contacts.WHO not in settled:
        own_list = {"list": call.language.say("lists.to_do").plain}
        return await add.understand(replace(call, args=own_list | settled))
    return settled


async def run(call: Call) -> Result:
    person, say = await contacts.person_in(call), call.language.say
    if person is None or isinstance(person, Result):
        return person or await add.run(call)
    task, name = str(call.args["items"]), say("lists.to_do").plain
    text = say("lists.assigned_item", text=task, name=person.name).plain
    if refusal := add.past_limits(call, [text]):
        return refusal
    there = replace(call, chat=person.group.chat, group=True)
    target = next(iter(await select.named(there, name)), None)
    items = await store.open_items(call.database, [target.id] if target else [])
    if len(items) >= MOST_ON_A_LIST:
        return Result(say("lists.full", list=name, most=MOST_ON_A_LIST), failed=True)
    # A to-do that is there already is replaced by the one with the name.
    replaced = [item.id for item in matching(as_items(task).words, items)][:1]
    shown = target or List(0, there.chat, call.request, name, removed=False)
    title = replies.title(call, replace(shown, group=None if call.group else person.group.title))

    async def write(writer: Writer) -> dict[str, Any]:
        removed = await writes.remove(writer, there, replaced)
        added = await writes.add(writer, there, target or name, [text], assignee=person.id)
        return {**added, "replaced": removed}

    values = {"name": await contacts.own_name(call), "text": shorten(task), "list": title}
    return Result(
        say("lists.added", list=title, items=text, count=1),
        write,
        notifications=(Notification(person.id, None, "lists.assigned", values),),
    )


async def undo(call: Call) -> Result:
    result = await add.undo(call)
    if (take_back := result.write) is None or "replaced" not in call.state:
        return result

    async def write(writer: Writer) -> None:
        await take_back(writer)
        await writes.undo_remove(writer, call.state["replaced"])

    return replace(result, write=write)


async def _arguments(call: Call) -> Args:
    tagged = await call.tagged(Label.ASSIGN)
    found = {"items": tagged.stretch("task", "item"), contacts.WHO: tagged.stretch(contacts.WHO)}
    return {name: value for name, value in found.items() if value}
