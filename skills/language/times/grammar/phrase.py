"""`TimePhrase`, the result of a grammar rule, and the context that it needs to count as a time."""

from dataclasses import dataclass
from enum import Enum, auto

from skills.language.times.parts import Parts


class Needs(Enum):
    """What must stand around a phrase for it to be a time, and not the reminder's text."""

    NOTHING = auto()
    NEIGHBOUR = auto()
    """Another time on either side: "morgen *früh*"."""
    SEQUEL = auto()
    """Another time after it: "*Fr* 8 Uhr", but not "um 8 Fr. Müller anrufen"."""
    DAY = auto()
    """A day anywhere in the text: "morgen kommt der Maler *zwischen 8 und 10*"."""
    FRAME = auto()
    """Only time words where the time belongs: "Erinnere mich morgen *8* an".

    That position also satisfies the other needs.
    """


@dataclass(frozen=True, slots=True)
class TimePhrase:
    """The meaning of the tokens that one grammar rule matched."""

    parts: Parts
    needs: Needs = Needs.NOTHING
    otherwise: Parts | None = None
    """For "9.10", the reading as a time of day, used if it is not the date."""
    is_length: bool = False
    """Whether it is a bare duration such as "10 Minuten", which is a time only in an answer."""
