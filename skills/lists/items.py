"""Splits text into list items, tells items from other text, and matches them to stored items."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache

import regex
from rapidfuzz.distance import OSA

from skills.core.call import Value
from skills.core.values import Items
from skills.language.calendar import day_names
from skills.language.vocabulary import (
    alike,
    is_content,
    is_negated,
    reads_as_question,
    stems,
    word_list,
)
from skills.language.words import fold, phrase_of, words_of
from skills.lists.names import any_is, head_of, is_a, is_filler
from skills.lists.store import Item

MOST_ON_A_LIST = 200
MOST_AT_ONCE = 50
_MOST_WORDS_UNASKED = 5
LONGEST_ITEM = 200

# "Eis" is no kind of "Reis", but "Hafermilch" is a kind of "Milch".
_SHORTEST_PART = 4
_SHORTEST_WITH_TYPO = 6
# The "Sch" of "Schwein" is no word.
_SYLLABLE = regex.compile("[aeiouy]")
_QUOTES = '"„“”«»'
_PIECE = regex.compile(
    rf"(?P<kept>\([^()]{{0,{LONGEST_ITEM}}}+\)|[\"„“«»][^{_QUOTES}]{{0,{LONGEST_ITEM}}}+[\"“”«»])"
    r"|(?P<mark>;|(?<!\d),|,(?!\d))|(?<=\s)\p{L}++(?=\s)"
)
_BULLET = regex.compile(r"^(?:(?:[-*–]|\d{1,3}[.)])\s+|[•·☐]\s*|\[ ?\]\s*)+")


def split(text: str) -> list[str]:
    """Return the items in a text: its lines, or a single line's parts between commas and "und"."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    parts = _parts(text)
    if len(lines) > 1:
        # A line that ends in a colon is a heading.
        parts = (_BULLET.sub("", line) for line in lines if not line.endswith(":"))
    return list(filter(None, map(_tidy, parts)))


def as_items(value: Value | None) -> Items:
    """Return the value as items. Words are split, whether just said or stored by a release."""
    if isinstance(value, Items):
        return value
    words = "" if value is None else str(value)
    return Items(tuple(split(words)), words)


def key_of(text: str) -> str:
    return " ".join(fold(text).split())


def means_all(text: str) -> bool:
    words = [w for w in words_of(text) if not is_a(w, "things", "determiners") or is_a(w, "all")]
    return bool(words) and all(is_a(word, "all") for word in words)


def points_elsewhere(text: str) -> bool:
    """Whether the text refers to an item without naming it, like "das" or "diesen Artikel"."""
    words = words_of(text)
    pointing = ("things", "determiners")
    return bool(words) and all(is_a(word, *pointing) for word in words)


def is_pronoun(text: str) -> bool:
    words = [word for word in words_of(text) if not (is_filler(word) or is_a(word, "also"))]
    return bool(words) and all(is_a(word, "pronouns") for word in words)


def is_item(text: str) -> bool:
    """Whether a text that came with no request around it could be an item, and is no sentence."""
    words = words_of(text)
    is_short = 0 < len(words) <= _MOST_WORDS_UNASKED and not reads_as_question(text, words)
    is_other = any(word.folded in day_names() or head_of(word) is not None for word in words)
    return is_short and not (is_other or is_negated(words) or any_is(words, "persons"))


def is_small_talk(text: str) -> bool:
    """Whether the text is small talk: "gute Nacht" and "vielen Dank", but not "gute Butter"."""
    words = words_of(text)
    if phrase_of(words[:1]) in word_list("list_thanks"):
        return True
    return bool(words) and all(not is_content(w) or w.folded in _small_talk() for w in words)


@cache
def _small_talk() -> frozenset[str]:
    entries = (word_list(key) for key in ("greeting", "thanks", "ok", "list_small_talk"))
    return frozenset(word for phrases in entries for phrase in phrases for word in phrase.split())


def matching(wanted: str, items: Sequence[Item]) -> list[Item]:
    """Return the items that the text names: exactly, else by their words, in any form."""
    if same := [item for item in items if item.key == key_of(wanted)]:
        return same
    terms = terms_of(wanted)
    worded = [(item, own) for item in items if terms and (own := terms_of(item.text))]
    tiers = (
        (item for item, own in worded if own == terms),
        (item for item, own in worded if terms <= own),
        (item for item, own in worded if _all_among(terms, own)),
        # "2 Liter Milch" for "Milch"
        (item for item, own in worded if _all_among(own, terms) and _has_amount(wanted)),
    )
    return next(filter(None, map(list, tiers)), [])


def resembling(wanted: str, items: Sequence[Item]) -> list[Item]:
    """Return the items that may be meant: "6 Eier" for "4 Eier", "Hafermilch" for "Milch"."""
    terms = [term for term in terms_of(wanted) if not term[0].isdigit()]
    found = {
        item: sum(any(_is_part(term, own) for own in terms_of(item.text)) for term in terms)
        for item in items
    }
    most = max(found.values(), default=0)
    return [item for item, shared in found.items() if shared == most > 0]


def mentioned(text: str, items: Sequence[Item]) -> list[Item]:
    """Return the items whose words, but for amounts, all stand somewhere in the text."""
    said = terms_of(text)
    named = ((item, {t for t in terms_of(item.text) if not t[0].isdigit()}) for item in items)
    return [item for item, terms in named if terms and _all_among(terms, said)]


def terms_of(text: str) -> frozenset[str]:
    return frozenset(word.folded for word in words_of(text[:LONGEST_ITEM]) if is_content(word))


def _has_amount(text: str) -> bool:
    return any(word.is_number for word in words_of(text))


def _all_among(terms: Iterable[str], others: Collection[str]) -> bool:
    return all(any(_is_same(term, other) for other in others) for term in terms)


def _is_same(one: str, other: str) -> bool:
    """Whether two words differ only as singular and plural, or long ones by a typo."""
    if any(one == other + end or other == one + end for end in word_list("list_plural_endings")):
        return not stems(one).isdisjoint(stems(other))
    # A letter left out or two swapped, but not one for another: "Kerze" is no "Kerne".
    short, long = sorted((one, other), key=len)
    is_slip = (
        len(short) > _SHORTEST_PART
        and short[0] == long[0]
        and OSA.distance(one, other, score_cutoff=1) == 1
    )
    if is_slip and short.isalpha() and (len(short) < len(long) or sorted(one) == sorted(other)):
        return True
    return one == other or (min(len(one), len(other)) >= _SHORTEST_WITH_TYPO and alike(one, other))


def _is_part(one: str, other: str) -> bool:
    """Whether one word is the other, or an end of it that leaves a word's worth over."""
    short, long = sorted((one, other), key=len)
    rest = long.removeprefix(short) if long.startswith(short) else long.removesuffix(short)
    is_compound = len(short) >= _SHORTEST_PART and rest != long and bool(_SYLLABLE.search(rest))
    return is_compound or _is_same(one, other)


def _parts(text: str) -> Iterator[str]:
    start = 0
    for match in _PIECE.finditer(text):
        # The hyphen of "Obst- und Gemüsebeutel" stands for the end of the next word.
        if text[: match.start()].rstrip().endswith("-"):
            continue
        if match["mark"] or (not match["kept"] and fold(match[0]) in word_list("list_and")):
            yield text[start : match.start()]
            start = match.end()
    yield text[start:]


def _tidy(part: str) -> str:
    text = " ".join(part.split()).strip(" ,;:").rstrip(" .!")
    if len(text) > 1 and text[0] in _QUOTES and text[-1] in _QUOTES:
        return text[1:-1].strip()
    return text
