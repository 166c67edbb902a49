import tomllib
from pathlib import Path

import pytest

from bot.ops import setup
from bot.ops.setup import ConfigDocument
from tests.bot.ops.support import files_in, mode_of, write_config

SKIP_ALL = ("", "", "", "", "")


def written(name="config.toml"):
    return tomllib.loads(Path(name).read_text(encoding="utf-8"))


async def test_each_answer_is_checked_and_asked_for_again(gemerkt, telegram, llm, monkeypatch):
    monkeypatch.setenv("GEMERKT_TELEGRAM__BASE_URL", telegram.url)
    llm.fail(401)
    ran = await gemerkt(
        "setup",
        typed=(
            *("fr", b"\xff", "e\x1b[Dn", "\ufeffen\r", "Mars/Olympus", ""),
            *("no token", "1:wrong", "", telegram.token, ""),
            "",
            *(llm.base_url, "small", "wrong-key", llm.base_url, "small", "right-key"),
        ),
    )
    assert ran.status == 0
    assert written() == {
        "language": "en",
        "timezone": "Europe/Berlin",
        "telegram": {"token": telegram.token, "base_url": telegram.url},
        "llm": {"base_url": llm.base_url, "model": "small", "api_key": "right-key"},
    }
    assert mode_of("config.toml") == 0o600
    for said in ("no time zone", "refused the token", "@gemerkt_bot", "llm.api_key", "pairing"):
        assert said in ran.out
    assert not any(secret in ran.out for secret in (telegram.token, "1:wrong", "-key"))

    await gemerkt("setup", typed=("", "", "", "", llm.base_url, "large", ""))
    assert written()["llm"] == {"base_url": llm.base_url, "model": "large", "api_key": "right-key"}


async def test_an_existing_config_keeps_its_keys_and_comments_and_a_copy(gemerkt, telegram):
    before = f'# Mine\nlanguage = "en"\n[telegram]\nbase_url = "{telegram.url}" # local\n'
    write_config(before).chmod(0o644)
    for _ in range(2):
        assert (await gemerkt("setup", typed=("", "UTC", telegram.token, "", "", ""))).status == 0
    text = Path("config.toml").read_text()
    assert "# Mine" in text
    assert "# local" in text
    assert (written()["language"], written()["timezone"]) == ("en", "UTC")
    assert Path("config.toml.bak").read_text() == before
    assert [mode_of(file) for file in files_in(".")] == [0o600] * 3


@pytest.mark.parametrize("broken", [b"token = 1:unquoted", "# ä".encode("utf-16")])
async def test_a_broken_config_is_left_alone(gemerkt, broken):
    Path("config.toml").write_bytes(broken)
    ran = await gemerkt("setup", typed=SKIP_ALL)
    assert ran.status == 0
    assert "--config" in ran.out
    assert Path("config.toml").read_bytes() == broken
    assert written("config.new.toml")["language"] == "de"


async def test_a_mistake_that_it_did_not_ask_about_is_named(gemerkt):
    write_config("[learning]\nerror_budget = 5")
    assert "error_budget" in (await gemerkt("setup", typed=SKIP_ALL)).out


async def test_the_end_of_input_or_ctrl_c_writes_nothing(gemerkt, monkeypatch):
    assert "nothing was written" in (await gemerkt("setup", typed=SKIP_ALL[1:])).mistake

    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(setup, "_read", interrupt)
    assert (await gemerkt("setup")).status == 130
    assert files_in(".") == {}


async def test_a_place_that_takes_no_file_is_refused_before_the_first_question(gemerkt):
    write_config("")
    for place in (".", "config.toml/inner.toml"):
        ran = await gemerkt("setup", "--config", place)
        assert (ran.mistake.startswith("gemerkt: "), ran.out) == (True, "")


@pytest.mark.parametrize("password", ['a"b\\c\\', "'''\"\"\"", " # ä\t😀\u2028\x85 ", "\\e${X}"])
def test_whatever_is_typed_is_read_back(password):
    write_config('[matrix]\naccess_token = "old"')
    ConfigDocument(Path("config.toml")).save(
        {"matrix.password": password, "matrix.access_token": ""}
    )
    assert written() == {"matrix": {"password": password}}


def test_a_terminal_does_not_echo_a_secret(monkeypatch):
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("getpass.getpass", lambda prompt: "hidden")
    assert setup.ask("Password", "matrix.password", secret=True) == "hidden"


async def test_the_folder_and_guests_are_asked_about(gemerkt):
    Path("files/public").mkdir(parents=True)
    ran = await gemerkt("setup", typed=(*SKIP_ALL, "files", "perhaps", "y", "", "Beispiel", "n"))
    assert (ran.status, "left to mend" in ran.out) == (0, False)
    assert written()["knowledge"] == {"folder": "files", "public": "public"}
    assert written()["access"] == {"guests": ["*"]}
    assert written()["business"] == {"name": "Beispiel", "formal": False}


async def test_the_speech_model_is_checked_and_may_be_left_for_later(gemerkt, whisper):
    typed = (*SKIP_ALL, "", "smal", "", "./absent", "", "example/whisper", "", "n")
    ran = await gemerkt("setup", typed=typed)
    assert written()["speech"] == {"model": "example/whisper"}
    assert all(said in ran.out for said in ("'smal'", "lacks model.bin", "not fetched yet"))
