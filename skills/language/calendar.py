"""The names of weekdays and months, folded, in every language."""

from collections.abc import Mapping
from functools import cache

from skills.language.locale import LANGUAGES, load_locale
from skills.language.vocabulary import word_list
from skills.language.words import spellings


@cache
def weekdays() -> Mapping[str, int]:
    """ "Montag" and "montags", with Monday as 0."""
    return _numbered("weekdays") | _numbered("weekly")


@cache
def short_weekdays() -> Mapping[str, int]:
    """Several are ordinary words too, such as "so" and "do"."""
    return _numbered("short_weekdays")


@cache
def day_names() -> frozenset[str]:
    """The words for one day: "Montag" or "morgen", but not "montags"."""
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
