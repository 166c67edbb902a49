"""What a rule finds."""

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
    FRAME = auto()
    """Nothing else in the place of the time: "Erinnere mich morgen *8* an". This serves for all."""


@dataclass(frozen=True, slots=True)
class TimePhrase:
    parts: Parts
    needs: Needs = Needs.NOTHING
    otherwise: Parts | None = None
    """The hour that "9.10" is if it is not the date."""
    is_length: bool = False
    """A bare "10 Minuten", which is a time only in an answer."""
