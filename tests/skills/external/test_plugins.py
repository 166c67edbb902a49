import json
import subprocess
import sys
import threading
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import pytest

from bot.extensions import own_skills
from gemerkt import Context, Text, bold, skill
from gemerkt.testing import Bot
from tests.skills.external.support import configured
from tests.support.program import clean_environment

FOLDER = '[plugins]\nfolder = "skills"\n'


def plug_in(name="Grüßen", function="greet", signature="", body="return 'Hallo'"):
    decorator = f"@skill({name!r}, risk=0)"
    return f"from gemerkt import skill\n{decorator}\ndef {function}({signature}):\n    {body}\n"


def write(folder, files):
    for name, source in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(source, encoding="utf-8")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("\nimport nowhere", ", line 2: ModuleNotFoundError: No module named 'nowhere'"),
        ("import sys\n\nsys.exit(3)", ", line 3: SystemExit: 3"),
        ("\ndef (", ", line 2: SyntaxError: invalid syntax"),
        (plug_in("Anders", "other", "x: list"), ", line 2: TypeError: annotate the parameter x"),
        (plug_in("Anders"), 'the key "greet" belongs to plug-in'),
        (plug_in("Anders", "help"), 'the key "help" belongs to the built-in skill'),
        (plug_in("Notiz", "other"), 'the name "Notiz" belongs to the built-in skill notes.add'),
        ("x = 1", "no function with @skill"),
    ],
)
async def test_a_broken_plug_in_is_reported_and_the_rest_runs(source, expected, tmp_path, caplog):
    write(tmp_path / "skills", {"a.py": plug_in(), "b.py": source, "c.py": plug_in("Zwei", "two")})
    async with own_skills(configured(tmp_path, FOLDER), ["notes.add"]) as own:
        [problem] = own.problems
        assert [one.key for one in own.skills] == ["greet", "two"]
    assert problem.startswith(f"plug-in {tmp_path / 'skills/b.py'}")
    assert expected in problem
    assert problem in caplog.text


async def test_only_named_entry_points_are_loaded(tmp_path, monkeypatch):
    files = {
        "greeter_for_tests.py": plug_in(),
        "greeter-1.dist-info/METADATA": "Name: greeter\nVersion: 1\n",
        "greeter-1.dist-info/entry_points.txt": "[gemerkt.plugins]\na = greeter_for_tests\nb = x\n",
    }
    write(tmp_path, files)
    monkeypatch.syspath_prepend(tmp_path)
    async with own_skills(configured(tmp_path, FOLDER + 'entry_points = ["a", "c"]'), []) as own:
        assert [one.key for one in own.skills] == ["greet"]
        no_folder, no_entry_point = own.problems
    assert no_folder.startswith("plugins.folder: cannot read")
    assert no_entry_point.endswith("installed: a, b")


def test_the_command_runs_among_files_that_could_shadow_its_modules(tmp_path):
    body = "return json.dumps(_shared.WORDS)"
    source = f"import json\nfrom . import _shared\nprint('loading')\n{plug_in(body=body)}"
    files = {"skills/json.py": source, "skills/_shared.py": "WORDS = ['Hallo']"}
    write(tmp_path, files | {"bot.py": "raise SystemExit(1)", "config.toml": FOLDER})
    result = subprocess.run(
        [Path(sys.executable).with_name("gemerkt"), "chat", "--json", "--data", "data"],
        cwd=tmp_path,
        env=clean_environment(GEMERKT_LEARNING__ENCODER="none"),
        input='{"text": "Grüßen:"}\n',
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert json.loads(result.stdout)["text"] == '["Hallo"]'


def test_the_facade_and_the_config_import_no_heavy_library():
    code = "import sys, gemerkt, bot.extensions; print({'aiohttp', 'mcp'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_arguments_follow_the_annotations_and_the_default_is_to_confirm():
    calls = []

    @skill("Lampe", rules=["Lampe {state}"], questions={"level": "Wie hell?"})
    def lamp(state: bool, level: float, colour: Literal["rot", "blau"] | None = None) -> None:
        calls.append((state, level, colour, threading.current_thread() is threading.main_thread()))

    with Bot(lamp) as bot:
        assert bot.say("Lampe an").text == "Wie hell?"
        assert (bot.say("70 Prozent").status, calls) == ("confirm", [])
        assert bot.say("ja").text == "Erledigt: Lampe."
    assert repr(calls) == "[(True, 70.0, None, False)]"


def test_an_async_plug_in_gets_its_context_in_the_senders_language():
    @skill({"de": "Wer da", "en": "Who is it"}, risk=0, only_for=["terminal:a*"])
    async def who(context: Context) -> Text:
        return Text.join([bold(context.sender), f"{context.now:%H:%M}", context.language], " ")

    noon = datetime(2026, 7, 1, 12, tzinfo=UTC)
    with Bot(who, language="en") as bot:
        assert (
            bot.say("who is it", sender="terminal:anna", at=noon).text == "terminal:anna 14:00 en"
        )
        assert bot.say("who is it", sender="terminal:ben").skill != "who"


def test_a_default_does_not_hide_a_doubt():
    @skill("Timer stellen", risk=1)
    def timer(minutes: int = 5) -> str:
        return f"{minutes} Minuten"

    with Bot(timer) as bot:
        assert bot.say("Timer stellen").text == "5 Minuten"
        assert bot.say("Timer stellen 10 oder 15").status == "asked"
        assert bot.say("15").text == "15 Minuten"


@pytest.mark.parametrize("error", [KeyError("private"), SystemExit("private")])
def test_a_plug_in_that_raises_gives_an_honest_error(error, caplog):
    @skill("Tor öffnen", risk=1)
    def gate() -> str:
        raise error

    with Bot(gate) as bot:
        reply = bot.say("Tor öffnen")
    assert reply.status == "error"
    assert "Ich weiß nicht, ob es gewirkt hat" in reply.text
    assert "private" in caplog.text
    assert "private" not in reply.text


def test_a_number_in_another_unit_is_asked_about_until_it_fits():
    @skill("Bewässern", rules=["Gieße", "Gieße für {minutes} Minuten"], risk=1)
    def water(minutes: int = 30) -> str:
        return f"{minutes} Minuten"

    with Bot(water) as bot:
        assert bot.say("Gieße").text == "30 Minuten"
        assert bot.say("Gieße für zwei Minuten").text == "2 Minuten"
        for text in ("Gieße für viele Minuten", "Bewässern: 2 Stunden", "Gieße für 2 Stunden"):
            assert bot.say(text).status == "asked", text
            assert bot.say("2 Stunden").status != "done", text
            bot.say("abbrechen")
        bot.say("Gieße für etliche Minuten")
        assert bot.say("zwölf").text == "12 Minuten"


def test_a_choice_or_a_number_can_be_corrected_and_is_shown_as_it_is_said():
    @skill("Heizen", rules=["Heiz {room} auf {degrees} Grad"])
    def heat(room: Literal["Bad", "Wohnzimmer"], degrees: float, boost: bool) -> str:
        return f"{room} {degrees}"

    with Bot(heat) as bot:
        bot.say("Heiz Bad auf 21,5 Grad")
        shown = bot.say("off").text
        assert "• room: Bad\n• degrees: 21,5\n• boost: aus" in shown
        assert "Wohnzimmer\n• degrees: 21,5" in bot.say("nein, ich meinte im Wohnzimmer").text
        assert bot.say("nein, ich meinte zwanzig Grad").status == "confirm"
        assert bot.say("ja").text == "Wohnzimmer 20.0"
        assert bot.say("nein, ich meinte Bad putzen").status != "confirm"
