"""The `gemerkt` command as a child process."""

import asyncio
import json
import re
import subprocess

import pytest

from tests.support.program import GEMERKT, clean_environment
from tests.support.reference import play_reference


@pytest.fixture
def environment(tmp_path):
    (tmp_path / "config.toml").write_text('[learning]\nencoder = "none"\n')
    return {"cwd": tmp_path, "env": clean_environment(GEMERKT_DATA="data", LC_ALL="C")}


def gemerkt(environment, *arguments, stdin=b""):
    return subprocess.run([*GEMERKT, *arguments], input=stdin, capture_output=True, **environment)


def script(environment, *lines):
    raw = (line if isinstance(line, bytes) else json.dumps(line).encode() for line in lines)
    done = gemerkt(environment, "chat", "--json", stdin=b"\n".join(raw))
    assert done.returncode == 0, done.stderr
    replies = [json.loads(line) for line in done.stdout.decode().splitlines()]
    assert len(replies) == len(lines)
    return replies


async def test_the_reference_conversation(environment):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = []

    async def start():
        command = (*GEMERKT, "chat", "--json")
        processes.append(await asyncio.create_subprocess_exec(*command, **pipes, **environment))

    async def restart():
        processes[-1].kill()
        await processes[-1].communicate(b"")
        await start()

    async def say(text, **fields):
        processes[-1].stdin.write(json.dumps({"text": text, **fields}).encode() + b"\n")
        return json.loads(await asyncio.wait_for(processes[-1].stdout.readline(), 60))["text"]

    await start()
    try:
        await play_reference(say, lambda text: say(text, sender="ben"), restart)
    finally:
        processes[-1].stdin.close()
        await processes[-1].communicate()


def test_the_fields_of_a_reply(environment):
    _, asked, done = script(
        environment, {"text": "notiz: Kaiser\u2028anrufen"}, {"text": "Und Kaiser?"}, {"text": "1"}
    )
    assert asked["choices"][0] == {
        "skill": "notes.search",
        "label": "Notizen finden",
        "action": "Notizen finden: Kaiser",
    }
    assert (asked["status"], asked["skill"], asked["via"]) == ("asked", None, "local")
    assert done | {"text": ""} == {
        "text": "",
        "status": "done",
        "skill": "notes.search",
        "via": "choice",
        "args": {"query": "Kaiser"},
        "choices": [],
        "llm_calls": 0,
        "sources": [],
        "due": [],
        "file": None,
        "transcript": None,
    }


def test_the_clock_runs_on_from_at_and_only_the_default_sender_is_an_admin(environment):
    replies = script(
        environment,
        {"text": "notiz: Kaiser", "at": "2020-02-29T23:30:00-05:00"},
        {"text": "notiz: Kaiser zwei"},
        {"text": "suche: Kaiser"},
        {"text": "/statistik"},
        {"text": "/statistik", "sender": "terminal"},
        {"text": "/statistik", "chat": "family", "group": True},
    )
    assert replies[2]["text"].count("(01.03.2020)") == 2
    assert ["nur für Admins" in reply["text"] for reply in replies[3:]] == [False, True, True]


def test_a_malformed_line_gets_an_error_and_the_run_goes_on(environment):
    malformed = [
        *(b"", b"{", b"[]", b"\xff", b"[" * 100_000, b'{"text": "' + b"x" * 2_000_000 + b'"}'),
        *({}, {"text": 5}, {"text": "a", "sendr": "ben"}, {"text": "a", "group": "yes"}),
        *({"text": "a", "at": "gestern"}, {"text": "a", "at": "0001-01-01T00:00:00+01:00"}),
    ]
    *errors, last = script(environment, *malformed, b'{"text": "notiz: halb \\ud83d \\u0000 null"}')
    assert {reply["status"] for reply in errors} == {"error"}
    assert last["text"] == "Notiert: halb \ufffd \0 null"


