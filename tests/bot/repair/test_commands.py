"""What admins see and do, in the chat and under `gemerkt repair`."""

import asyncio
import json

import pytest

from bot.cli.main import main
from bot.ops.data_folder import exclusive
from learning.repair.gate import Limit
from learning.repair.incidents import Cause
from learning.repair.judge import Lapse
from learning.repair.patches import PatchState, Retirement
from learning.repair.promotion import Wait
from learning.repair.replay import Doubt
from learning.repair.reports import GateResult, RepairResult
from skills.knowledge.types import Failure
from skills.language.locale import load_locale
from skills.workflows.graph import Condition
from tests.learning.repair.support import correct, reply, states
from tests.support.program import GEMERKT, clean_environment
from tests.support.talk import Talk


@pytest.fixture
def where(tmp_path, folder):
    text = f'[learning]\nencoder = "none"\n[knowledge]\nfolder = "{folder.name}"\n'
    (tmp_path / "config.toml").write_text(text, encoding="utf-8")
    return ["--config", str(tmp_path / "config.toml"), "--data", str(tmp_path)]


@pytest.fixture
def gemerkt(where, capsys, monkeypatch):
    monkeypatch.setattr("bot.logs.configure", lambda *_, **__: None)

    async def run(*words):
        status = await asyncio.to_thread(main, ["repair", *words, *where])
        return status, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("section", "names"),
    [
        ("patch", PatchState),
        ("cause", Cause),
        ("fault", [*Failure, *Lapse]),
        ("ending", RepairResult),
        ("ruling", GateResult),
        ("reason", [*Limit, *Doubt, *Wait, *Retirement]),
        ("change", Condition),
    ],
)
def test_every_outcome_has_its_sentence(section, names):
    assert set(names) <= set(load_locale("de").data["say"][section])


async def test_a_patch_is_shown_with_its_incident_its_rivals_and_before_and_after(
    tmp_path, settings
):
    async with Talk(tmp_path, **settings) as talk:
        await correct(talk, "guest", "Was kostet ein Mietauto?")
        await talk.repair()
        listed, shown = [await reply(talk, t, "admin") for t in ("/reparaturen", "/reparatur 1")]
    assert "Nr. 1 (wartet auf Freigabe), knowledge.ask: „Mietauto“ findet „Ersatzwagen“" in listed
    for part in (
        "Frage: Was kostet ein Mietauto?",
        "Ursache: Knoten find (retrieve)",
        "1. „Mietauto“ findet „Ersatzwagen“ – bestanden und gewählt",
        "2. von find geht es bei „nothing“ zu which statt zu pass_on – verworfen: der Fehler",
        "Vorher: find → pass_on\nAntwort: Dazu steht nichts in den Unterlagen.",
        "Nachher: find → answer\nAntwort: Ersatzwagen: 35,00 €",
        "1 behoben",
    ):
        assert part in shown


async def test_only_an_admin_in_private_sees_or_decides(tmp_path, settings):
    async with Talk(tmp_path, **settings) as talk:
        await correct(talk, "guest")
        await talk.repair()
        for command in (
            "/reparaturen",
            "/reparatur 1",
            "/vorfall 1",
            "/freigeben 1",
            "/ablehnen 1",
        ):
            for sender, group in (("anna", None), ("guest", None), ("admin", "family")):
                assert "Leihwagen" not in (await talk.say(command, sender, group)).text.plain
        for command in ("/vorfall 2", "/freigeben 2", "/freigeben eins", f"/ablehnen {'9' * 30}"):
            assert "gibt es nicht" in await reply(talk, command, "admin")
        assert "Möglich: /freigeben 1, /ablehnen 1" in await reply(
            talk, "/zurueckrollen 1", "admin"
        )
        assert await states(talk) == [("waiting", "few_witnesses")]


async def test_the_command_line_decides_for_a_running_bot(tmp_path, settings, gemerkt):
    question = "frage: Was kostet ein Leihwagen?"
    async with Talk(tmp_path, **settings) as talk:
        await correct(talk, "anna", "Was kostet ein Leihwagen?\x1b")
        status, said = await gemerkt("run")
        assert (status, "No. 1 (waiting for approval)" in said) == (0, True)
        with exclusive(tmp_path):
            assert "repairs by itself" in (await gemerkt("run"))[1]
            shown = (await gemerkt("show", "1"))[1]
            assert ("Root: node find" in shown, "\x1b" in shown) == (True, False)
            assert "root find, patch found" in (await gemerkt("incident", "1"))[1]
            assert (await gemerkt("approve", "1"))[0] == 0
            assert "35,00 €" in await reply(talk, question, "ben")
            assert await gemerkt("reject", "1") == (
                2,
                "gemerkt: cannot reject patch 1: it is live; possible: rollback\n",
            )
            assert (await gemerkt("rollback", "1"))[0] == 0
            assert (await talk.say(question, "admin")).sources == ()
            assert "No. 1 (rolled back)" in (await gemerkt("list"))[1]
            for words in (["show", "2"], ["approve", "x"], ["rollback"]):
                status, said = await gemerkt(*words)
                assert (status, said.count("\n")) == (2, 1)


async def test_an_empty_data_folder_is_left_empty(tmp_path, gemerkt):
    assert [(await gemerkt(*words))[0] for words in (["run"], ["list"], ["show", "1"])] == [0, 0, 2]
    assert not (tmp_path / "gemerkt.db").exists()


async def test_the_terminal_repairs_in_the_background(where):
    pipe = asyncio.subprocess.PIPE
    chat = await asyncio.create_subprocess_exec(
        *GEMERKT, "chat", "--json", *where, stdin=pipe, stdout=pipe, env=clean_environment()
    )

    async def say(text):
        chat.stdin.write(json.dumps({"text": text}).encode() + b"\n")
        return json.loads(await chat.stdout.readline())

    try:
        async with asyncio.timeout(60):
            await say("frage: Was kostet ein Leihwagen?")
            await say("nein, ich meinte Ersatzwagen")
            while not (due := (await say("danke"))["due"]):  # noqa: ASYNC110
                await asyncio.sleep(0.2)
            assert "35,00 €" in (await say("Was kostet ein Leihwagen?"))["text"]
    finally:
        chat.stdin.close()
        await chat.communicate()
    assert "Nr. 1 (aktiv)" in due[0]
