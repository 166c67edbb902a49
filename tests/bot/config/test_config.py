import re
import tomllib
from pathlib import Path

import platformdirs
import pytest

from bot.config.loader import known_keys, load
from bot.config.schema import Settings
from bot.errors import SetupError

ROOT = Path(__file__).parents[3]
EXAMPLE = ROOT / "config.example.toml"
SECRET = "hunter2"
LLM = '[llm]\nbase_url = "http://localhost/v1"\nmodel = "small"\n'


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(platformdirs, "user_config_path", lambda *_, **__: tmp_path / "usual")
    monkeypatch.setattr(platformdirs, "user_data_path", lambda *_, **__: tmp_path / "usual-data")


def write(content, name="config.toml"):
    file = Path(name)
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return file


def mistake(config=None, data=None, **environ):
    with pytest.raises(SetupError) as caught:
        load(config, data, environ)
    message = str(caught.value)
    assert "\n" not in message
    assert SECRET not in message
    return message


def test_no_config_gives_the_defaults_and_creates_nothing(tmp_path):
    config = load(None, None, {})
    assert (config.settings, config.data) == (Settings(), tmp_path / "usual-data")
    assert list(tmp_path.iterdir()) == []


def test_the_file_is_the_flags_then_the_variables_then_the_local_then_the_usual_one():
    def zone(flag=None, **environ):
        return load(flag, None, environ).settings.timezone

    write('timezone = "Europe/Oslo"', "usual/config.toml")
    assert zone() == "Europe/Oslo"
    write('timezone = "Europe/Rome"')
    assert zone() == "Europe/Rome"
    write('timezone = "Europe/Riga"', "variable.toml")
    assert zone(GEMERKT_CONFIG="variable.toml") == "Europe/Riga"
    assert zone(write('timezone = "UTC"', "flag.toml"), GEMERKT_CONFIG="variable.toml") == "UTC"


def test_the_data_flag_wins_over_its_variable(tmp_path):
    assert load(None, None, {"GEMERKT_DATA": "variable"}).data == tmp_path / "variable"
    assert load(None, Path("flag"), {"GEMERKT_DATA": "variable"}).data == tmp_path / "flag"


def test_the_environment_wins_key_by_key_unless_it_is_empty():
    file = write('language = "en"\n[llm]\nbase_url = "http://localhost/v1/"\nmodel = "file"')
    environ = {"GEMERKT_LLM__MODEL": "007\n", "GEMERKT_LLM__TIMEOUT": "2.5", "GEMERKT_LANGUAGE": ""}
    settings = load(file, None, environ).settings
    assert settings.language == "en"
    assert settings.llm.base_url == "http://localhost/v1"
    assert (settings.llm.model, settings.llm.timeout) == ("007", 2.5)


@pytest.mark.parametrize("value", ["telegram:1, telegram:2,", '["telegram:1", "telegram:2"]'])
def test_a_list_comes_from_the_environment(value):
    settings = load(None, None, {"GEMERKT_ACCESS__ALLOW": value}).settings
    assert settings.access.allow == ["telegram:1", "telegram:2"]


def test_paths_are_relative_to_where_they_were_written(tmp_path):
    file = write('[learning]\nnames_file = "names.csv"\nencoder = "model"', "etc/config.toml")
    (tmp_path / "etc/model").mkdir()
    settings = load(file, None, {"GEMERKT_KNOWLEDGE__FOLDER": "facts"}).settings
    assert settings.learning.names_file == tmp_path / "etc/names.csv"
    assert settings.learning.encoder == str(tmp_path / "etc/model")
    assert settings.knowledge.folder == tmp_path / "facts"


@pytest.mark.parametrize("name", ["none", "owner/model"])
def test_an_encoders_name_is_no_path(name):
    file = write(f'[learning]\nencoder = "{name}"')
    assert load(file, None, {}).settings.learning.encoder == name


def test_the_example_loads_as_notepad_saves_it():
    text = EXAMPLE.read_text(encoding="utf-8").replace("# port", "port").replace("\n", "\r\n")
    assert load(write(f"\ufeff{text}"), None, {}).settings.monitoring.port == 9464


