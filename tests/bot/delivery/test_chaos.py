"""The chaos run at a small size, and that its check can fail."""

from dataclasses import replace

import pytest

from tests.support.chaos.checking import Chat, check
from tests.support.chaos.running import Size, run

A, B, C = "Notiert: T0x0", "Gebucht: T0x1", "Notiert: T0x2"
UNKNOWN = "Buchen wurde unterbrochen, und ich weiß nicht, ob es gewirkt hat."
SOUND = Chat(["T0x0", "T0x1", "T0x2"], {"T0x1"}, ["T0x0", "T0x2"], ["T0x1"], [A, B, C])


@pytest.mark.usefixtures("cold_start")
async def test_kills_and_server_faults_lose_and_double_nothing(synapse, tmp_path):
    size = Size(messages=36, senders=3, kills=2, restarts=0, patience=90)
    outcome = await run(tmp_path, synapse, size, seed=1)
    assert outcome.faults == {}
    assert [findings.messages for findings in outcome.findings.values()] == [36, 36]
    assert outcome.kills_with_work
    assert all(outcome.faults_met.values())


@pytest.mark.parametrize(
    ("doctored", "faults"),
    [
        ({}, {}),
        ({"shown": [A, UNKNOWN, C]}, {}),
        ({"shown": [A, UNKNOWN, C], "calls": []}, {}),
        ({"shown": [A, B]}, {"lost": 1}),
        ({"notes": ["T0x0"]}, {"lost": 1}),
        ({"calls": []}, {"lost": 1}),
        ({"shown": [UNKNOWN, B, C]}, {"lost": 1, "stray": 1}),
        ({"notes": ["T0x0", "T0x0", "T0x2"]}, {"effects_doubled": 1}),
        ({"calls": ["T0x1", "T0x1"]}, {"effects_doubled": 1}),
        ({"notes": ["T0x2", "T0x0"]}, {"chats_out_of_order": 1}),
        ({"shown": [A, C, B]}, {"chats_out_of_order": 1}),
        ({"shown": [A, A, B, C]}, {"shown_twice": 1}),
        ({"shown": [A, UNKNOWN, UNKNOWN, C]}, {"shown_twice": 1}),
        ({"shown": [A, B, C, "Notiert: T1x0"]}, {"stray": 1}),
    ],
)
def test_the_check_finds_a_doctored_result(doctored, faults):
    assert check([SOUND, replace(SOUND, **doctored)]).faults(may_show_twice=False) == faults
