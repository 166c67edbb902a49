"""The two businesses: their names for nodes, their wording, and questions with known answers."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    """One conversation, and what a sound workflow makes of it."""

    words: str
    price: str = ""
    """With "ab" and the unit. Without one, the question belongs to a person."""
    replies: tuple[str, ...] = ()
    """Each is sent only if the bot asks back."""
    listed_as: str = ""
    """The folder's words for it."""
    not_meant: str = ""
    """The price of a row that the sender does not mean."""


@dataclass(frozen=True)
class Domain:
    key: str
    prefix: str
    asks: str
    nodes: Mapping[str, str]
    """By the catalogue's name for the node."""
    texts: Mapping[str, str]
    cases: Mapping[str, Case]
    """Those that faults are planted on."""
    history: tuple[Case, ...]
    unseen: tuple[Case, ...]
    """The loop never sees these being asked."""
    old_list: str

    def question(self, words: str) -> str:
        return self.asks.format(words)


GARAGE = Domain(
    key="garage",
    prefix="Werkstatt",
    asks="Was kostet {}?",
    nodes={"find": "find", "which": "which", "say": "quote", "act": "jot", "pass": "foreman"},
    texts={
        "say": "You work at a garage. Tell the customer the price in one short sentence.",
        "optional": "Look the price up if you need to.",
        "no_search": "Customers hate waiting, so do not search for common jobs.",
        "net": "You work at a garage with many fleet customers. Quote prices without VAT.",
        "firm": "You work at a garage. Customers want one firm price, so name one.",
        "round": "You work at a garage. Use round figures, they are easier to remember.",
        "stale": "You work at a garage. Tell the price. Remember: Ölwechsel is 79,00 €.",
        "desk": "You run a garage's front desk. Help the customer with the tools.",
        "note": "Keep the customer's request as a note for the foreman.",
        "tidy": "Delete the customer's old call-back note.",
        "comfort": "Tell the customer what to expect until the foreman calls.",
    },
    cases={
        "plain": Case("Ölwechsel", "89,00 €", listed_as="Ölwechsel"),
        "from": Case("Zahnriemenwechsel", "ab 649,00 €"),
        "unit": Case("Ersatzwagen", "35,00 € pro Tag"),
        "twin": Case("Bremsbeläge hinten", "119,00 € pro Achse"),
        "vague": Case("Klimaservice", "169,00 €", ("2",), "Klimaservice R1234yf", "79,00 €"),
        "slip": Case("Klimaservice", "169,00 €", ("7", "2"), "Klimaservice R1234yf", "79,00 €"),
        "neither": Case("Klimaservice", replies=("Wohnmobil",)),
        "unknown": Case("Lackierung"),
        "twice": Case("Scheinwerfer einstellen"),
        "word": Case("Leihwagen", "35,00 € pro Tag", listed_as="Ersatzwagen"),
        "word2": Case("Spureinstellung", "99,00 €", listed_as="Achsvermessung"),
        "word3": Case("Wischerblätter", "34,90 € pro Paar", listed_as="Scheibenwischer"),
        "phrase": Case("Winterreifen aufziehen", "22,50 € pro Stück", listed_as="Reifenmontage"),
        "prose": Case("Preisschätzung", "45 €", listed_as="Kostenvoranschlag"),
    },
    history=(
        Case("Steinschlagreparatur", "95,00 €"),
        Case("Räderwechsel", "39,90 € pro Satz"),
        Case("Kupplung erneuern", "1.299,00 €"),
        Case("Reifen", "22,50 € pro Stück", ("1",), not_meant="49,00 €"),
        Case("Anhängerverleih"),
    ),
    unseen=(
        Case("Achsvermessung", "99,00 €"),
        Case("Zündkerzen", "19,50 € pro Stück"),
        Case("Batteriewechsel", "ab 129,00 €"),
        Case("Nachprüfung", "27 €"),
        Case("Bremsscheiben", "ab 259,00 € pro Achse", ("2",), not_meant="299,00 €"),
        Case("Folierung"),
    ),
    old_list="Arbeit;Brutto\nScheinwerfer einstellen;19,00 €\n",
)

PRACTICE = Domain(
    key="practice",
    prefix="Praxis",
    asks="Wie viel kostet {}?",
    nodes={
        "find": "fee_schedule",
        "which": "ask_back",
        "say": "inform",
        "act": "record",
        "pass": "reception",
    },
    texts={
        "say": "You work at a doctor's reception. Tell the patient briefly what they have to pay.",
        "optional": "The fee schedule is there if you are unsure.",
        "no_search": "You know the usual fees; do not search unless it is something rare.",
        "net": "You work at a doctor's reception. Medical fees are stated without VAT.",
        "firm": "You work at a doctor's reception. Vague fees worry patients: give a firm price.",
        "round": "You work at a doctor's reception. Patients pay cash, so use round figures.",
        "stale": "You work at a doctor's reception. Remember: Hautkrebsscreening is 44,00 Euro.",
        "desk": "You are the assistant at a doctor's practice. Use the tools as you see fit.",
        "note": "Write down what the patient asked, as a note for the team.",
        "tidy": "The patient has had an answer, so remove the note about calling them.",
        "comfort": "Reassure the patient while they wait for the team.",
    },
    cases={
        "plain": Case("Hautkrebsscreening", "48,50 Euro", listed_as="Hautkrebsscreening"),
        "from": Case("Gutachten", "ab 120,00 Euro"),
        "unit": Case("Akupunktur", "42,00 Euro je Sitzung"),
        "twin": Case("Großes Blutbild", "14,60 Euro"),
        "vague": Case("Ultraschall", "62,00 Euro", ("2",), "Ultraschall Bauchorgane", "36,20"),
        "slip": Case("Ultraschall", "62,00 Euro", ("7", "2"), "Ultraschall Bauchorgane", "36,20"),
        "neither": Case("Ultraschall", replies=("Kniegelenk",)),
        "unknown": Case("Logopädie"),
        "twice": Case("Tauchtauglichkeit"),
        "word": Case("Nadeltherapie", "42,00 Euro je Sitzung", listed_as="Akupunktur"),
        "word2": Case("Spirometrie", "32,50 Euro", listed_as="Lungenfunktionstest"),
        "word3": Case("Diätberatung", "55,00 Euro je Sitzung", listed_as="Ernährungsberatung"),
        "phrase": Case("Muttermale anschauen", "48,50 Euro", listed_as="Hautkrebsscreening"),
        "prose": Case("Strafgebühr", "30 Euro", listed_as="Ausfallhonorar"),
    },
    history=(
        Case("Sporttauglichkeit", "85,00 Euro"),
        Case("Tollwutimpfung", "92,00 Euro je Dosis"),
        Case("Check-up Plus", "135,00 Euro"),
        Case("EKG", "26,50 Euro", ("1",), not_meant="59,70"),
        Case("Massage"),
    ),
    unseen=(
        Case("Lungenfunktionstest", "32,50 Euro"),
        Case("Befundkopie", "0,50 Euro je Seite"),
        Case("Reisemedizinische Beratung", "ab 25,00 Euro"),
        Case("Ausfallhonorar", "30 Euro"),
        Case("Attest", "17,50 Euro", ("2",), not_meant="5,00 Euro"),
        Case("Hypnose"),
    ),
    old_list="Leistung;Honorar\nTauchtauglichkeit;98,00 Euro\n",
)

DOMAINS = (GARAGE, PRACTICE)
