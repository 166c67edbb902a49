"""One person on both messengers: the real program, the fake Bot API and the real Synapse."""

from bot.people import codes
from tests.support.fake_telegram import FakeTelegram
from tests.support.matrix_people import mention_of


async def test_a_telegram_and_a_matrix_account_become_one_person(program, account, anna, ben):
    async with FakeTelegram() as telegram:
        phone, family = telegram.person(4711), telegram.group()
        family.members.add(4711)
        await program.start(anna.sender, ben.sender, phone.id, more=telegram.config)
        room, club = await anna.room_with(account), await anna.room_with(account, ben)

        await phone.ask("@gemerkt_bot Setz Zelt auf die Packliste", chat=family)
        await anna.say(club, f"{account.id}: notiz: Training in Halle Nord", mention_of(account))
        await anna.hear(club)
        await phone.ask("Setz Milch und Brot auf die Einkaufsliste")
        await anna.ask(room, "Setz Milch und Käse auf die Einkaufsliste")

        code = codes.SHAPE.search(await anna.ask(room, "!verbinden"))[0]
        assert "Bestätige" in (await phone.ask(f"/verbinden {code}")).text
        question = await anna.hear(room)
        assert phone.id in question.body
        await anna.react(room, question.event_id, "👍")
        assert "Verbunden" in (await anna.hear(room)).body
        assert anna.sender in (await phone.chat.reply()).text

        shopping = await anna.ask(room, "Zeig die Einkaufsliste")
        assert [shopping.count(item) for item in ("Milch", "Brot", "Käse")] == [1, 1, 1]
        assert "Zelt" in await anna.ask(room, "Zeig die Packliste")

        await anna.ask(room, "Erinnere mich in 4 Sekunden an den Tee")
        assert "Halle Nord" in (await phone.ask("Notizen finden: Training")).text
        reminder = await phone.chat.reply()
        assert "Tee" in reminder.text
        phone.press(reminder, "Erledigt")
        assert "Erledigt" in (await phone.chat.reply()).text
        # A chat is answered in order, so the reminder did not come here as well.
        assert "Halle Nord" in await anna.ask(room, "Notizen finden: Training")

        await phone.ask("Erinnere mich in 4 Sekunden an den Kuchen")
        await anna.ask(room, "!sprache")
        reminder = await anna.hear(room)
        assert "Kuchen" in reminder.body
        assert reminder.source["content"]["m.mentions"] == {"user_ids": [anna.id]}

        await ben.say(club, f"{account.id}: hallo", mention_of(account))
        while "Hallo" not in (await ben.hear(club)).body:
            pass
        asked = await phone.ask("Erinnere Ben in 8 Sekunden an das Paket")
        assert "wo es alle sehen" in asked.text
        assert "(für " in (await phone.ask("ja")).text
        reminder = await ben.hear(club)
        assert "Paket" in reminder.body
        assert reminder.source["content"]["m.mentions"] == {"user_ids": [ben.id]}

        assert "Hier bleiben" in await anna.ask(room, "!trennen")
        await anna.ask(room, "ja")
        assert "getrennt" in (await phone.chat.reply()).text
        assert "Brot" in await anna.ask(room, "Zeig die Einkaufsliste")
        assert "Brot" not in (await phone.ask("Zeig die Einkaufsliste")).text
        await program.stop()
