from dice import roll

from gemerkt.testing import Bot


def test_it_rolls_the_die_that_was_asked_for():
    with Bot(roll) as bot:
        assert bot.say("Würfle mit 2 Seiten").text in ("Gewürfelt: 1", "Gewürfelt: 2")
        assert bot.say("Würfle mit 0 Seiten").status == "error"
