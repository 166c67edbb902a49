"""The base model's sentences, and the files that are fitted on them."""

from collections import Counter, defaultdict

import pytest

from bot.encoder.loader import load
from learning.base.model import BaseModel, shipped
from learning.base.sentences import digest, parse_slots, read_sentences
from tests.support.fake_hub import write_tiny_bert

ODD = {
    "empty": "",
    "blank": " \n ",
    "emoji": "🥛👨‍👩‍👧",
    "many words": "Milch und Brot, " * 1000,
    "one word": "a" * 16_000,
    "piled marks": "Mi" + "\u0301\u0308" * 2000 + "lch ist alle",
    "marks alone": "\u0301" * 50,
}


@pytest.fixture(scope="module")
def sentences():
    return list(read_sentences())


@pytest.mark.parametrize("name", ["letters", "encoder"])
def test_the_shipped_files_were_fitted_on_these_sentences(name):
    assert shipped(name).arrays["sentences"].item() == digest(), (
        "The sentences have changed: run scripts/fit_base_model.py"
    )


def test_each_language_has_enough_sentences(sentences):
    counts = Counter(language for language, _ in {(s.language, s.tagged.text) for s in sentences})
    assert counts["de"] >= 6000
    assert counts["en"] >= 3000


def test_every_voice_has_every_label(sentences):
    """Teaching has voices of its own."""
    lacking = defaultdict(lambda: {s.label for s in sentences if not s.label.startswith("teach.")})
    for sentence in sentences:
        if sentence.voice != "plain" and not sentence.voice.startswith("teaching"):
            lacking[sentence.language, sentence.voice].discard(sentence.label)
    assert {voice: labels for voice, labels in lacking.items() if labels} == {}


@pytest.mark.parametrize(
    ("line", "text", "slots"),
    [
        ("danke", "danke", []),
        ("[Klopapier](item) ist alle", "Klopapier ist alle", [("item", "Klopapier")]),
        (
            "für [Oma](list): // [rote Äpfel](item) // [Öl](item)",
            "für Oma:\nrote Äpfel\nÖl",
            [("list", "Oma"), ("item", "rote Äpfel"), ("item", "Öl")],
        ),
        ("[x] [Mehl (1 kg)](item) (bio)", "[x] Mehl (1 kg) (bio)", [("item", "Mehl (1 kg)")]),
    ],
)
def test_inline_slots_become_stretches_of_the_plain_text(line, text, slots):
    tagged = parse_slots(line)
    assert tagged.text == text
    assert [(slot.name, text[slot.start : slot.end]) for slot in tagged.slots] == slots


async def test_only_the_encoder_that_it_was_fitted_on_is_used(
    encoder, tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    write_tiny_bert(tmp_path / "model")
    model, text = BaseModel(), "uns ist das Backpulver ausgegangen"
    by_letters = await model.classify(text), await model.tag("lists.add", text)
    await model.use(await load(str(tmp_path / "model"), print))
    model.forget_cached_texts()
    assert (await model.classify(text), await model.tag("lists.add", text)) == by_letters
    assert "letters alone" in caplog.text
    await model.use(encoder)
    assert await model.classify(text) != by_letters[0]


@pytest.mark.parametrize("with_encoder", [True, False])
@pytest.mark.parametrize("text", ODD.values(), ids=ODD)
async def test_odd_text_is_classified_and_tagged(encoder, with_encoder, text):
    model = BaseModel()
    if with_encoder:
        await model.use(encoder)
    assert sum((await model.classify(text)).values()) == pytest.approx(1, abs=1e-4)
    assert model.language_of(text) in ("de", "en", None)
    for label in ("lists.add", "notes.add", "reminders.add", "correction"):
        tagged = await model.tag(label, text)
        assert all(0 <= slot.start < slot.end <= len(text) for slot in tagged.slots)
