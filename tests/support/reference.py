"""The reference conversation, for any way of reaching the bot."""

import re

KAISER = "Kaiser zurückrufen wegen Schulung"
MUELLER = "Müller will ein Angebot"


def number_of(label, reply):
    return re.search(rf"^(\d+)\. {label}", reply, re.MULTILINE)[1]


async def play_reference(say, say_as_other, restart):
    """`say` and `say_as_other` send a text as two senders and return the reply as plain text."""
    assert KAISER in await say(f"notiz: {KAISER}")
    question = await say("Und Kaiser?")
    assert KAISER not in question

    taught = await say(number_of("Notizen finden", question))
    assert KAISER in taught
    assert taught.endswith(
        "Gemerkt: „Und Kaiser?“ heißt für mich ab jetzt Notizen finden. "
        "(„vergiss das“ macht es rückgängig)"
    )

    await restart()

    at_once = await say("Und Kaiser?")
    assert KAISER in at_once
    assert "Gemerkt" not in at_once

    await say_as_other("notiz: Kaiser hat Geburtstag")
    unaffected = await say_as_other("Und Kaiser?")
    assert number_of("Notizen finden", unaffected)
    assert "Geburtstag" not in unaffected

    assert "Notizen zu" not in await say("Und Müller?")
    await say(f"notiz: {MUELLER}")
    generalised = await say("Und Müller?")
    assert MUELLER in generalised
    assert KAISER not in generalised

    assert "Nr. 1: „Und Kaiser?“ → Notizen finden (2 Treffer)" in await say("was hast du gelernt?")
    assert "Vergessen: „Und Kaiser?“" in await say("vergiss das")
    assert await say("Und Kaiser?") == question

    confirmation = await say("nein, ich meinte Notizen löschen")
    assert KAISER in confirmation
    assert "heißt für mich ab jetzt Notizen löschen" in confirmation
    await say("nein")
    assert KAISER in await say("Notizen finden: Kaiser")
