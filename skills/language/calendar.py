"""The names of weekdays and months, folded, in every language."""

from collections.abc import Mapping
from functools import cache

from skills.language.locale import LANGUAGES, load_locale
from skills.language.vocabulary import word_list
from skills.language.words import spellings


@cache
def weekdays() -> Mapping[str, int]:
    """Map each word for a weekday, such as "Montag" or "montags", to its number. Monday is 0."""
    return _numbered("weekdays") | _numbered("weekly")


@cache
def short_weekdays() -> Mapping[str, int]:
    """Map each short weekday name to its number. Some, such as "so", are ordinary words too."""
    return _numbered("short_weekdays")


@cache
def day_names() -> frozenset[str]:
    """Return the words that name a single day: "Montag" or "morgen", but not "montags"."""
    return word_list("relative_days").union(_numbered("weekdays"))


@cache
def month_names() -> frozenset[str]:
    return frozenset(_numbered("months"))


def _numbered(key: str) -> dict[str, int]:
    return {
        name: number
        for code in LANGUAGES
        for number, entry in enumerate(load_locale(code).data["times"][key])
        for name in spellings(entry)
    }
