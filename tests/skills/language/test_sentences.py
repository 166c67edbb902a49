import pytest

from skills.language.sentences import is_full_stop, split_sentences


@pytest.mark.parametrize(
    "marked",
    [
        "Erledigt! | Noch etwas? | Gut.",
        "Ab 3. Mai ca. 5 Tage. | Dann zu.",
        "Das dauert 30 Min. | Die Kosten trägt Dr. Weber.",
        "Es kostet 89,50. | Reifen gehen extra, z. B. Winterreifen.",
        "Ich erinnere dich am 27.03. | Ich habe es notiert.",
        "Wir öffnen Sa. 9 Uhr. | Das ist so. | Termine gibt es online.",
        "Er sagte „Nein.“ | Alle gingen.",
        "Ich bin hier, um . . . zu helfen.",
        "Ask Mr. J. A. Smith. | Prices incl. VAT.",
    ],
)
def test_sentences(marked):
    assert split_sentences(marked.replace(" | ", " ")) == marked.split(" | ")


def test_a_line_ends_a_sentence():
    assert split_sentences("Milch\n\nbrot ca.\nEier") == ["Milch", "brot ca.", "Eier"]


def test_only_a_chat_message_begins_a_sentence_in_lower_case():
    text = "notier das. erinnere mich"
    assert split_sentences(text) == [text]
    assert split_sentences(text, any_case=True) == ["notier das.", "erinnere mich"]


@pytest.mark.parametrize("text", ["Vitamin D. Erinnere", "um 8. Setz", "für Max. Erinnere"])
def test_the_caller_decides_a_doubtful_dot(text):
    assert not is_full_stop(text, text.index("."))
    assert is_full_stop(text, text.index("."), in_doubt=True)
