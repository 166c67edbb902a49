"""Telegram's ids for anonymous admins, channels and its own service are nobody's."""

import pytest

from bot.config.schema import Settings
from bot.people.access import Access, AccessRole, grant
from tests.support.fake_telegram import FakeTelegram
from tests.support.program import serving
from tests.support.talk import Talk

SHARED = ["telegram:1087968824", "telegram:136817688", "telegram:777000"]


@pytest.mark.parametrize("shared", SHARED)
def test_only_the_group_lets_it_in(shared):
    entries = [shared, "telegram:1*", "telegram:7*"]
    access = Access([shared], [*entries, "telegram:-1"], entries)
    assert not access.admins
    assert not access.allows(shared, "telegram:-2")
    assert not access.allows(shared, shared)
    assert not access.is_among(shared, ("admins", *entries))
    assert access.allows(shared, "telegram:-1")
    assert not access.is_guest(shared, "telegram:-1")


async def test_commands_refuse_it_and_an_earlier_grant_is_void(tmp_path):
    async with Talk(tmp_path) as talk:
        for shared in SHARED:
            for command in (f"/erlauben {shared}", f"/sperren {shared.partition(':')[2]}"):
                assert "ist keine Person" in (await talk.say(command, "admin")).text.plain
        assert await talk.column("SELECT chat FROM grants") == []

        async with talk.app.database.transaction() as writer:
            await grant(writer, SHARED[0], AccessRole.ALLOWED)
        await talk.restart()
        assert not talk.app.access.allows(SHARED[0], "telegram:-2")


def test_a_skill_limited_to_it_gets_a_warning():
    server = {"command": "serve", "tools": {"open": {"only_for": [SHARED[1]]}}}
    [warning] = Settings.model_validate({"mcp": {"door": server}}).warnings()
    assert warning.startswith(f"{SHARED[1]} in mcp.door.tools.open.only_for is ignored")


async def test_a_config_with_it_starts_warns_and_names_only_the_group(tmp_path):
    access = f'[access]\nallow = ["{SHARED[0]}"]\n'
    async with FakeTelegram() as telegram, serving(tmp_path, access + telegram.config):
        admin, group = telegram.person(1087968824), telegram.group()
        admin.user["is_bot"] = True
        as_group = {"chat": group, "sender_chat": {"id": group.number, "type": group.kind}}
        answer = await admin.ask("@gemerkt_bot Was kostet eine Waffel?", **as_group)
    assert "privat" in answer.text
    assert answer.styled == [("code", group.id)]
    assert f"{SHARED[0]} in access.allow is ignored" in (tmp_path / "bot.log").read_text()
