"""A sender's standing wishes: the default lead time, and whose reminders they refuse."""

from functools import partial
from typing import Any

from skills.core import contacts
from skills.core.call import Args, Call
from skills.core.skill import Ask, Result
from skills.core.storage import Writer
from skills.language.reply import Text
from skills.language.words import shorten
from skills.reminders import leads, replies, store
from skills.reminders.arguments import Label

LABELS = (Label.DEFAULT_LEAD, Label.REFUSE, Label.ACCEPT)


async def understand(call: Call, label: str, args: Args) -> Args | Ask | Result:
    if label != Label.DEFAULT_LEAD:
        name = (await call.tagged(label)).joined(contacts.WHO)
        return {**args, "who": name}
    said = str(args.get("lead", call.text))
    if leads.read(said, brief=True) or leads.is_unwanted(said):
        return {**args, "lead": said}
    return Ask(call.language.say("reminders.default_how_long"), "lead", {"_change": label})


async def run(call: Call, label: str) -> Result:
    return await (_set_default(call) if label == Label.DEFAULT_LEAD else _set_refusal(call, label))


async def undo(call: Call) -> Result:
    async def write(writer: Writer) -> None:
        if "default" in call.state:
            await leads.set_default(writer, call.sender, call.state["default"])
        else:
            await contacts.set_refused(writer, call.sender, call.state["refused"])

    return Result(call.language.say("reminders.wish_undone"), write)


async def _set_default(call: Call) -> Result:
    said = str(call.args["lead"])
    chosen = "" if leads.is_unwanted(said) else leads.read(said, brief=True)
    chosen = leads.joined(chosen.split()[: leads.MOST_LEADS])

    async def write(writer: Writer) -> dict[str, Any]:
        before = await leads.default_of(writer, call.sender)
        await leads.set_default(writer, call.sender, chosen)
        return {"default": before}

    key = "reminders.default_set" if chosen else "reminders.default_off"
    return Result(call.language.say(key, leads=replies.spelled_leads(call, chosen)), write)


async def _set_refusal(call: Call, label: str) -> Result:
    say, name = call.language.say, str(call.args["who"])
    people = contacts.named(await call.groups.contacts(call), name) if name else []
    if name and not people:
        return Result(say("contacts.nobody", name=shorten(name)), failed=True)
    ids = [person.id for person in people] or [contacts.EVERYONE]
    before = await contacts.refused_by(call.database, call.sender)
    if label == Label.REFUSE:
        after, key = [*before, *ids], "refuses"
    else:
        after, key = [one for one in before if name and one not in ids], "accepts"
    if key == "accepts" and contacts.EVERYONE in after:
        others = await call.groups.contacts(call)
        after = [one.id for one in others if one.id not in (*ids, call.sender)]
    pending = await store.for_recipient(call.database, call.sender)
    waiting = sum(not {contacts.EVERYONE, one.sender}.isdisjoint(after) for one in pending)
    text = say(f"reminders.{key}_one" if name else f"reminders.{key}_all", name=shorten(name))
    silenced = say("reminders.silenced", count=waiting) if waiting and key == "refuses" else ""
    return Result(Text.join((text, silenced)), partial(_write_refused, call=call, after=after))


async def _write_refused(writer: Writer, call: Call, after: list[str]) -> dict[str, Any]:
    before = await contacts.refused_by(writer, call.sender)
    await contacts.set_refused(writer, call.sender, after)
    return {"refused": before}
