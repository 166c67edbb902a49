import pytest

from bot.errors import SetupError
from tests.skills.external.support import SECRET, configured

URL = 'url = "http://localhost/"\n'
CALL = "[http.a]\narguments.x = {}\n"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (CALL, "http.a.url: is missing"),
        (CALL + URL + "header = {}", "http.a: unknown key header; did you mean headers?"),
        (CALL + URL + 'arguments.y.typ = "text"', "arguments.y: unknown key typ; did you mean"),
        ("[htttp.a]\n" + URL, "did you mean http?"),
        ("[http]\n" + URL, "http.url: must be a table"),
        ("[[http]]\n" + URL, "http: must be a table"),
        (CALL + 'url = "http://{x}/"', "must not stand in the scheme, host or port"),
        (CALL + 'url = "http://localhost{x}"', "must not stand in the scheme"),
        (CALL + 'url = "http://localhost:{x}/"', "must not stand in the scheme"),
        (CALL + 'url = "http://{x}@localhost/"', "must not stand in the scheme"),
        (CALL + 'url = "{x}://localhost/"', "must not stand in the scheme"),
        (CALL + 'url = "${BASE}{x}"', "must not stand in the scheme"),
        (CALL + f'url = "localhost/{SECRET}"', "must be an address"),
        (CALL + URL + 'headers.host = "{x}"', "must not stand in host"),
        (CALL + URL + 'headers.Key = "{TOKEN}"', "a variable is written ${TOKEN}"),
        (CALL + URL + 'json.a = ["{y}"]', '"y" is no argument; the arguments are: x'),
        (CALL + URL + 'rules = ["mach {y}"]', '"y" is no argument'),
        (CALL + URL + 'rules = ["mach … und …"]', "more slots"),
        (CALL + URL + 'rules = ["..."]', "needs a word of its own"),
        (CALL + URL + 'reply = "${TOKEN}"', "must not show an environment variable"),
        (CALL + URL + "json.a = 1\nform.a = 1", "both json and form"),
        (CALL + URL + "json.a = 2026-01-01", "put dates and times in quotes"),
        (CALL + URL + "risk = false", "http.a.risk: must be 0"),
        (CALL + URL + "timeout = 600", "timeout: must be at most 45"),
        (CALL + URL + 'name.fr = "x"', '"fr" is no language'),
        (CALL + URL + "only_for = []", "must name somebody"),
        (CALL + URL + 'only_for = ["telegram:-100"]', "and not a chat"),
        (CALL + URL + 'arguments.n = { type = "integer", default = "viel" }', "default of n"),
        ("[mcp.a.tools.b]", "mcp.a: needs either command or url"),
        ("[mcp.a]\n" + URL, "names no tool"),
        ("[mcp.a]\n" + URL + "tools.b.risiko = 1", "did you mean risk?"),
        ('[plugins]\nfoldr = "x"', "did you mean plugins.folder?"),
    ],
)
def test_a_mistake_is_one_line_with_key_and_cause(content, expected, tmp_path):
    with pytest.raises(SetupError) as caught:
        configured(tmp_path, content)
    assert expected in str(caught.value)
    assert SECRET not in str(caught.value)


def test_a_named_variable_is_a_secret_and_may_have_the_prefix(tmp_path):
    content = CALL + URL + 'headers.Key = "${GEMERKT_KEY}"'
    settings = configured(tmp_path, content, GEMERKT_KEY=f"{SECRET}\n", OTHER="x").settings
    assert settings.secrets() == [SECRET]
    assert SECRET not in repr(settings)
