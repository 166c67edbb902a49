"""Finds the person whom a reminder or a to-do is for, and stores who refuses those from whom."""

import json
from collections.abc import Sequence

from rapidfuzz.distance import OSA

from skills.core.call import Args, Call, Contact, Value
from skills.core.skill import Ask, Result
from skills.core.storage import OWN, Reader, Table, Writer
from skills.language.numbers import read_choice
from skills.language.reply import Button, Text
from skills.language.vocabulary import is_content, word_list
from skills.language.words import shorten, words_of

TABLES = (
    Table(
        "refusals",
        moves_with_chat=False,
        personal=OWN,
        person_columns=("sender", "refused"),
        unlinking=(
            "INSERT OR IGNORE INTO refusals SELECT ?2, refused FROM refusals WHERE sender = ?1"
            " UNION SELECT sender, ?2 FROM refusals WHERE refused = ?1",
        ),
    ),
)

EVERYONE = ""
WHO = "who"
"""The argument with the name as the sender wrote it."""
_CHOSEN, _OFFERED = "_who", "_offered_people"
_MOST_OFFERED = 8
_SHORTEST_WITH_A_TYPO = 5


async def with_person(call: Call, args: Args) -> dict[str, Value] | Ask | Result:
    """Return the arguments with `who` settled on one contact, or without it for the sender."""
    if WHO not in args or _CHOSEN in args:
        return dict(args)
    name, say = str(args[WHO]), call.language.say
    known = {key: value for key, value in args.items() if key not in (WHO, _OFFERED)}
    everyone = [] if call.guest else await call.groups.contacts(call)
    offered = [*json.loads(str(args.get(_OFFERED, "[]"))), call.sender]
    number = read_choice(words_of(name)) if _OFFERED in args else None
    if number and number <= len(offered):
        found = [one for one in everyone if one.id == offered[number - 1]]
        is_self = number == len(offered)
    else:
        found = named(everyone, name)
        is_self = any(word.folded in word_list("oneself") for word in words_of(name))
    if is_self or [one.id for one in found] == [call.sender]:
        return known
    if len(found) != 1:
        opening = say("contacts.ambiguous" if found else "contacts.unknown", name=shorten(name))
        return _which(call, opening, found or resembling(everyone, name) or everyone, known)
    [person] = found
    if await refuses(call.database, person.id, call.sender):
        return Result(say("contacts.refuses", name=person.name), failed=True)
    return known | {WHO: person.name, _CHOSEN: person.id}


async def person_in(call: Call) -> Contact | Result | None:
    """Return the contact that `with_person` settled on, or a refusal if they are out of reach."""
    if _CHOSEN not in call.args:
        return None
    for person in await call.groups.contacts(call):
        is_chosen = person.id == call.args[_CHOSEN]
        if is_chosen and await call.groups.joined_by(person.id, [person.group.chat]):
            return person
    return Result(call.language.say("contacts.gone", name=call.args[WHO]), failed=True)


def for_another(args: Args, name: str) -> Args:
    return {**{key: value for key, value in args.items() if key != _CHOSEN}, WHO: name}


def named(contacts: Sequence[Contact], name: str) -> list[Contact]:
    """Return those whose name has every word of `name`."""
    wanted = _parts(name)
    return [one for one in contacts if wanted and wanted <= _parts(one.name)]


def resembling(contacts: Sequence[Contact], name: str) -> list[Contact]:
    """Return those whom it may mean as a short form or with a typo, to be offered."""

    def is_near(said: str, own: str) -> bool:
        is_typo = len(said) >= _SHORTEST_WITH_A_TYPO and OSA.distance(said, own) == 1
        return is_typo or own.startswith(said) or said.startswith(own)

    return [c for c in contacts if any(is_near(a, b) for a in _parts(name) for b in _parts(c.name))]


async def own_name(call: Call) -> str:
    everyone = await call.groups.contacts(call)
    return next((one.name for one in everyone if one.id == call.sender), call.sender)


async def refuses(database: Reader, person: str, sender: str) -> bool:
    return not {EVERYONE, sender}.isdisjoint(await refused_by(database, person))


async def refused_by(database: Reader, person: str) -> list[str]:
    rows = await database.rows("SELECT refused FROM refusals WHERE sender = ?", person)
    return [row["refused"] for row in rows]


async def set_refused(writer: Writer, person: str, refused: Sequence[str]) -> None:
    await writer.execute("DELETE FROM refusals WHERE sender = ?", person)
    await writer.execute_many(
        "INSERT OR IGNORE INTO refusals (sender, refused) VALUES (?, ?)",
        [(person, one) for one in refused],
    )


def _which(call: Call, opening: Text, contacts: Sequence[Contact], args: Args) -> Ask:
    say = call.language.say
    others = [one for one in contacts if one.id != call.sender][:_MOST_OFFERED]
    names = [one.name for one in others]
    labels = [f"{one.name} ({one.id})" if names.count(one.name) > 1 else one.name for one in others]
    labels.append(say("contacts.oneself").plain)
    lines = [say("offer.line", number=n, name=label) for n, label in enumerate(labels, 1)]
    return Ask(
        Text.join((opening, *lines)),
        WHO,
        {**args, _OFFERED: json.dumps([one.id for one in others])},
        buttons=tuple(Button(line.plain, str(n)) for n, line in enumerate(lines, 1)),
    )


def _parts(name: str) -> set[str]:
    words = words_of(name)
    return {word.folded for word in [w for w in words if is_content(w)] or words}
