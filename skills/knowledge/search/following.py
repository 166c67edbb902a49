"""The questions that a follow-up may stand for, given the one before it."""

from collections.abc import Sequence
from itertools import combinations

from skills.core.text import Word, phrase_of, words_of
from skills.core.vocabulary import heard
from skills.knowledge.search.query import Query, Term
from skills.knowledge.search.wording import Aspect, is_day

_OF_AN_ITEM = frozenset({Aspect.PRICE, Aspect.DURATION})
_MOST_NEW_TERMS = 4
_MOST_READINGS = 8


def readings(query: Query, before: Query) -> list[str]:
    """Those that keep the most of `before` come first. None, if it is a question of its own."""
    if len(query.terms) > _MOST_NEW_TERMS or not (before.terms or before.aspects):
        return []
    only_qualifies = all(term.is_qualifier for term in query.terms)
    if query.aspects and not all(is_day(term.stem) for term in query.terms):
        is_about_item = query.aspects <= _OF_AN_ITEM and (only_qualifies or _pointer(query))
        return [_with_item(query, before)] if is_about_item and before.terms else []
    if not query.terms:
        keeps_item = query.aspects and (query.aspects <= _OF_AN_ITEM or _continues(query))
        return [_with_item(query, before)] if keeps_item and before.terms else []
    if _continues(query) or query.is_bare or (only_qualifies and not query.asks):
        return _replacements(query, before, only_qualifies)
    return [_with_item(query, before)] if _pointer(query) and before.terms else []


def may_stand_alone(query: Query) -> bool:
    """`und hinten?` and `wie lange dauert das?` mean nothing without the item."""
    if any(not term.is_qualifier or is_day(term.stem) for term in query.terms):
        return not _pointer(query)
    return bool(query.aspects - _OF_AN_ITEM)


def _replacements(query: Query, before: Query, only_qualifies: bool) -> list[str]:
    new = query.text[query.terms[0].word.start : query.terms[-1].word.end]
    said = {term.stem for term in query.terms}
    names_day = any(map(is_day, said))
    repeated = [t for t in before.terms if t.stem in said or (names_day and is_day(t.stem))]
    # "und hinten?" takes the place of "vorne", never of the item.
    free = [t for t in before.terms if t not in repeated and (t.is_qualifier or not only_qualifies)]
    choices = [
        dropped for count in range(min(len(free), 3)) for dropped in combinations(free[::-1], count)
    ]
    choices = [*choices[: _MOST_READINGS - 1], tuple(free)]
    return [_replaced(before, [*repeated, *dropped], new) for dropped in choices]


def _replaced(before: Query, dropped: Sequence[Term], new: str) -> str:
    text = before.text
    if not dropped:
        end = (before.terms[-1].word if before.terms else before.words[-1]).end
        return f"{text[:end]} {new}{text[end:]}"
    first, *others = sorted((term.word for term in dropped), key=lambda word: word.start)
    for word in reversed(others):
        text = text[: word.start].rstrip() + text[word.end :]
    return text[: first.start] + new + text[first.end :]


def _with_item(query: Query, before: Query) -> str:
    replaces = any(term.is_qualifier for term in query.terms)
    item = " ".join(t.word.text for t in before.terms if not (replaces and t.is_qualifier))
    start = query.words[0].start
    if pointer := _pointer(query):
        return f"{query.text[start : pointer.start]}{item}{query.text[pointer.end :]}"
    end = query.words[-1].end
    return f"{query.text[start:end]} {item}{query.text[end:]}"


def _pointer(query: Query) -> Word | None:
    """`das` as a pronoun: no noun follows, and none came before."""
    if any(term.is_noun and not term.is_qualifier for term in query.terms):
        return None
    last = max((n for n, word in enumerate(query.words) if word.text[0].isupper()), default=0)
    return next((w for w in query.words[last + 1 :] if w.folded in heard("search_pointing")), None)


def _continues(query: Query) -> bool:
    opening = f"{phrase_of(words_of(query.text)[:6])} "
    return any(opening.startswith(f"{phrase} ") for phrase in heard("search_following"))
