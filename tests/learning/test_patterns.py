import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learning.patterns import pattern_of

seeded = settings(derandomize=True, database=None, deadline=None)
PLAIN = ["zeig", "mir", "Umsätze", "für", "Straße", "Café", "Привет", "nicht", "Größe", "über"]
plain_words = st.lists(st.sampled_from(PLAIN), min_size=1, max_size=8)


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("Wie geht's dir?", "wie geht es dir"),
        ("Zeig mir bitte mal die Umsätze vom März", "zeig mir die umsätze vom <monat>"),
        ("Was war letzte Woche los?", "was war <zeitraum> los"),
        ("Umsatz des nächsten Jahres", "umsatz des <zeitraum>"),
        ("Was steht bei Kaiser an?", "was steht bei kaiser an"),
        ("Übermorgen 12,50 zahlen", "<tag> <zahl> zahlen"),
        ("What happened last week, please?", "what happened <zeitraum>"),
        ("Café", "café"),
        ("Привет!", "привет"),
        ("42", "42"),
        ("bitte mal!", ""),
    ],
)
def test_pattern(text, pattern):
    assert pattern_of(text).text == pattern


@seeded
@given(plain_words, st.randoms(use_true_random=False))
def test_spelling_fillers_and_punctuation_do_not_matter(words, random):
    respellings = [
        str.upper,
        lambda word: unicodedata.normalize("NFD", word),
        lambda word: word.replace("ü", "ue").replace("ö", "oe").replace("ß", "ss"),
        lambda word: f"{word} bitte",
        lambda word: f"doch, {word}!",
    ]
    varied = " ".join(random.choice(respellings)(word) for word in words)
    assert pattern_of(varied).key == pattern_of(" ".join(words)).key


@seeded
@given(plain_words, plain_words)
def test_other_words_make_another_pattern(one, other):
    assert (pattern_of(" ".join(one)).key == pattern_of(" ".join(other)).key) == (one == other)


@seeded
@given(st.text(max_size=200))
def test_any_text_has_a_pattern_that_is_more_than_placeholders(text):
    pattern = pattern_of(text)
    assert not pattern or any(not part.startswith("<") for part in pattern.key.split() or [""])
