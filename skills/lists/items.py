"""Splits text into list items, tells items from other text, and matches them to stored items."""

from collections.abc import Iterator, Sequence
from functools import cache

import regex

from skills.language.vocabulary import is_content, is_negated, stems, word_list
from skills.language.words import Word, fold, phrase_of, words_of
from skills.lists.store import Item
from skills.lists.words import any_is, is_a, is_asking, is_filler, is_opening_verb

MOST_ON_A_LIST = 200
MOST_AT_ONCE = 50
LONGEST_ITEM = 200

_MOST_WORDS_UNASKED = 6
# "Eis" is no kind of "Reis", but "Hafermilch" is a kind of "Milch".
_SHORTEST_PART = 4
_QUOTES = '"„“”«»'
_PIECE = regex.compile(
    rf"(?P<kept>\([^()]{{0,{LONGEST_ITEM}}}+\)|[\"„“«»][^{_QUOTES}]{{0,{LONGEST_ITEM}}}+[\"“”«»])"
    r"|(?P<mark>;|(?<!\d),|,(?!\d))|(?<=\s)\p{L}++(?=\s)"
)
_BULLET = regex.compile(r"^(?:(?:[-*–]|\d{1,3}[.)])\s+|[•·☐]\s*|\[ ?\]\s*)+")


def split(text: str) -> list[str]:
    """Return the items in a text: its lines, or a single line's parts between commas and "und"."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    parts = [_BULLET.sub("", line) for line in lines] if len(lines) > 1 else _parts(text)
    return list(filter(None, map(_tidy, parts)))


def key_of(text: str) -> str:
    return " ".join(fold(text).split())


def means_all(text: str) -> bool:
    words = [w for w in words_of(text) if not is_a(w, "things", "determiners") or is_a(w, "all")]
    return bool(words) and all(is_a(word, "all") for word in words)


def points_elsewhere(text: str) -> bool:
    """Whether the text refers to an item without naming it, like "das" or "diesen Artikel"."""
    words = words_of(text)
    pointing = ("things", "determiners", "modifiers", "pronouns")
    return bool(words) and all(is_a(word, *pointing) for word in words)


def is_pronoun(text: str) -> bool:
    words = [word for word in words_of(text) if not (is_filler(word) or is_a(word, "also"))]
    return bool(words) and all(is_a(word, "pronouns") for word in words)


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


def is_clause(words: Sequence[Word]) -> bool:
    return any_is(words, "clause")


def looks_like_items(text: str) -> bool:
    """Whether a text without a list verb names things, and is no question or statement."""
    parts = [words_of(part) for part in split(text)]
    return bool(parts) and not any(words and _is_sentence(words) for words in parts)


def matching(wanted: str, items: Sequence[Item]) -> list[Item]:
    """Return the items that match best: by exact text, else by words, else by compound endings."""
    if same := [item for item in items if item.key == key_of(wanted)]:
        return same
    terms = terms_of(wanted)
    if not terms:
        return []
    worded = [(item, terms_of(item.text)) for item in items]
    tiers = (
        (item for item, own in worded if own == terms),
        (item for item, own in worded if terms <= own),
        (item for item, own in worded if all(any(_fits(t, o) for o in own) for t in terms)),
    )
    return next(filter(None, map(list, tiers)), [])


def terms_of(text: str) -> frozenset[str]:
    return frozenset(word.folded for word in words_of(text[:LONGEST_ITEM]) if is_content(word))


def _fits(term: str, own: str) -> bool:
    if term == own or (len(term) >= _SHORTEST_PART and own.endswith(term)):
        return True
    plural = any(own == term + end or term == own + end for end in word_list("list_plural_endings"))
    return plural and not stems(term).isdisjoint(stems(own))


def _is_sentence(words: Sequence[Word]) -> bool:
    first = words[0]
    # "dimm das Licht", "dim the lights": a verb that no vocabulary holds.
    commands = len(words) > 1 and is_content(first) and is_a(words[1], "articles")
    return (
        len(words) > _MOST_WORDS_UNASKED
        or commands
        or is_asking(first)
        or (is_opening_verb(first) and not is_a(first, "noun_like"))
        or is_clause(words)
        or any_is(words, "persons")
        or is_negated(words)
        or is_a(words[-1], "switches")
    )


def _parts(text: str) -> Iterator[str]:
    start = 0
    for match in _PIECE.finditer(text):
        if match["mark"] or (not match["kept"] and fold(match[0]) in word_list("list_and")):
            yield text[start : match.start()]
            start = match.end()
    yield text[start:]


def _tidy(part: str) -> str:
    text = " ".join(part.split()).strip(" ,;:").rstrip(" .!")
    if len(text) > 1 and text[0] in _QUOTES and text[-1] in _QUOTES:
        return text[1:-1].strip()
    return text
