"""`Quantity`, a value read from a text, with its units and the test for equality."""

from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction


class ValueKind(StrEnum):
    """The type of a value."""

    MONEY = "money"
    MEASURE = "measure"
    BARE = "bare"
    """A number without a unit."""
    CLOCK = "clock"
    """A time of day, in hours since midnight."""
    DATE = "date"
    """A date, as 100 * month + day. A month alone has day 0."""
    PHONE = "phone"
    NAME = "name"
    """A code such as "5W-30", or digits that are no number. It is compared by its spelling."""
    CLOSED = "closed"
    """The statement that a day has no opening hours."""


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
TIME_KINDS = (ValueKind.CLOCK, ValueKind.DATE)


@dataclass(frozen=True, slots=True)
class Quantity:
    """A value in a text, such as a price, a measure, a time or a phone number."""

    kind: ValueKind
    first: int
    stop: int
    """The value covers the tokens from index `first` up to, but not including, `stop`."""
    amount: Fraction = Fraction(0)
    """As written, in `unit`."""
    unit: str = ""
    spelling: str = ""
    """The text of a name or the digits of a phone number."""
    year: int | None = None
    either_half: bool = False
    """Whether it may be before or after noon: "sechs Uhr" may be 18:00."""
    counts: bool = False
    """Whether it is a bare number before a noun."""

    @property
    def dimension(self) -> str:
        return base_of(self.unit)[0] or self.kind

    @property
    def size(self) -> Fraction:
        return self.amount * base_of(self.unit)[1]

    @property
    def key(self) -> tuple[object, ...]:
        """A hashable form of the value, without its position in the text."""
        return self.dimension, self.size, self.spelling, self.year


def base_of(unit: str) -> tuple[str, Fraction | int]:
    return _BASES.get(unit, (unit, 1))


def kind_of(unit: str) -> ValueKind:
    return ValueKind.MONEY if unit in CURRENCIES else ValueKind.MEASURE if unit else ValueKind.BARE


def same(stated: Quantity, given: Quantity) -> bool:
    """Whether a value stated in a draft equals one given by the source. It is not symmetric."""
    if stated.kind is ValueKind.PHONE or given.kind is ValueKind.PHONE:
        return stated.kind is given.kind and _same_phone_number(stated.spelling, given.spelling)
    if stated.kind is ValueKind.BARE and given.kind is not ValueKind.BARE:
        return not stated.counts and _same_without_unit(stated, given)
    if stated.dimension != given.dimension:
        return stated.kind is given.kind is ValueKind.MONEY and stated.amount == given.amount == 0
    if stated.kind is ValueKind.CLOCK:
        return _same_hour(stated, given)
    if stated.kind is ValueKind.DATE:
        is_month = stated.amount == given.amount // 100 * 100
        return (is_month or stated.amount == given.amount) and stated.year in (None, given.year)
    return (stated.size, stated.spelling) == (given.size, given.spelling)


def _same_without_unit(stated: Quantity, given: Quantity) -> bool:
    if given.kind is ValueKind.CLOCK:
        return stated.amount in (given.amount, given.amount - 12)
    if given.kind is ValueKind.DATE:
        return stated.amount == given.year
    return bool(given.unit) and stated.amount == given.amount


def _same_hour(one: Quantity, other: Quantity) -> bool:
    early, late = sorted((one, other), key=lambda value: value.amount)
    return late.amount - early.amount in ((0, 12) if early.either_half else (0,))


def _same_phone_number(one: str, other: str) -> bool:
    # A number without a country code is taken to be German.
    return len({"+49" + n[1:] if n.startswith("0") else n for n in (one, other)}) == 1
