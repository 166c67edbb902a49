import pytest

from skills.core.skill import Support
from skills.core.slots import Slot, Tagged
from skills.notes.arguments import find_text
from tests.skills.notes.support import call_of, propose, save


class Marking:
    """A tagger that marks one given stretch, to show what happens when it errs."""

    def __init__(self, fact):
        self.fact = fact

    async def tag(self, label, text):
        start = text.index(self.fact)
        return Tagged(text, (Slot("fact", start, start + len(self.fact)),) if self.fact else ())


@pytest.mark.parametrize(
    ("text", "tagged", "saved"),
    [
        ("speicher Leiter ist bei Tom, danke", "Leiter ist bei Tom", "Leiter ist bei Tom"),
        ("Leiter ist bei Tom", "", "Leiter ist bei Tom"),
        ("speicher Passwort Sonne42!#", "Passwort Sonne42", "Passwort Sonne42!#"),
        ("speicher -5 Grad im Keller.", "5 Grad im Keller", "-5 Grad im Keller"),
        ("speicher Brot holen", "Brot", "Brot holen"),
        ("speicher Code, 4711", "Code", "speicher Code, 4711"),
        ("speicher Oma zum 80. gratulieren", "Oma zum 80", "Oma zum 80. gratulieren"),
        ("Nichts fehlt", "fehlt", "Nichts fehlt"),
        ("Der Code gilt nicht", "Der Code gilt", "Der Code gilt nicht"),
        ("nicht vergessen: Leiter ist bei Tom", "Leiter ist bei Tom", "Leiter ist bei Tom"),
        ("merk dir das", "das", None),
    ],
)
async def test_no_content_is_lost_where_the_tagger_errs(talk, text, tagged, saved):
    assert await find_text(call_of(talk, text, tagger=Marking(tagged))) == saved


async def test_a_proposal_to_save_shows_the_text(talk):
    proposal = await propose(talk, "notes.add", "Merk dir bitte, dass die Leiter bei Tom ist")
    assert proposal.action.plain == "Notiz merken: die Leiter bei Tom ist"
    assert 0 < proposal.confidence < 1
    assert not (await propose(talk, "notes.add", "merk dir das")).complete


@pytest.mark.parametrize(
    ("key", "text", "support"),
    [
        ("notes.search", "Welche Schuhgröße hat Ben?", Support.MATCH),
        ("notes.search", "Wie alt ist Ben?", Support.OPEN),
        ("notes.search", "Welche Schuhgröße hat Mia?", Support.NONE),
        ("notes.search", "Wie wird das Wetter?", Support.NONE),
        ("notes.search", "Wie geht es dir?", Support.NONE),
        ("notes.search", "Zeig alle Notizen", Support.OPEN),
        ("notes.delete", "Lösch die Notiz zur Schuhgröße", Support.MATCH),
        ("notes.delete", "Lösch die Notiz zum Zelt", Support.NONE),
        ("notes.delete", "Lösch alle Notizen", Support.OPEN),
    ],
)
async def test_the_notes_are_evidence_for_routing(talk, key, text, support):
    await save(talk, "Ben hat Schuhgröße 31")
    assert (await propose(talk, key, text)).support is support
