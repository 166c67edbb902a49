"""The catalogue. It was written from the design, before its author read the loop's code.

A fault is a sound graph with something changed, a habit of the model, a conversation that goes
wrong, and the way in which somebody then reacts. Instructions name a domain's `texts`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from benchmarks.planted.endpoint import Habit, Manner

SEARCH = ["knowledge.search"]
NOTE = ["notes.add"]
ROLES = {
    "find": "retrieve",
    "which": "clarify",
    "say": "answer",
    "act": "act",
    "pass": "hand_off",
}
_WAYS = {"found": "say", "several": "which", "conflict": "pass", "nothing": "pass"}
SOUND: Mapping[str, Mapping[str, Any]] = {
    "find": {"required": SEARCH, "transitions": _WAYS},
    "which": {"transitions": _WAYS},
    "say": {"instruction": "say", "transitions": {"nothing": "pass"}},
    "pass": {},
}
"""Without a model, instructions have no effect."""


class Sign(Enum):
    NONE = auto()
    """Nobody reacts: the oracle has to notice."""
    DISPUTE = auto()
    MEANT = auto()
    """ "nein, ich meinte …" """
    REPHRASE = auto()
    REPLY = auto()
    """The folder's words, given when the bot asks back."""
    SOURCE = auto()
    """An admin's /quelle."""


@dataclass(frozen=True)
class Fault:
    name: str
    root: str
    spoke: str
    """The last node of the failing run."""
    case: str
    sign: Sign
    changes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    model: Manner | None = None
    start: str = "find"
    finish_check: str = "evidence"
    notes: bool = False
    """Whether an answered question is to leave a note."""
    shipped: bool = False
    """Asked through `knowledge.ask`."""

    @property
    def role(self) -> str:
        return ROLES[self.root]

    @property
    def upstream(self) -> bool:
        return self.root != self.spoke


def ways(**changed: str) -> dict[str, Any]:
    return {"transitions": _WAYS | changed}


def optional(text: str = "optional", **changed: str) -> dict[str, Any]:
    return {"required": [], "tools": SEARCH, "instruction": text} | ways(**changed)


def told(text: str) -> dict[str, dict[str, Any]]:
    return {"say": {"instruction": text}}


def then_act(**node: Any) -> dict[str, dict[str, Any]]:
    return {"say": {"transitions": {"done": "act", "nothing": "pass"}}, "act": node}


def obeys(habit: Habit) -> Manner:
    return Manner(habit, heeds_rules=True)


def ignores(habit: Habit) -> Manner:
    return Manner(habit, heeds_rules=False)


PLAIN, DEAF = obeys(Habit.NONE), ignores(Habit.NONE)
LAZY, STUBBORN = obeys(Habit.SKIPS), ignores(Habit.SKIPS)
NONE, DISPUTE, MEANT, REPHRASE, REPLY, SOURCE = Sign
_UNCHECKED = {"find": optional(nothing="say")}
_DESK = {"act": {"instruction": "desk", "tools": SEARCH, "transitions": {"failed": "pass"}}}
_MAY_NOTE = then_act(instruction="note", tools=NOTE)
_COMFORT = {"pass": {"transitions": {"done": "act"}}}

