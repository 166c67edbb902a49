"""Against an independent client that is cross-signed and excludes devices that are not."""

import shutil
from dataclasses import replace

import pytest

from skills.core.message import Attachment
from tests.support.matrix_bot import QUICK
from tests.support.matrix_people import in_thread, register, reply_to
from tests.support.matrix_strict_client import strict_person
from tests.support.reference import KAISER, number_of

pytestmark = pytest.mark.skipif(
    not (shutil.which("node") and shutil.which("npm")),
    reason="cross-signing is not checked with matrix-js-sdk, which needs Node 20 and npm",
)


@pytest.fixture
async def erika(synapse, tmp_path):
    account = await register(synapse.url, "erika")
    async with strict_person(synapse.url, account, tmp_path / "client.log") as person:
        yield person


async def test_a_conversation_with_reactions_a_thread_and_a_reply(program, account, erika):
    await program.start(erika.sender)
    room = await erika.room_with(account)

    async def hear(thread=None):
        answer = await erika.hear(room, account)
        assert (answer["failure"], answer["thread"]) == (None, thread)
        return answer["id"], answer["content"]["body"]

    root = await erika.say(room, f"notiz: {KAISER}")
    assert KAISER in (await hear())[1]

    await erika.say(room, "Und Kaiser?", in_thread(root))
    question, choices = await hear(thread=root)
    number = int(number_of("Notizen finden", choices))
    await erika.react(room, question, (await erika.reactions_to(question, number))[number - 1])
    _, taught = await hear(thread=root)
    assert KAISER in taught
    assert "Gemerkt" in taught

    await erika.say(room, "Notizen löschen: Kaiser")
    confirmation, _ = await hear()
    await erika.say(room, "ja", reply_to(confirmation))
    assert "gelöscht" in (await hear())[1].lower()


async def test_nothing_gets_through_until_the_device_is_signed(stopped_bot, erika, proxy):
    bot = stopped_bot

    async def exchange():
        """What the bot reads of a question, and Erika of the answer."""
        await erika.say(room, "Frage")
        question = await bot.next()
        await bot.send(room, "Antwort")
        answer = await erika.hear(room, bot)
        return question.attachment or question.text, answer["failure"] or answer["content"]["body"]

    no_cross_signing = proxy.fail("/device_signing/", 404, {"errcode": "M_UNRECOGNIZED"})
    await bot.start(timing=replace(QUICK, key_patience=0.3))
    room = await erika.room_with(bot)
    assert await exchange() == (Attachment.UNDECRYPTABLE, "UNSIGNED_SENDER_DEVICE")

    no_cross_signing.end()
    await bot.restart()
    await erika.sees_signed(bot, bot.login["device"])
    assert await exchange() == ("Frage", "Antwort")

    await bot.stop()
    bot.lose("keys-*.db")
    await bot.start()
    await erika.sees_signed(bot, bot.login["device"])
    assert await exchange() == ("Frage", "Antwort")
