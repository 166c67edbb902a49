import pytest

from tests.skills.notes.support import ask, save
from tests.support.talk import Talk

NOTES = (
    "WLAN-Passwort ist Sonne42",
    "Ersatzschlüssel liegt bei Frau Berg",
    "Ben hat Schuhgröße 31",
    "Code fürs Fahrradschloss 4821",
    "The sofa is 210 cm wide",
)
VECTORS = "SELECT note FROM note_vectors UNION ALL SELECT note FROM note_word_vectors"


def shown(reply):
    return [note for note in NOTES if note in reply]


@pytest.mark.parametrize(
    ("question", "index"),
    [
        ("wifi kennwort", 0),
        ("what's the wifi password?", 0),
        ("Wo ist der Schlüssel", 1),
        ("wo ist der ersatzschlüsel", 1),
        ("Bens Schuhgröße?", 2),
        ("Wie ist der Fahrradcode?", 3),
    ],
)
async def test_a_question_gets_its_note_and_no_other(talk, question, index):
    await save(talk, *NOTES)
    reply = await ask(talk, question)
    assert shown(reply) == [NOTES[index]]
    assert "Ähnlich" not in reply


@pytest.mark.parametrize(
    "question", ["Passwort vom Laptop?", "Welche Schuhgröße hat Mia?", "Mias Schuhgröße?"]
)
async def test_a_near_miss_is_no_answer(talk, question):
    await save(talk, *NOTES)
    assert (await ask(talk, question)).endswith("keine Notiz gefunden.")


async def test_with_nothing_stored_it_says_so(talk):
    assert "keine Notiz" in await ask(talk, "Wo ist der Schlüssel?")


async def test_the_newer_fact_comes_first(talk):
    await save(talk, "Auto steht in der Lindenstraße", "Auto steht im Parkhaus")
    reply = await ask(talk, "Wo steht das Auto?")
    assert reply.index("Parkhaus") < reply.index("Älter:") < reply.index("Lindenstraße")


@pytest.mark.parametrize("text", ["Notizen zu Kaiser", "Und Kaiser?", "Was ist mit Kaiser?"])
async def test_a_name_lists_all_its_notes(talk, text):
    await save(talk, "Kaiser will ein Angebot", "Frau Kaiser mag Tulpen", *NOTES)
    reply = await ask(talk, text)
    assert ("Angebot" in reply, "Tulpen" in reply, "Älter" in reply) == (True, True, False)


async def test_notes_from_before_the_encoder_are_found_by_meaning(tmp_path, encoder):
    async with Talk(tmp_path) as talk:
        await save(talk, *NOTES)
        assert shown(await ask(talk, "How wide is the couch?")) == []
        await talk.app.use(encoder)
        assert shown(await ask(talk, "How wide is the couch?")) == [NOTES[4]]
        assert "keine Notiz" in (await talk.say("Lösch die Notiz zur Couch")).text.plain


async def test_vectors_go_and_return_with_their_note(tmp_path, encoder):
    async with Talk(tmp_path, encoder=encoder) as talk:
        await save(talk, NOTES[0])
        counts = []
        for texts in (["Lösch alle Notizen", "ja"], ["rückgängig"], ["/datenloeschen", "ja"]):
            for text in texts:
                await talk.say(text)
            counts.append(len(await talk.column(VECTORS)))
        assert counts == [0, 2, 0]
