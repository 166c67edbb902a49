import pytest

from skills.language.locale import LANGUAGES, load_locale
from skills.language.times.format import explain, spell, spell_rule
from skills.language.times.result import AppliedRule, Problem
from tests.skills.language.times.support import DEFAULT, at, read

RULES = [
    ("täglich", "every day"),
    ("werktags", "every weekday"),
    ("jeden Montag und Freitag", "every Monday and Friday"),
    ("alle 2 Wochen am Mittwoch", "every 2 weeks on Wednesday"),
    ("am 22. jedes Monats", "on the 22nd of every month"),
    ("am 11. jedes Monats", "on the 11th of every month"),
    ("am 1. und 15. jedes Monats", "on the 1st and 15th of every month"),
    ("am 1. Montag jedes Monats", "on the 1st Monday of every month"),
    ("am letzten Tag jedes Monats", "on the last day of every month"),
    ("jedes Jahr am 3. Mai", "every year on the 3rd of May"),
    ("jedes Jahr am 2. Sonntag im Mai", "every year on the 2nd Sunday of May"),
    ("alle 90 Minuten", "every 90 minutes"),
]


def test_a_moment():
    assert spell(at("2026-03-05 08:00"), load_locale("de")) == "Donnerstag, 05.03.2026, 08:00 Uhr"
    assert spell(at("2026-03-05 08:00"), load_locale("en")) == "Thursday, 5 March 2026, 08:00"


@pytest.mark.parametrize(("german", "english"), RULES)
def test_a_rule_is_said_as_it_is_understood(german, english):
    schedule = read(german).schedule
    assert [spell_rule(schedule, load_locale(code)) for code in ("de", "en")] == [german, english]
    assert read(english).schedule == schedule


@pytest.mark.parametrize("code", LANGUAGES)
def test_every_note_and_problem_has_its_own_sentence(code):
    sentences = {explain(one, load_locale(code), DEFAULT).plain for one in (*AppliedRule, *Problem)}
    assert len(sentences) == len(AppliedRule) + len(Problem)
    assert "09:00" in explain(AppliedRule.DEFAULT_HOUR, load_locale(code), DEFAULT).plain
