import pytest

from bot.channels.matrix.inbound import without_mention

BOT = "@gemerkt:example.test"
LISTED = {"m.mentions": {"user_ids": [BOT]}}


def pill(label, user=BOT):
    return {"formatted_body": f'<a href="https://matrix.to/#/{user}">{label}</a>'}


@pytest.mark.parametrize(
    ("text", "content", "request_"),
    [
        ("Gemerkt: notiz: Milch", {}, "notiz: Milch"),
        ("gemerkt, hilfe", {}, "hilfe"),
        ("@Gemerkt !hilfe", {}, "!hilfe"),
        (f"{BOT} hilfe", {}, "hilfe"),
        ("Gemerkt", {}, ""),
        ("Büro & Co: hilfe", pill("Büro &amp; Co", "%40gemerkt%3Aexample.test"), "hilfe"),
        ("Was steht an, Gemerkt?", pill("Gemerkt"), "Was steht an?"),
        (f"[Gemerkt](https://matrix.to/#/{BOT}) hilfe", LISTED, "hilfe"),
        (f"bitte {BOT} hilf", LISTED, "bitte hilf"),
        ("was hast du gemerkt?", LISTED, "was hast du gemerkt?"),
        ("das hab ich mir gemerkt", {}, None),
        ("Gemerktes bleibt", {}, None),
        (f"{BOT}.invalid hilfe", {}, None),
        ("@gemerkt:elsewhere.test hilfe", {}, None),
        ("Ben: hilfe", pill("Ben", "@ben:example.test"), None),
        ("ja", {"formatted_body": f"<mx-reply>{pill('G')['formatted_body']}</mx-reply>ja"}, None),
        ("@room hilfe", {"m.mentions": {"room": True}}, None),
    ],
)
def test_in_a_group(text, content, request_):
    assert without_mention(text, content, BOT, "Gemerkt", group=True) == request_


def test_in_a_private_chat_the_name_may_be_a_word():
    assert without_mention("Gemerkt hab ich nichts", {}, BOT, "Gemerkt", group=False) is None
    assert without_mention("Gemerkt: hilfe", {}, BOT, "Gemerkt", group=False) == "hilfe"
