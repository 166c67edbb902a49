"""What a sentence was taken to mean."""

from dataclasses import dataclass
from enum import StrEnum

from skills.core.call import Value
from skills.core.skill import Fit
from skills.lists.clauses import Clause


class Intent(StrEnum):
    ADD = "lists.add"
    SHOW = "lists.show"
    REMOVE = "lists.remove"
    CLEAR = "lists.clear"


@dataclass(frozen=True, slots=True)
class Reading:
    intent: Intent | None
    """None if only the list is clear, and not what to do with it."""
    fit: Fit = Fit.SENTENCE
    items: str = ""
    list: str = ""
    whole: bool = False
    """It is about the list itself: creating it, deleting it, or naming all that there are."""
    rest: str = ""
    form: str = ""
    doubtful: bool = False
    """It is meant only if there is such a list."""
    continues: bool = False
    """It is meant only right after a request of its kind."""
    mine: bool = False
    """It says "meine Liste"."""
    several: bool = False
    """It says "Listen"."""
    name_may_lead: bool = False
    """The first words of `items` may be the list's name: "Füg der Liste Urlaub Pass hinzu"."""

    @property
    def args(self) -> dict[str, Value]:
        args: dict[str, Value] = {"items": self.items, "list": self.list, "whole": int(self.whole)}
        return {name: value for name, value in args.items() if value}


def plain(clause: Clause, intent: Intent | None, fit: Fit = Fit.SENTENCE) -> Reading:
    rest = "" if clause.runs_on else clause.after
    return Reading(intent, fit, clause.object, clause.mention.name, rest=rest)
