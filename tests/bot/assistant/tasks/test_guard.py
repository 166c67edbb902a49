"""What a task's last words may and may not say."""

import pytest

from tests.support.talk import Talk

REQUEST = "aufgabe: Such die Notiz zu Kaiser und erinnere mich morgen um 9 daran"


@pytest.mark.parametrize("figure", ["55 €", "900 €"])
async def test_neither_an_echo_nor_another_note_backs_a_figure(figure, talk, llm):
    await talk.say("notiz: Angebot Meier 900 €")
    llm.calls(("notes_search", {"query": "55 €"}), ("notes_search", {"query": "Angebot"}))
    llm.answer(f"Kaiser zahlt {figure}.")
    text = (await talk.say("aufgabe: Was zahlt Kaiser?")).text.plain
    assert "Kaiser zahlt" not in text
    assert "Angebot Meier 900 €" in text


@pytest.mark.parametrize(
    "claim",
    [
        "Erledigt, brauchst du noch etwas?",
        "Ich habe die Erinnerung angelegt, sag Bescheid, wenn du mehr brauchst.",
        "Du wirst morgen daran erinnert.",
    ],
)
async def test_a_claim_counts_beside_a_question_or_a_condition(claim, talk, llm):
    llm.call("notes_search", query="Kaiser")
    llm.default = claim
    assert claim not in (await talk.say(REQUEST)).text.plain


@pytest.mark.parametrize("asked", ["Was kostet die Kette nach dem Unfall?", "Was kostet ein Helm?"])
async def test_what_the_folder_must_not_or_cannot_answer_is_passed_on(asked, tmp_path, llm, model):
    (tmp_path / "files").mkdir()
    (tmp_path / "files" / "preise.csv").write_text("Teil;Preis\nKette;24 €\n", encoding="utf-8")
    knowledge = {"folder": tmp_path / "files", "escalate": ["Unfall"]}
    llm.call("knowledge_search", query=asked.partition(" nach")[0])
    llm.answer("Kein Problem.")
    async with Talk(tmp_path, llm=model, knowledge=knowledge) as talk:
        response = await talk.say(f"aufgabe: {asked}")
    assert asked in response.notices[0].text.plain
    assert not any(part in response.text.plain for part in ("24", "Kein Problem"))


async def test_an_erasure_takes_only_the_traces_whose_tools_read_the_erased_words(talk, llm):
    await talk.say("notiz: Sanddorn schneiden", "ben", "family")
    await talk.say("notiz: Grill putzen", "anna", "family")
    for sought in ("Sanddorn", "Grill"):
        llm.call("notes_search", query=sought)
        llm.answer("Das steht in der Notiz.")
        await talk.say(f"aufgabe: Was war mit {sought}?", "anna", "family")
    await talk.say("/datenloeschen", "ben")
    await talk.say("ja", "ben")
    [kept] = await talk.column("SELECT data FROM traces")
    assert "Grill putzen" in kept
