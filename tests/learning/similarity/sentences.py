"""Invented requests on four topics, put together from parts."""

import itertools
import random

TOPICS = {
    "heating": ["die Heizung", "den Heizkörper", "das Thermostat", "die Raumtemperatur"],
    "bins": ["die Mülltonne", "den Restmüll", "die Biotonne", "das Altpapier"],
    "car": ["das Auto", "den Reifendruck", "den Ölstand vom Wagen", "die Autobatterie"],
    "garden": ["den Rasen", "das Gemüsebeet", "die Gartenhecke", "den Rasensprenger"],
}
OPENINGS = ["prüf", "kontrollier", "schau auf", "denk an", "kümmere dich um", "sieh dir an:"]
ENDINGS = ["", "im Laufe des Tages", "am Abend", "vor der Abreise", "wenn Zeit ist"]


def labelled(count, seed=0):
    rows = [
        (f"{opening} {thing} {ending}".strip(), label)
        for label, things in TOPICS.items()
        for opening, thing, ending in itertools.product(OPENINGS, things, ENDINGS)
    ]
    return random.Random(seed).sample(rows, count)