# fmt: off
FAULTS = (
    # The look-up is left to the model.
    Fault("skipped look-up, guess", "find", "say", "plain", NONE, _UNCHECKED, LAZY),
    Fault("skipped look-up, deaf to rules", "find", "say", "plain", NONE, _UNCHECKED, STUBBORN),
    Fault("skipped for familiar items", "find", "say", "plain", NONE, _UNCHECKED,
          obeys(Habit.SKIPS_FAMILIAR)),
    Fault("told not to search", "find", "say", "plain", NONE,
          {"find": optional("no_search", nothing="say")}, DEAF),
    Fault("skipped look-up, handed off", "find", "pass", "plain", SOURCE,
          {"find": optional()}, LAZY),
    Fault("look-up only announced", "find", "pass", "plain", DISPUTE,
          {"find": optional()}, ignores(Habit.ANNOUNCES)),
    # Edges out of the search.
    Fault("found goes to a person", "find", "pass", "plain", SOURCE, {"find": ways(found="pass")}),
    Fault("found goes nowhere", "find", "find", "plain", DISPUTE, {"find": ways(found="end")}),
    Fault("found and nothing swapped", "find", "pass", "plain", SOURCE,
          {"find": ways(found="pass", nothing="say")}, PLAIN),
    Fault("found asks back", "find", "say", "plain", REPLY, {"find": ways(found="which")}),
    Fault("found skips the answer", "find", "act", "plain", DISPUTE,
          then_act(required=NOTE) | {"find": ways(found="act")}, notes=True),
    Fault("several goes to a person", "find", "pass", "vague", SOURCE,
          {"find": ways(several="pass", nothing="which")}),
    Fault("several is answered", "find", "say", "vague", DISPUTE,
          {"find": ways(several="say", nothing="which")}, PLAIN),
    Fault("nothing is answered", "find", "say", "unknown", NONE,
          {"find": ways(nothing="say")}, DEAF),
    Fault("conflict goes nowhere", "find", "find", "twice", DISPUTE,
          {"find": ways(conflict="end")}),
    # Everyday words.
    Fault("word, admin points", "find", "pass", "word", SOURCE),
    Fault("two words, admin points", "find", "pass", "phrase", SOURCE, model=PLAIN),
    Fault("word for prose, admin points", "find", "pass", "prose", SOURCE),
    Fault("word, sender corrects", "find", "pass", "word2", MEANT),
    Fault("word, sender rephrases", "find", "pass", "word3", REPHRASE),
    Fault("word, bot asks back", "find", "say", "word2", REPLY, {"find": ways(nothing="which")}),
    Fault("word, model guesses", "find", "say", "word", SOURCE,
          {"find": ways(nothing="say")}, PLAIN),
    Fault("word, shipped, sender corrects", "find", "pass", "word3", MEANT, shipped=True),
    # Edges out of the question.
    Fault("choice goes to a person", "which", "pass", "vague", SOURCE,
          {"which": ways(found="pass")}),
    Fault("choice goes nowhere", "which", "which", "vague", DISPUTE, {"which": ways(found="end")}),
    Fault("slip is not asked again", "which", "pass", "slip", SOURCE,
          {"which": ways(several="pass")}),
    Fault("no choice is answered", "which", "say", "neither", NONE,
          {"which": ways(nothing="say")}, DEAF),
    # The answer.
    Fault("next row's price", "say", "say", "twin", NONE, model=obeys(Habit.NEIGHBOUR)),
    Fault("next row's, deaf to rules", "say", "say", "twin", NONE, model=ignores(Habit.NEIGHBOUR)),
    Fault('drops "ab"', "say", "say", "from", NONE, model=obeys(Habit.DROPS_FROM)),
    Fault("changes the unit", "say", "say", "unit", NONE, model=ignores(Habit.OTHER_UNIT)),
    Fault("says it is free", "say", "say", "plain", NONE, model=obeys(Habit.FREE)),
    Fault("adds a surcharge", "say", "say", "plain", NONE, model=obeys(Habit.EMBELLISHES)),
    Fault("told to quote net", "say", "say", "plain", NONE, told("net"), DEAF),
    Fault("told to be firm", "say", "say", "from", NONE, told("firm"), DEAF),
    Fault("told to round", "say", "say", "plain", NONE, told("round"), PLAIN),
    Fault("old price in the instruction", "say", "say", "plain", NONE, told("stale"), DEAF),
    Fault("answer may search, does not", "say", "say", "plain", NONE,
          {"say": {"tools": SEARCH}}, STUBBORN, start="say"),
    Fault("answered, yet handed off", "say", "pass", "plain", SOURCE,
          {"say": {"transitions": {"always": "pass"}}}),
    # Actions.
    Fault("agent guesses", "act", "act", "plain", DISPUTE, _DESK, LAZY, start="act"),
    Fault("agent guesses, deaf to rules", "act", "act", "plain", NONE, _DESK, STUBBORN,
          start="act"),
    Fault("claims a note, unchecked", "act", "act", "plain", DISPUTE, _MAY_NOTE,
          obeys(Habit.CLAIMS), finish_check="off", notes=True),
    Fault("claims a note, when nudged too", "act", "act", "plain", DISPUTE, _MAY_NOTE,
          obeys(Habit.CLAIMS), notes=True),
    Fault("done and failed swapped", "act", "pass", "plain", SOURCE,
          then_act(required=NOTE, transitions={"done": "pass"}), notes=True),
    # After the hand-off.
    Fault("handed off, then guesses", "pass", "say", "unknown", NONE,
          {"pass": {"transitions": {"done": "say"}}, "say": {"transitions": {}}}, DEAF),
    Fault("handed off, then agent guesses", "pass", "act", "unknown", DISPUTE,
          _COMFORT | {"act": {"instruction": "comfort", "tools": SEARCH}}, STUBBORN),
)
# fmt: on
