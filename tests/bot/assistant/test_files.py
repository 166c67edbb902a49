"""Documents, calendar files and guests' media in the chat, through the real assistant."""

from datetime import timedelta

import pytest

from bot.assistant.handoff.store import HELD_FOR
from bot.channels.base import DownloadError
from bot.repair.messages import direct_delivery, tell_admins
from skills.core.message import FileReference
from tests.support.scripted_speech import TONE
from tests.support.talk import START, Talk

PRICES = "Leistung;Preis\nÖlwechsel;89,00 €\nInspektion;199,00 €\n".encode()
OIL = "frage: Was kostet ein Ölwechsel?"


class Sharing(Talk):
    def __init__(self, folder):
        self.folder = folder / "files"
        (self.folder / "public").mkdir(parents=True)
        knowledge = {"folder": self.folder, "public": "public"}
        super().__init__(folder, knowledge=knowledge, speech={"model": "none"})
        self.files, self.downloaded = [], []

    async def __aenter__(self):
        await super().__aenter__()
        self.app.services.downloads.messengers["test"] = self._download
        return self

    async def _download(self, file, _):
        self.downloaded.append(file.name)
        if (content := self.files[int(file.source)]) is None:
            raise DownloadError("HTTP 404")
        return content

    async def send(self, name, content, sender="admin", text="", group=None, **claims):
        file = FileReference(source=str(len(self.files)), name=name, **claims)
        self.files.append(content)
        return await self.say(text, sender, group, attachment=file.kind, file=file)

    async def text(self, text, sender="admin"):
        return (await self.say(text, sender)).text.plain

    @property
    def stored(self):
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return {path.relative_to(self.folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
async def talk(tmp_path):
    async with Sharing(tmp_path) as talk:
        yield talk


async def test_a_document_is_private_unless_the_admin_chooses_otherwise(talk):
    offer = await talk.send("preise.csv", PRICES, text="Hier die neuen Preise")
    assert (offer.status, talk.stored) == ("confirm", {})
    assert "als preise.csv in den Wissensordner.\nGäste sehen sie nicht." in offer.text.plain
    await talk.restart()
    assert "2 Tabellenzeilen. Der Anfang: „Leistung: Ölwechsel" in await talk.text("ja")
    assert ["89,00" in await talk.text(OIL, who) for who in ("anna", "guest")] == [True, False]

    offer = await talk.send("preise.csv", PRICES)
    button = {"pressed": True, "question": offer.question}
    public = await talk.say(offer.buttons[-1].answer, "admin", **button)
    assert "als public/preise.csv in den Wissensordner.\nAuch Gäste" in public.text.plain
    assert "ersetzt" in await talk.text("nein, privat")
    assert "ersetzt" not in await talk.text("ja, öffentlich")
    await talk.text("ja")
    assert talk.stored == {"preise.csv": PRICES, "public/preise.csv": PRICES}
    assert "89,00" in await talk.text(OIL, "guest")
    assert "als public/a.md" in (await talk.send("a.md", b"Text.", text="für Gäste")).text.plain


async def test_a_file_is_replaced_only_if_the_confirmation_said_so(talk):
    path = talk.folder / "a_b.md"
    await talk.send("a:b.md", b"Neu.")
    path.write_bytes(b"Alt.")
    assert "ersetzt" in await talk.text("ja")
    await talk.text("nein")
    assert talk.stored == {"a_b.md": b"Alt."}
    await talk.send("a:b.md", b"Neu.")
    assert "1 Absatz" in await talk.text("ja")
    assert talk.stored == {"a_b.md": b"Neu."}

    # As after a kill between writing the file and the commit.
    await talk.send("c.md", b"Neu.")
    (talk.folder / "c.md").write_bytes(b"Neu.")
    assert "Abgelegt" in await talk.text("ja")


async def test_a_bad_file_is_refused_with_the_cause(talk):
    for name, content, claims, cause in (
        *((name, PRICES, {}, "Dateinamen") for name in ("../x.csv", "..\\x.csv", ".x.csv", "")),
        ("ä" * 100 + ".csv", PRICES, {}, "Dateinamen"),
        ("x.exe", PRICES, {}, "save it as"),
        ("huge.csv", PRICES, {"size": 20_000_001}, "20 MB"),
        ("gone.csv", None, {}, "herunterladen"),
        ("empty.md", b"", {}, "empty.md: "),
        ("zip.csv", b"PK\x03\x04", {}, "zip.csv: is a workbook or an archive"),
    ):
        refusal = await talk.send(name, content, **claims)
        assert (refusal.status, cause in refusal.text.plain) == ("error", True), name
    await talk.text("ja")
    assert (talk.stored, talk.downloaded) == ({}, ["gone.csv", "empty.md", "zip.csv"])


async def test_nothing_is_downloaded_for_others_or_beside_a_request(talk):
    for sender, group in (("anna", None), ("guest", None), ("admin", "family")):
        refusal = await talk.send("preise.csv", PRICES, sender, group=group)
        assert "nur ein Admin" in refusal.text.plain
    assert "nur ein Admin" in (await talk.send("a.ics", b"", "guest")).text.plain
    await talk.send("a.ics", b"", "stranger")
    for sender in ("anna", "admin"):
        noted = await talk.send("preise.csv", PRICES, sender, "notiz: Preise prüfen")
        assert (noted.skill, "nicht geöffnet" in noted.text.plain) == ("notes.add", True)
    assert talk.downloaded == []


async def test_a_guests_media_goes_along_only_if_the_staff_are_needed(talk):
    (talk.folder / "public" / "preise.csv").write_bytes(PRICES)
    photo = {"media_type": "image/jpeg"}
    answered = await talk.send("a", b"JPEG", "guest", "Was kostet ein Ölwechsel?", **photo)
    assert ("89,00" in answered.text.plain, answered.notices, talk.downloaded) == (True, (), [])

    [asked] = (await talk.send("b", b"JPEG", "guest", "frage: Was ist das?", **photo)).notices
    [added] = (await talk.send("c", b"PNG", "guest", media_type="image/png")).notices
    assert (asked.media.content, added.media.content) == (b"JPEG", b"PNG")
    assert (asked.about, "(Foto)" in added.text.plain) == (added.about, True)

    file = FileReference(source=str(len(talk.files)), media_type="audio/ogg")
    talk.files.append(TONE)
    words = "Was kostet ein Heckspoiler?"
    heard = await talk.say(words, "guest2", attachment=file.kind, file=file, transcript=words)
    assert (words in heard.notices[0].text.plain, heard.notices[0].media.content) == (True, TONE)

    large = await talk.send("d", b"", "guest", size=10_000_001, **photo)
    assert ("10 MB" in large.text.plain, large.notices) == (True, ())
    gone = await talk.send("e", None, "guest", "Hier ist der Kratzer", **photo)
    assert ("nicht laden" in gone.text.plain, gone.notices[0].media) == (True, None)
    assert (await talk.send("f", b"JPEG", "anna", **photo)).notices == ()
    assert not {"d", "f"} & set(talk.downloaded)


async def test_a_photo_waits_with_a_question_that_got_suggestions(talk):
    rows = "Leistung;Preis\nBremsbeläge vorne;139,00 €\nBremsbeläge hinten;119,00 €\n"
    (talk.folder / "public" / "preise.csv").write_text(rows, encoding="utf-8")
    for guest in ("guest1", "guest2"):
        text = "frage: Was kosten Bremsbeläge für den Anhänger?"
        asked = await talk.send(guest, guest.encode(), guest, text, media_type="image/jpeg")
        assert (asked.status, talk.downloaded) == ("asked", [])
    [declined] = (await talk.say("keine davon", "guest1")).notices
    overdue = []
    deliver = direct_delivery(talk.app.services, "test:admin", overdue.append)
    await tell_admins(talk.app.services, deliver, talk.now + HELD_FOR)
    assert [one.media.content for one in (declined, *overdue)] == [b"guest1", b"guest2"]


def calendar(*events):
    lines = (f"BEGIN:VEVENT\nUID:{n}\n{event}\nEND:VEVENT\n" for n, event in enumerate(events))
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{''.join(lines)}END:VCALENDAR\n".encode()


async def test_appointments_are_imported_once_and_undone_together(talk):
    await talk.text("Erinnere mich jeden Montag um 18 Uhr an Chor", "anna")
    file = calendar(
        "SUMMARY:Vorbei\nDTSTART:20260320T100000Z",
        "SUMMARY:Zahnarzt\nDTSTART:20260326T090000Z\nDTEND:20260326T093000Z",
        "SUMMARY:Sperrmüll\nDTSTART;VALUE=DATE:20260402",
        "SUMMARY:Chor\nDTSTART;TZID=Europe/Berlin:20260330T180000\nRRULE:FREQ=WEEKLY;COUNT=3",
    )
    texts = "SELECT text FROM reminders ORDER BY due"
    offer = (await talk.send("termine.ics", file, "anna")).text.plain
    assert all(part in offer for part in ("2 Termine aus", "10:00", "10:30", "3 Termine sind"))
    assert await talk.column(texts) == ["Chor"]
    await talk.text("ja", "anna")
    assert await talk.column(texts) == ["Zahnarzt", "Chor", "Sperrmüll"]
    assert "keine neuen" in (await talk.send("termine.ics", file, "anna")).text.plain
    await talk.text("rückgängig", "anna")
    assert await talk.column(texts) == ["Chor"]


async def test_a_long_calendar_is_imported_in_parts_and_a_broken_one_not_at_all(talk):
    file = calendar("SUMMARY:Gießen\nDTSTART:20260326T070000Z\nRRULE:FREQ=DAILY;COUNT=60")
    for count in (50, 10):
        offer = await talk.send("plan", file, "anna", media_type="text/calendar")
        assert ("Mehr als 50" in offer.text.plain) == (count == 50)
        assert f"{count} Termine eingetragen" in await talk.text("ja", "anna")
    talk.now = START + timedelta(days=1)
    assert len(await talk.due()) == 1
    assert "cut off" in (await talk.send("plan.ics", file[:-20], "anna")).text.plain
