"""A value as a text states it, and when two are the same."""

from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction


class ValueKind(StrEnum):
    MONEY = "money"
    MEASURE = "measure"
    BARE = "bare"
    CLOCK = "clock"
    """In hours since midnight."""
    DATE = "date"
    """As 100 * month + day. A month alone has day 0."""
    PHONE = "phone"
    NAME = "name"
    """Such as "5W-30", and whatever cannot be read as a number. It must be spelled the same."""
    CLOSED = "closed"
    """Said of days that have no hours."""


_MINUTES: dict[str, Fraction | int] = {
    "second": Fraction(1, 60),
    "minute": 1,
    "hour": 60,
    "day": 1440,
    "week": 10080,
}
_SCALES: dict[str, dict[str, Fraction | int]] = {
    "eur": {"eur": 1, "cent": Fraction(1, 100)},
    "minute": {**_MINUTES, "quarter_hour": 15, "three_quarter_hour": 45},
    "month": {"month": 1, "year": 12},
    "mm": {"mm": 1, "cm": 10, "m": 1000, "km": 10**6},
    "ml": {"ml": 1, "l": 1000},
    "mg": {"mg": 1, "g": 1000, "kg": 10**6, "t": 10**9},
}
_BASES = {unit: (base, size) for base, units in _SCALES.items() for unit, size in units.items()}
UNITS = frozenset(_BASES)
CURRENCIES = frozenset({"eur", "cent", "usd", "gbp", "chf"})
PERIODS = frozenset({*_MINUTES, "month", "year"})


@dataclass(frozen=True, slots=True)
class Quantity:
    kind: ValueKind
    first: int
    stop: int
    """Indexes of tokens."""
    amount: Fraction = Fraction(0)
    """As written, in `unit`."""
    unit: str = ""
    spelling: str = ""
    """Of a name or a phone number."""
    year: int | None = None
    either_half: bool = False
    """ "sechs Uhr" may be 18:00."""
    counts: bool = False
    """A bare number before a noun."""

    @property
    def dimension(self) -> str:
        return base_of(self.unit)[0] or self.kind

    @property
    def size(self) -> Fraction:
        return self.amount * base_of(self.unit)[1]

    @property
    def key(self) -> tuple[object, ...]:
        """What is left without its place in the text."""
        return self.dimension, self.size, self.spelling, self.year


def base_of(unit: str) -> tuple[str, Fraction | int]:
    return _BASES.get(unit, (unit, 1))


def kind_of(unit: str) -> ValueKind:
    return ValueKind.MONEY if unit in CURRENCIES else ValueKind.MEASURE if unit else ValueKind.BARE


def same(stated: Quantity, given: Quantity) -> bool:
    if stated.kind is ValueKind.PHONE or given.kind is ValueKind.PHONE:
        return stated.kind is given.kind and _same_line(stated.spelling, given.spelling)
    if stated.kind is ValueKind.BARE and given.kind is not ValueKind.BARE:
        return not stated.counts and _without_its_unit(stated, given)
    if stated.dimension != given.dimension:
        return stated.kind is given.kind is ValueKind.MONEY and stated.amount == given.amount == 0
    if stated.kind is ValueKind.CLOCK:
        return _same_hour(stated, given)
    if stated.kind is ValueKind.DATE:
        is_month = stated.amount == given.amount // 100 * 100
        return (is_month or stated.amount == given.amount) and stated.year in (None, given.year)
    return (stated.size, stated.spelling) == (given.size, given.spelling)


def _without_its_unit(stated: Quantity, given: Quantity) -> bool:
    if given.kind is ValueKind.CLOCK:
        return stated.amount in (given.amount, given.amount - 12)
    if given.kind is ValueKind.DATE:
        return stated.amount == given.year
    return bool(given.unit) and stated.amount == given.amount


def _same_hour(one: Quantity, other: Quantity) -> bool:
    early, late = sorted((one, other), key=lambda value: value.amount)
    return late.amount - early.amount in ((0, 12) if early.either_half else (0,))


def _same_line(one: str, other: str) -> bool:
    # A number without a country code is taken to be German.
    return len({"+49" + n[1:] if n.startswith("0") else n for n in (one, other)}) == 1
