import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.llm.parser import first_object


@pytest.mark.parametrize(
    "text",
    [
        '{"a": 1}',
        '```json\n{"a": 1}\n```',
        'Sure! {"a": 1} Anything else?',
        '{"a": 1}\n{"a": 2}',
        '{"a": 1} and {broken',
        '[{"a": 1}]',
        '<think>maybe {"a": 2}?</think>{"a": 1}',
        '<think>one</think><think>{"a": 2}</think>\n```\n{"a": 1}\n```',
        '{"a": 2} would be wrong.</think>{"a": 1}',
        'a {stray brace</think>{"a": 1}',
    ],
)
def test_the_object_is_found(text):
    assert first_object(text) == {"a": 1}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I would search the notes.",
        "[1, 2]",
        '<think>maybe {"a": 2}',
        '{"a": 2}</think>',
        '{"skill": "notes.delete", "args": {"query": "Kaiser"}',
        "{'a': 1}",
        '{"a": NaN}',
        '{"a": "\\ud83d"}',
        pytest.param('{"a":' * 50_000, id="endless nesting"),
        pytest.param("{</think>" * 100_000, id="endless braces"),
    ],
)
def test_thoughts_and_broken_json_are_no_object(text):
    assert first_object(text) is None


def test_a_raw_line_end_in_a_string_is_kept():
    assert first_object('{"text": "one\ntwo"}') == {"text": "one\ntwo"}


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["<think>", "</think>", "```", "{", "}", '"', "\\", "ü", "\n"])))
def test_the_senders_text_survives_whatever_markup_it_holds(pieces):
    data = {"text": "".join(pieces)}
    assert first_object(f"<think>hm</think>```json\n{json.dumps(data)}\n```") == data
