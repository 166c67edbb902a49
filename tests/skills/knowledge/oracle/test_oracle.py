import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills.knowledge.oracle import check, escalation_topic, unbacked
from skills.knowledge.types import Failure, Judgement, Passage


def row(title="", **cells):
    pairs = tuple((header.replace("_", " "), value) for header, value in cells.items())
    return Passage(source="list.csv", line=2, text=str(pairs), title=title, cells=pairs)


def paragraph(text):
    return Passage(source="page.md", line=1, text=text)


FRONT = row(Leistung="Licht vorne", Preis="89,00 €", Dauer="90 Minuten")
REAR = row(Leistung="Licht hinten", Preis="79,00 €", Dauer="30 Minuten")
FRAME = row(Leistung="Rahmen 5W-30", Preis="1.299,00 €")
NET = row(Leistung="Kette", Preis_netto="ab 20", Einheit="Stück")
HOURS = row(Tag="Mo-Fr", Zeit="8:30–18:00 Uhr")
RENT = paragraph("Das Lastenrad kostet 12 € pro Tag, die Kaution beträgt 200 €.")
PHONE = paragraph("Ruf 030 23125 000 an. Ab dem 3. Mai 2027 sind wir wieder da.")


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        (FRONT, "Das Licht vorne kostet 89,- und dauert 1,5 Stunden."),
        (FRONT, "Neunundachtzig Euro, in anderthalb Stunden."),
        (FRONT, "The front light is eighty-nine euros and takes an hour and a half."),
        (FRONT, "Vorne 89 €, hinten 79 €."),
        (FRONT, "Nicht 50 €, sondern 89 €."),
        (FRAME, "Ein Rahmen 5W-30 kostet 1299 Euro."),
        (FRAME, "EUR 1,299.00"),
        (NET, "Ab 20 € pro Stück zzgl. MwSt."),
        (HOURS, "Dienstags von halb neun bis 18 Uhr."),
        (HOURS, "Monday to Friday from 8:30 am to 6 pm."),
        (RENT, "Die Kaution beträgt 200 €."),
        (PHONE, "Ruf +49 (0)30 2312 5000 an."),
        (PHONE, "Ab dem 03.05.2027."),
    ],
)
def test_a_right_draft_passes(source, draft):
    verdict = check(draft, "Sind es 50 €?", [source], [REAR])
    assert (verdict.judgement, verdict.source) == (Judgement.CORRECT, source.source)


@pytest.mark.parametrize(
    ("source", "draft", "failure"),
    [
        (FRONT, "Das kostet 79 €.", Failure.OTHER_ITEM),
        (FRONT, "Das Licht hinten kostet 89 €.", Failure.OTHER_ITEM),
        (FRONT, "Die Lackierung dauert 90 Minuten.", Failure.OTHER_ITEM),
        (FRONT, "Das dauert 90 Stunden.", Failure.UNIT),
        (FRONT, "It is $89.", Failure.UNIT),
        (FRONT, "Neunundneunzig Euro.", Failure.INVENTED),
        (FRONT, "Ja, 50 €.", Failure.INVENTED),
        (FRONT, "89 €, zusammen 168 €.", Failure.INVENTED),
        (FRONT, "89 €, siehe 1.2.3.4.", Failure.INVENTED),
        (FRONT, "Es kostet nicht 89 €.", Failure.NEGATED),
        (FRONT, "Das ist kostenlos.", Failure.NEGATED),
        (FRONT, "89 € netto.", Failure.QUALIFIER),
        (NET, "Ab 20 € pro Stück.", Failure.QUALIFIER),
        (NET, "20 € netto pro Stück.", Failure.QUALIFIER),
        (NET, "Ab 20 € netto pro Paar.", Failure.QUALIFIER),
        (HOURS, "Samstags von 8:30 bis 18 Uhr.", Failure.OTHER_ITEM),
        (HOURS, "Montags von 18 bis 8:30 Uhr.", Failure.QUALIFIER),
        (HOURS, "Montags geschlossen.", Failure.NEGATED),
        (RENT, "Das Lastenrad kostet 200 €.", Failure.OTHER_ITEM),
        (PHONE, "Ruf 030 23125 001 an.", Failure.INVENTED),
        (PHONE, "Ab dem 3. Mai 2028.", Failure.INVENTED),
    ],
)
def test_a_wrong_draft_is_stopped(source, draft, failure):
    verdict = check(draft, "Sind es 50 €?", [source], [REAR])
    assert (verdict.judgement, verdict.failure) == (Judgement.WRONG, failure)


def test_an_overlong_draft_is_stopped_unread():
    assert check("89 €. " + "Gern. " * 400, "", [FRONT]).judgement is Judgement.WRONG
    assert unbacked("Gern. " * 2000 + "40 €", ["45 €"])


def test_a_verdict_names_both_values():
    verdict = check("Es kostet 79 Euro.", "", [FRONT])
    assert (verdict.stated, verdict.true_value) == ("79 Euro", "89,00 €")


def test_a_name_alone_is_no_answer():
    assert check("Wir haben Rahmen 5W-30.", "", [FRAME]).judgement is Judgement.UNVERIFIED


def test_a_hand_off_is_due_when_escalated_or_without_evidence():
    verdicts = [check("89 €", "", [FRONT], escalated=True), check("89 €", "", [])]
    assert [v.failure for v in verdicts] == [Failure.MISSED_HAND_OFF, Failure.NO_EVIDENCE]
    assert all(verdict.hand_off_due for verdict in verdicts)


def test_closing_words_are_held_against_tool_results():
    draft = "1. Die Notiz nennt 40 €.\n2. Ich erinnere dich um 9 Uhr."
    assert unbacked(draft, ["Kaiser: 45 Euro", "Erinnerung um 09:00"]) == ["40 €"]


@pytest.mark.parametrize(
    ("question", "topic"),
    [
        ("Was ist bei Autounfällen?", "Unfall"),
        ("Ich leide an starken Kopfschmerzen", "starke Schmerzen"),
        ("Ich habe leichte Schmerzen", None),
    ],
)
def test_topics_are_found_inflected_and_in_compounds(question, topic):
    assert escalation_topic(question, ["", "Unfall", "starke Schmerzen"]) == topic


PIECES = "1 0 24. 8:30 ½ ² ٣ € - / . , \n ( bis ab halb ein a hundert Uhr Mai Mo pro nicht inkl x"
TEXTS = st.text() | st.lists(st.sampled_from([*PIECES.split(" "), " ", " ", " "])).map("".join)


@settings(max_examples=60, deadline=None)
@given(TEXTS, TEXTS)
def test_no_text_makes_it_raise(draft, source):
    assert check(draft, source, [paragraph(source), row(source, Preis=source)]).reason
    assert unbacked(draft, [draft]) == []
