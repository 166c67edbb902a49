import re
from pathlib import Path

import pytest

from bot.assistant import counters
from bot.commands.registry import COMMANDS, menus
from bot.speech.transcriber import Problem
from learning.decisions import Occasion, Refusal, Remark
from learning.requests import Ground, Via
from learning.utterances import Answer
from skills.core.message import Attachment
from skills.language.locale import LANGUAGES, load_locale

ROOT = Path(__file__).parents[3]


def shape(value):
    if isinstance(value, dict):
        # Each language knows other holidays.
        return {key: key == "holidays" or shape(inner) for key, inner in value.items()}
    return sorted(set(re.findall(r"\{\w+\}", value))) if isinstance(value, str) else "list"


def test_every_language_has_the_same_entries_and_placeholders():
    first, *others = (shape(load_locale(code).data) for code in LANGUAGES)
    assert others == [first] * (len(LANGUAGES) - 1)


@pytest.mark.parametrize(
    ("section", "names"),
    [
        ("remark", set(Remark) - {Remark.ATTACHMENT}),
        ("attachment", Attachment),
        ("voice", Problem),
        ("refusal", Refusal),
        ("offer", Occasion),
        ("why", Ground),
        ("button", Answer),
        ("stage", [*Via, counters.UNPLACED]),
    ],
)
def test_every_outcome_has_its_sentence(section, names):
    assert set(names) <= set(load_locale("de").data["say"][section])


def test_every_key_in_the_source_exists():
    says = load_locale("de").data["say"]
    sources = (file for top in ("bot", "skills") for file in (ROOT / top).rglob("*.py"))
    calls = re.compile(r'(?:say|answer)\(\s*"(\w+)\.(\w+)"')
    used = {key for file in sources for key in calls.findall(file.read_text(encoding="utf-8"))}
    assert len(used) > 50
    assert [key for key in used if key[1] not in says.get(key[0], {})] == []


def test_every_command_is_served_and_fits_telegrams_menu():
    assert set(load_locale("de").data["commands"]) <= set(COMMANDS)
    for menu in menus().values():
        assert all(re.fullmatch(r"[a-z0-9_]+", name) for name, _ in menu)


def test_a_value_is_never_read_as_markup():
    text = load_locale("de").say("notes.saved", text="**{text}** `x`")
    assert text.plain == "Notiert: **{text}** `x`"
    assert not any(span.bold or span.code for span in text.spans)


@pytest.mark.parametrize("code", LANGUAGES)
def test_every_command_in_a_reply_opens_a_code_span_so_that_matrix_can_rewrite_it(code):
    templates = str(load_locale(code).data["say"]).replace("\\n", " ")
    assert re.findall(r"(?<![\w`}/:])/[a-z{]\S*", templates) == []
