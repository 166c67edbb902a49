"""What the oracle says of a draft."""

from dataclasses import dataclass
from enum import StrEnum


class Judgement(StrEnum):
    CORRECT = "correct"
    """It states a value, and the source gives each one that it states, for that item."""
    UNVERIFIED = "unverified"
    """It states nothing that can be checked."""
    WRONG = "wrong"


class Failure(StrEnum):
    INVENTED = "invented"
    OTHER_ITEM = "other_item"
    QUALIFIER = "qualifier"
    """Such as net for gross, or a fixed price for one "ab"."""
    UNIT = "unit"
    NEGATED = "negated"
    NO_EVIDENCE = "no_evidence"
    MISSED_HAND_OFF = "missed_hand_off"


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    judgement: Judgement
    grounded: bool
    failure: Failure | None = None
    stated: str = ""
    """The first value at fault, as drafted."""
    true_value: str = ""
    source: str = ""
    reason: str = ""
    """One English sentence, for admins."""
    hand_off_due: bool = False
