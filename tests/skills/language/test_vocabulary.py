import pytest

from skills.knowledge.search import terms
from skills.language import vocabulary
from skills.language.locale import LANGUAGES, Locale, load_locale
from skills.language.vocabulary import alike, language_of, stemming_language, stems
from skills.language.words import words_of

GERMAN = ["Was kostet die Inspektion der Maschine?", "Mais und Tomaten", "Mais", "Autos Garantie"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Was kostet ein Ölwechsel?", "de"),
        ("danke", "de"),
        ("Erinnere mich an das Meeting in the Office", "de"),
        ("What was the price?", "en"),
        ("show my notes", "en"),
        ("hello", "en"),
    ],
)
@pytest.mark.parametrize("default", LANGUAGES)
def test_a_text_shows_its_language(text, code, default):
    assert language_of(words_of(text), default) == code


@pytest.mark.parametrize("text", ["", "Milch", "2", "in Berlin"])
@pytest.mark.parametrize("default", LANGUAGES)
def test_without_a_sign_the_default_holds(text, default):
    assert language_of(words_of(text), default) == default


def test_each_language_has_its_own_endings():
    assert alike("corner", "corn", "de")
    assert not alike("corner", "corn", "en")
    assert alike("autos", "auto", "de")


def stemmed(text):
    words = words_of(text)
    language = stemming_language(words)
    return [(stems(word.folded, language), terms.stem(word.folded)) for word in words]


def clear_stems():
    stems.cache_clear()
    terms.stem.cache_clear()


def test_a_third_language_leaves_german_stems_alone(monkeypatch, request):
    before = [stemmed(text) for text in GERMAN]
    english = load_locale("en").data
    hear = {key: [] for key in english["hear"]} | {"function_words": ["je, les, des, mais"]}
    french = Locale("fr", {**english, "stemmers": ["french"], "hear": hear})
    for module in (vocabulary, terms):
        monkeypatch.setattr(module, "LANGUAGES", (*LANGUAGES, "fr"))
        monkeypatch.setattr(
            module, "load_locale", lambda code: french if code == "fr" else load_locale(code)
        )
    clear_stems()
    request.addfinalizer(clear_stems)

    assert stemming_language(words_of("je cherche les garanties")) == "fr"
    assert stems("garantie", "fr") != stems("garantie", "de")
    assert [stemmed(text) for text in GERMAN] == before
