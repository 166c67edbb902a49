import shutil
import threading
from pathlib import Path
from types import SimpleNamespace

import platformdirs
import pytest

from bot.ops import doctor
from bot.ops.checks import telegram as telegram_check
from tests.bot.ops.support import DATABASE, files_in, make_database, write_config
from tests.support.fake_telegram import faults


def model_at(llm):
    return f'[llm]\nbase_url = "{llm.base_url}"\nmodel = "small"\n'


async def test_a_sound_installation_passes_and_stays_as_it_is(gemerkt, telegram, llm):
    write_config(telegram.config + model_at(llm))
    make_database()
    telegram.privacy_mode = True
    llm.fail(400, "temperature is not supported")
    llm.answer({"ok": True})
    llm.call("look_up", thing="kite")
    before = files_in(".")
    ran = await gemerkt("doctor")
    assert ran.status == 0
    assert {ran.line(name)[0] for name in ("config", "database", "telegram", "model")} == {"ok"}
    assert "/setprivacy" in ran.out
    assert files_in(".") == before
    assert not telegram.requests["getUpdates"]


async def test_nothing_is_made_or_downloaded(gemerkt, monkeypatch, tmp_path):
    monkeypatch.delenv("GEMERKT_LEARNING__ENCODER")
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    ran = await gemerkt("doctor")
    assert "not prepared" in ran.line("encoder")[1]
    assert "gemerkt setup" in ran.line("config")[1]
    assert list(tmp_path.iterdir()) == []


async def test_every_fault_is_named_with_its_cure(gemerkt, telegram, llm, monkeypatch):
    write_config(f'{telegram.config}{model_at(llm)}[plugins]\nfolder = "."').chmod(0o644)
    Path("leaky.py").write_text(f"raise ValueError({telegram.token!r})")
    monkeypatch.setenv("GEMERKT_LEARNING__ENCODER", "./absent")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    telegram.webhook = "https://hook.invalid/secret"
    llm.fail(401)
    ran = await gemerkt("doctor")
    assert ran.status == 1
    assert "chmod 600" in ran.line("config")[1]
    cures = {
        "data": "make room",
        "telegram": "deleteWebhook",
        "model": "llm.api_key",
        "encoder": "learning.encoder",
        "skills": "leaky.py",
    }
    for check, cure in cures.items():
        verdict, line = ran.line(check)
        assert (verdict, cure in line) == ("FAULT", True), line
    assert telegram.token not in ran.out
    assert telegram.webhook not in ran.out


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("PRAGMA user_version = 999", "newer Gemerkt"),
        ("PRAGMA application_id = 1", "another program's"),
        (None, "gemerkt restore"),
    ],
)
async def test_the_database_is_checked_even_with_a_broken_config(gemerkt, statement, cause):
    write_config("langauge = 1")
    make_database(statement or "")
    if statement is None:
        DATABASE.write_bytes(DATABASE.read_bytes()[:-8192] + b"\xff" * 8192)
    ran = await gemerkt("doctor")
    assert ran.status == 1
    assert "did you mean language" in ran.line("config")[1]
    assert cause in ran.line("database")[1]


async def test_what_hangs_is_given_up_on(gemerkt, telegram, monkeypatch):
    write_config(telegram.config)
    telegram.fail("getMe", faults.trickle)
    monkeypatch.setattr(telegram_check, "NETWORK_SECONDS", 0.1)
    assert "no answer in time" in (await gemerkt("doctor")).line("telegram")[1]

    write_config("")
    released = threading.Event()
    monkeypatch.setattr(doctor, "CHECK_SECONDS", 0.1)
    monkeypatch.setattr(doctor, "check_database", lambda _: released.wait())
    ran = await gemerkt("doctor")
    released.set()
    assert "no result within" in ran.line("database")[1]


async def test_a_shared_id_in_the_config_is_a_warning(gemerkt, telegram):
    write_config(f'[access]\nadmins = ["telegram:777000"]\n{telegram.config}')
    ran = await gemerkt("doctor")
    assert ran.status == 0
    assert "warn  config    telegram:777000 in access.admins is ignored" in ran.out


async def test_the_speech_model_is_loaded(gemerkt, whisper):
    write_config(f'[speech]\nmodel = "{whisper}"')
    assert (await gemerkt("doctor")).line("speech")[0] == "ok"
