"""What a clause wants to know, in a source's words or in everyday ones."""

from skills.core.text import Word, phrase_of
from skills.core.vocabulary import any_heard, heard
from skills.knowledge.search.clauses import Clause, opening
from skills.knowledge.search.wording import Aspect, aspect_at, is_chatter, is_day, stem, tells


def asked_in(clause: Clause) -> tuple[set[Aspect], list[Word]]:
    """The aspects, and the words that remain without those that ask for them."""
    aspects: set[Aspect] = set()
    rest: list[Word] = []
    position = 0
    while position < len(clause):
        aspect, length = _aspect_at(clause[position:])
        if aspect:
            aspects.add(aspect)
        else:
            rest.append(clause[position])
        position += length or 1
    if _asks_hours(clause, rest):
        return aspects | {Aspect.HOURS}, [word for word in rest if word is not clause[-1]]
    if aspects <= {Aspect.PRICE} and _asks_price(clause):
        return {Aspect.PRICE}, [word for word in rest if word.folded not in heard("search_paying")]
    return aspects, rest


def _aspect_at(words: Clause) -> tuple[Aspect | None, int]:
    for aspect in (Aspect.DURATION, Aspect.PRICE):
        if length := opening(words, f"search_asks{aspect}"):
            return aspect, length
    return aspect_at(words[:4])


def _asks_price(clause: Clause) -> bool:
    for n in range(len(clause)):
        how_much = opening(clause[n:], "search_how_much")
        if not (length := how_much or opening(clause[n:], "search_what")):
            continue
        after = clause[n + length :]
        if how_much and not any(map(_names, after)):
            return True
        # "Wie viel Trinkgeld zahlt man?" asks about the tip.
        is_counting = any(map(_names, after[:1])) and not any_heard(after[:1], "search_paying")
        if any_heard(after, "search_paying") and not is_counting:
            return True
    return False


def _asks_hours(clause: Clause, rest: list[Word]) -> bool:
    """Only if nothing but a day is named: "Wann macht ihr das Paket auf?" does not."""
    if any(_names(word) and not is_day(stem(word.folded)) for word in rest[:-1]):
        return False
    said = f" {phrase_of(clause)} "
    frames = (phrase.rpartition(" ") for phrase in heard("search_asks_hours"))
    return any(end == clause[-1].folded and f" {start} " in said for start, _, end in frames)


def _names(word: Word) -> bool:
    return tells(word) and not is_chatter(word)
