from tests.skills.notes.support import SKILLS, ask, call_of, save

CHATS = "SELECT chat FROM notes"


async def test_only_groups_with_a_hit_are_asked_about(talk):
    await save(talk, "Türcode 4711", group="family")
    await save(talk, "Ball liegt im Schuppen", group="club")
    await save(talk, "Türcode 1234", sender="ben")
    asked = []

    async def is_member(chat, sender):
        asked.append(chat)
        return True

    talk.app.services.groups.messengers["test"] = is_member
    reply = await ask(talk, "Wie ist der Türcode?")
    assert ("4711" in reply, "1234" in reply, asked) == (True, False, ["test:family"])


async def test_an_undo_state_without_a_chat_restores_to_this_one(talk):
    state = [{"id": 7, "sender": "test:anna", "request": "r", "text": "Tee", "created_at": 0}]
    result = await SKILLS["notes.delete"].undo(call_of(talk, "rückgängig", state=state))
    async with talk.app.database.transaction() as writer:
        await result.write(writer)
    assert await talk.column(CHATS) == ["test:anna"]
