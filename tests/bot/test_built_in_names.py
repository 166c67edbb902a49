"""A skill that an operator wrote for an earlier release keeps its key and its name."""

import pytest

from tests.support.talk import Talk

PLUGIN = '''from gemerkt import skill


@skill("{name}", risk=0)
def {key}():
    """sagt die Zeit"""
    return "Zeit für Kaffee"
'''


@pytest.mark.parametrize(("key", "name"), [("clock", "Wanduhr"), ("wanduhr", "Uhrzeit")])
async def test_it_takes_the_place_of_a_later_built_in_skill(key, name, tmp_path):
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins" / "own.py").write_text(PLUGIN.format(key=key, name=name), "utf-8")
    async with Talk(tmp_path, plugins={"folder": tmp_path / "plugins"}) as talk:
        assert not talk.app.services.problems()
        assert (await talk.say(f"{name}:")).text.plain == "Zeit für Kaffee"