def test_a_file_from_notepad_loads():
    assert load(write('\ufefflanguage = "en"\r\n'), None, {}).settings.language == "en"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('langauge = "de"', "unknown key langauge; did you mean language?"),
        (f'[telegram]\ntokn = "{SECRET}"', "telegram.tokn; did you mean telegram.token?"),
        (f'[telegramm]\ntoken = "{SECRET}"', "did you mean [telegram]?"),
        (f'[llm]\nkey = "{SECRET}"', "did you mean llm.api_key?"),
        (f"{LLM}extra_body.stream = true", "llm.extra_body: must not hold stream"),
        (f"{LLM}extra_body.max_tokens = 9", "set llm.max_tokens"),
        (f"{LLM}extra_body.day = 2027-01-01", "only what JSON can"),
        (f"{LLM}max_tokens = 0", "llm.max_tokens: must be at least 16"),
        ("[access]\nxyz = 1", "known here: access.admins, access.allow"),
        (f'token = "{SECRET}"', "token belongs under [telegram]"),
        ('[access]\nlanguage = "de"', "language belongs above the first section"),
        (f'telegram = "{SECRET}"', "telegram must be one section"),
        (f"[telegram]\ntoken = 1:{SECRET}", "token is not valid TOML"),
        (f"[matrix]\npassword = „{SECRET}“", "straight quotes"),
        (f"[llm]\n{SECRET}==", "line 2"),
        ('```toml\nlanguage = "de"\n```', "copied code block"),
        ('language =\xa0"de"', "no-break space"),
        ('language = "de"\nlanguage = "en"', "set twice"),
        ('[knowledge]\nfolder = "C:\\Users"', "'single quotes'"),
        ('language = "de"'.encode("utf-16"), "UTF-16"),
        ("\n# Größe".encode("cp1252"), "line 2 is in another encoding"),
        ('language = "fr"', "language: must be 'de' or 'en'"),
        ('timezone = "Ber\\nlin"', "is no time zone"),
        ('[access]\nadmins = "telegram:1"', "access.admins: must be a list"),
        ("[access]\nadmins = [4711]", 'entry 1: 4711 lacks its messenger; write "telegram:4711"'),
        ('[access]\nadmins = ["telegram:*"]', "an admin is one person"),
        (f'[access]\nallow = ["telegram:1", "1:{SECRET}"]', "access.allow, entry 2: must be an id"),
        (f'[telegram]\ntoken = "{SECRET}"', "telegram.token: must be the token from @BotFather"),
        ("[telegram]\ntoken = 1", "telegram.token: must be text"),
        ('[llm]\nmodel = "m"', "llm.base_url: is missing"),
        ('[llm]\nbase_url = "localhost:11434"', "llm.base_url: must be an address"),
        ('[matrix]\nhomeserver = "http://localhost"\nuser = "@a:b"', "needs matrix.password"),
        ("[learning]\nerror_budget = 5", "learning.error_budget: must be at most 0.5"),
        ("[learning]\nerror_budget = false", "learning.error_budget: must be a number"),
        ("[learning]\nerror_budget = nan", "learning.error_budget: must be"),
        ("[monitoring]\nport = 70000", "monitoring.port: must be a port"),
        ("[monitoring]\nport = true", "monitoring.port: must be a port"),
        ("[learning]\nnames_file = 1", "learning.names_file: must be a path"),
    ],
)
def test_a_mistake_in_the_file_names_file_key_and_cause(content, expected, tmp_path):
    message = mistake(write(content))
    assert message.startswith(f"{tmp_path / 'config.toml'}: ")
    assert expected in message


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("GEMERKT_TELEGRAM_TOKEN", SECRET, "did you mean GEMERKT_TELEGRAM__TOKEN?"),
        ("GEMERKT_XYZ", SECRET, "unknown environment variable"),
        ("GEMERKT_TELEGRAM__TOKEN", SECRET, "must be the token"),
        ("GEMERKT_LEARNING__ERROR_BUDGET", "0,05", "must be a number"),
        ("GEMERKT_ACCESS__ALLOW", "[telegram:1]", "must be a list"),
        ("GEMERKT_LLM__API_KEY", SECRET, "llm.base_url: is missing"),
    ],
)
def test_a_mistake_in_the_environment_names_the_variable(name, value, expected):
    message = mistake(**{name: value})
    assert message.startswith(f"{name}: ")
    assert expected in message


def test_a_wrong_path_is_named(tmp_path):
    assert "missing.toml: cannot read" in mistake(Path("missing.toml"))
    assert "missing.toml: cannot read" in mistake(GEMERKT_CONFIG="missing.toml")
    assert "is a folder" in mistake(tmp_path)
    assert "a file is in its way" in mistake(data=write("", "file") / "data")


def test_the_example_loads_as_the_defaults():
    assert load(EXAMPLE, None, {}).settings == Settings()


def test_the_example_holds_every_key_and_loads_with_all_switched_on():
    text = re.sub(r"^# (?=\w+ = )", "", EXAMPLE.read_text(encoding="utf-8"), flags=re.MULTILINE)
    text = re.sub(r"^# (?=\[[\w.]+\]$)", "", text, flags=re.MULTILINE)
    shown = set()
    for name, value in tomllib.loads(text).items():
        shown |= {name} if name in known_keys() else {f"{name}.{key}" for key in value}
    assert shown == known_keys().keys()
    assert len(load(write(text), None, {}).settings.secrets()) == 7


def test_the_reference_lists_every_key():
    reference = (ROOT / "docs/configuration.md").read_text(encoding="utf-8")
    assert [key for key in known_keys() if f"`{key}`" not in reference] == []
