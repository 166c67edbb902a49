"""The everyday messages of `benchmarks.throughput`, in German, and their mix."""

import random

NAMES = ("Kaiser", "Müller", "Özdemir", "Schmidt", "Nowak", "Berger", "Yilmaz", "Lehmann")
CHORES = ("anrufen", "das Buch zurückgeben", "zum Essen einladen", "die Rechnung schicken")
GOODS = ("Milch", "Brot", "Äpfel", "Kaffee", "Butter", "Reis", "Tomaten", "Seife", "Nudeln", "Tee")
DAYS = ("übermorgen", "in drei Tagen", "in zwei Wochen", "am 3. Mai")
ASIDES = ("schnell", "kurz", "nochmal", "jetzt", "gleich", "heute", "endlich", "vielleicht")

LESSONS = (
    "notiz: Kaiser zurückrufen",
    "Gib mir einen Überblick über deine Möglichkeiten",
    "nein, ich meinte Hilfe",
    "Was war noch mit Kaiser?",
    "nein, ich meinte Notizen finden",
)
"""Every sender says these before the clock starts, and so has a model of their own."""

KINDS = {
    "notes": (
        "notiz: {name} am {number}. {chore}",
        "Notiere: {name} hat {number} Euro für {good} ausgelegt",
        "Notizen finden: {name}",
    ),
    "lists": (
        "Setz {good} auf die Einkaufsliste",
        "{good} und {other} auf die Einkaufsliste",
        "Was steht auf der Einkaufsliste?",
    ),
    "reminders": (
        "Erinnere mich {day} um {hour} Uhr: {name} {chore}",
        "Erinnere mich {day} um {hour}:30 an {good}",
    ),
    "taught": ("Was war noch mit Kaiser?", "Gib mir einen Überblick über deine Möglichkeiten"),
    "small talk": ("danke", "Hallo", "super, danke!", "Guten Morgen"),
    "similarity": (
        "Gib mir {aside} einen Überblick über deine Möglichkeiten",
        "Was war {aside} mit {name} und {good}?",
        "{name} meinte {aside}, das Wetter wird in {number} Tagen besser",
    ),
}
MIX = {"notes": 20, "lists": 25, "reminders": 15, "taught": 15, "small talk": 10, "similarity": 15}
"""Per cent."""


def message(dice: random.Random, mix: dict[str, int]) -> str:
    [kind] = dice.choices(list(mix), list(mix.values()))
    good, other = dice.sample(GOODS, 2)
    return dice.choice(KINDS[kind]).format(
        name=dice.choice(NAMES),
        chore=dice.choice(CHORES),
        day=dice.choice(DAYS),
        aside=dice.choice(ASIDES),
        good=good,
        other=other,
        number=dice.randint(1, 28),
        hour=dice.randint(13, 21),
    )
