"""The other tests are worth only as much as the fake is strict."""

import asyncio

import pytest
from telegram import Bot, InlineKeyboardButton, InlineKeyboardMarkup, MessageEntity
from telegram.error import BadRequest, Conflict

from tests.support.fake_telegram import spec


@pytest.fixture
async def client(telegram):
    async with Bot(telegram.token, base_url=f"{telegram.url}/bot") as bot:
        yield bot


async def test_it_refuses_what_telegram_refuses(client, anna):
    button = InlineKeyboardButton("Ja", callback_data="ü" * 33)
    refused = {
        "too long": {"text": "😀" * 2049},
        "empty": {"text": "\n"},
        "entities": {"text": "😀", "entities": [MessageEntity("bold", 0, 1)]},
        "data_invalid": {"text": "a", "reply_markup": InlineKeyboardMarkup.from_button(button)},
        "thread not found": {"text": "a", "message_thread_id": 5},
        "replied not found": {"text": "a", "reply_to_message_id": 5},
    }
    for reason, parameters in refused.items():
        with pytest.raises(BadRequest, match=reason):
            await client.send_message(anna.chat.number, **parameters)
    with pytest.raises(BadRequest, match="command_invalid"):
        await client.set_my_commands([("löschen", "Löscht")])


async def test_an_offset_destroys_all_below_it(client, telegram, anna):
    anna.say("eins")
    assert await client.get_updates() == await client.get_updates() != ()
    await client.get_updates(offset=telegram.next_update_id)
    assert await client.get_updates() == ()


async def test_a_second_poll_ends_the_first(client, telegram):
    first = asyncio.create_task(client.get_updates(timeout=20))
    await telegram.until(lambda: telegram.requests["getUpdates"])
    async with Bot(telegram.token, base_url=f"{telegram.url}/bot") as rival:
        await rival.get_updates()
    with pytest.raises(Conflict):
        await first


@pytest.mark.skipif(not spec.SPEC_FILE.is_file(), reason="no copy of the Bot API's specification")
def test_it_notices_requests_outside_the_specification():
    assert spec.violations("sendMessage", {"chat_id": 1, "colour": 1, "entities": [{}]}) == [
        "sendMessage lacks text",
        "sendMessage has no colour",
        "sendMessage.entities is no Array of MessageEntity",
    ]