def test_the_terminal_opens_with_three_things_that_work(environment):
    banner = gemerkt(environment, "chat").stdout.decode()
    pairs = re.findall(r"• (.*), dann (.*)", banner)
    assert len(pairs) == 3
    typed = "".join(f"{statement}\n{question}\n" for statement, question in pairs)
    typed += "notiz: \x1b[2J\n"
    output = gemerkt(environment, "chat", stdin=typed.encode()).stdout.decode()
    assert "1. Klopapier" in output
    assert re.search(r"1\. Dienstag, .* 14:00 Uhr: Zahnarzt", output)
    assert "• Der Ersatzschlüssel liegt bei Frau Berg (" in output
    assert "\x1b" not in output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "COMMAND"),
        (["chat", "--jsno"], "--jsno"),
        (["chat", "--config", "missing.toml"], "missing.toml"),
        (["chat", "--json", "--data", "config.toml"], "config.toml"),
        (["run"], "no messenger"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(arguments, cause, environment):
    done = gemerkt(environment, *arguments)
    [line] = done.stderr.decode().splitlines()
    assert (done.returncode, done.stdout) == (2, b"")
    assert cause in line


def test_a_chats_name_does_not_reach_a_private_chat(environment):
    _, foreign, own = script(
        environment,
        {"text": "notiz: Geschenk kaufen", "sender": "anna"},
        {"text": "suche: Geschenk", "sender": "ben", "chat": "anna"},
        {"text": "suche: Geschenk", "sender": "anna", "chat": "anna"},
    )
    assert ["kaufen" in reply["text"] for reply in (foreign, own)] == [False, True]


def test_a_familys_week(environment):
    def on(day, hour, sender, text, **fields):
        return {"at": f"2027-03-{day}T{hour}:00", "sender": sender, "text": text, **fields}

    family = {"chat": "Familie", "group": True}
    # The clocks change on Sunday the 28th.
    week = [
        (on(22, "08:00", "ben", "hallo", **family), "Hallo", ()),
        (on(22, "08:01", "ben", "hallo"), "Hallo", ()),
        (on(22, "08:02", "anna", "Elternabend Donnerstag 19 Uhr", **family), "19:00 Uhr", ()),
        (on(22, "09:00", "anna", "Erinnere Ben morgen um 17 Uhr an das Paket"), "für Ben", ()),
        (
            on(22, "09:01", "anna", "Brunch am Sonntag um 11, erinnere mich am Abend vorher"),
            "11:00",
            (),
        ),
        (on(22, "09:02", "anna", "Schick mir jeden Morgen um 7 meinen Tag"), "Tagesübersicht", ()),
        (
            on(23, "17:01", "ben", "erledigt"),
            "Erledigt: Paket",
            ("heute", "Von Anna", "Ben hat erledigt"),
        ),
        (on(24, "12:00", "anna", "Was steht diese Woche an?"), "Elternabend (Gruppe Familie)", ()),
        (on(24, "12:01", "ben", "Was steht am Sonntag an?", **family), "nichts", ()),
        (on(25, "07:01", "anna", "Wie spät ist es?"), "07:01", ("Elternabend",)),
        (on(25, "19:01", "ben", "Wir brauchen 6 Eier", **family), "6 Eier", ("Elternabend",)),
        (on(26, "10:00", "anna", "Mach aus den 6 Eiern 10", **family), "10 Eier", ()),
        (on(27, "19:01", "anna", "Verschieb den Brunch auf 12 Uhr"), "12:00", ("Bald: Brunch",)),
        (on(28, "07:01", "anna", "danke"), "", ("12:00 Uhr: Brunch",)),
        (on(28, "12:01", "anna", "erledigt"), "Erledigt: Brunch", ("Brunch",)),
    ]
    replies = script(environment, *(line for line, _, _ in week))
    for (line, said, due), reply in zip(week, replies, strict=True):
        assert said in reply["text"], line
        assert len(reply["due"]) == len(due), line
        assert all(part in text for part, text in zip(due, reply["due"], strict=True)), line
