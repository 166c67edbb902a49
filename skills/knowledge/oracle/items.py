"""Whether a draft says its value of the item for which the source gives it."""

from collections.abc import Iterable, Sequence

from skills.core.vocabulary import stems
from skills.knowledge.oracle.claims import Claim
from skills.knowledge.oracle.facts import Facts
from skills.knowledge.oracle.lexicon import contrasts, last_concept
from skills.knowledge.oracle.qualifiers import Aspect, is_naming, name_of
from skills.knowledge.oracle.tokens import Token
from skills.knowledge.oracle.values import PERIODS, Kind, same

_SHORTEST_PART = 4
# Shorter nouns are mostly everyday words.
_SHORTEST_ITEM = 8


def alike(one: str, other: str) -> bool:
    """The same word, or one the beginning or the end of the other."""
    short, long = sorted((one, other), key=len)
    inside = (stem for stem in stems(short) if len(stem) >= _SHORTEST_PART)
    return not stems(one).isdisjoint(stems(other)) or any(stem in long for stem in inside)


def names(words: Iterable[Token]) -> set[str]:
    return {name_of(word) for word in words if is_naming(word)}


def meanings(words: Sequence[Token]) -> set[str]:
    """Their names, and what the compounds among them are kinds of."""
    return names(words) | {last_concept(word.folded) for word in words} - {""}


def holds(words: set[str], word: str) -> bool:
    return word in words or any(alike(word, other) for other in words)


def _exactly(words: set[str], word: str) -> bool:
    return any(not stems(word).isdisjoint(stems(other)) for other in words)


def _sides(words: Iterable[Token]) -> set[tuple[str, str]]:
    table = contrasts()
    return {
        table[start]
        for word in words
        for start in (word.folded[:length] for length in range(min(4, len(word.folded)), 13))
        if start in table
    }


def _contradicts(stated: Sequence[Token], given: Sequence[Token]) -> bool:
    """ "vorne" for "hinten"."""
    sides = _sides(given)
    groups = {group for group, _ in sides}
    return any(side[0] in groups for side in _sides(stated) - sides)


def names_rather(claim: Claim, rival: Facts, own: Facts, asked: set[str]) -> bool:
    """Whether the claim's words fit the rival's name at least as well as its own row's."""
    said, ours, theirs = names(claim.subject), names(own.name), names(rival.name)
    # "der Wechsel" alone does not name "Kette wechseln".
    shared = {word for word in theirs if _exactly(said, word)}
    if len(shared) < 2 and max(map(len, shared), default=0) < max(map(len, theirs), default=1):
        return not _sides(rival.name).isdisjoint(_sides(claim.subject) - _sides(own.name))
    known = names(own.words) | asked
    for_rival = sum(_exactly(theirs, word) and not _exactly(known, word) for word in said)
    for_own = sum(_exactly(said, word) and not _exactly(theirs, word) for word in ours)
    return for_rival >= max(for_own, 1) and not all(holds(said, word) for word in ours)


def misnames(
    claim: Claim, fact: Claim, own: Facts, rivals: Sequence[Facts], asked: set[str]
) -> bool:
    if _contradicts(claim.subject, own.name or fact.subject) or _is_no_price(claim, own):
        return True
    if own.name and any(
        names_rather(claim, rival, own, asked) or _shortens(claim, rival, own) for rival in rivals
    ):
        return True
    return _fits_a_sibling(claim, fact, own, asked) or _is_stranger(claim, own, asked)


def _is_no_price(claim: Claim, own: Facts) -> bool:
    """ "99 € Rabatt" for a price of 99 €."""
    roles = names(claim.clause) & {"discount", "deposit"}
    return claim.value.kind is Kind.MONEY and bool(roles) and not roles <= meanings(own.words)


def _shortens(claim: Claim, rival: Facts, own: Facts) -> bool:
    """ "Scheiben vorne" is short for "Bremsscheiben vorne", not for "Bremsbeläge vorne"."""
    said, ours, theirs = names(claim.subject), names(own.name), names(rival.name)
    if ours.isdisjoint(theirs) or any(holds(said, word) for word in ours - theirs):
        return False
    ends = tuple(word for word in said if len(word) > _SHORTEST_PART)
    return any(word.endswith(ends) for word in theirs - ours)


def _fits_a_sibling(claim: Claim, fact: Claim, own: Facts, asked: set[str]) -> bool:
    """Whether the words point to another value of the same passage."""
    ours = meanings(fact.subject)
    nouns = [word for word in claim.subject if word.text[0].isupper() or "concept" in word]
    for other in own.claims:
        by_side = _sides(claim.subject) & (_sides(fact.subject) - _sides(other.subject))
        if not _is_sibling(fact, other) or (by_side and _sides(other.subject)):
            continue
        theirs = meanings(other.subject)
        # A verb may serve both values, so nouns count first, and then what was asked.
        leads = (
            sum((_fit(theirs, word) - _fit(ours, word)) * len(word) for word in said)
            for said in (meanings(nouns), asked - names(own.title), meanings(claim.subject), asked)
        )
        lead = next(filter(None, leads), 0)
        if lead > 0 or (not lead and not own.name and _are_confusable(fact, other)):
            return True
    return False


def _are_confusable(fact: Claim, other: Claim) -> bool:
    """Whether nothing but their names tells the two apart, so that one must be recognised."""
    one, two = fact.value, other.value
    if one.kind in (Kind.CLOCK, Kind.BARE, Kind.NAME) or bool(one.amount) != bool(two.amount):
        return False
    comparable = one.dimension == two.dimension or {one.unit, two.unit} <= PERIODS
    named = names(fact.subject) - names(other.subject) and names(other.subject)
    by_rate = fact.said(Aspect.PER) != other.said(Aspect.PER)
    return comparable and bool(named) and not by_rate


def _fit(words: set[str], word: str) -> int:
    return 2 if _exactly(words, word) else int(holds(words, word))


def _is_sibling(fact: Claim, other: Claim) -> bool:
    if other.is_name or other.value is fact.other_end or other.value.kind is Kind.CLOSED:
        return False
    told_apart = other.said(Aspect.TAX) != fact.said(Aspect.TAX) or other.days != fact.days
    comparable = other.value.kind is fact.value.kind and not same(other.value, fact.value)
    return comparable and not told_apart


def _is_stranger(claim: Claim, own: Facts, asked: set[str]) -> bool:
    """Whether its nouns name something of which neither the passage nor the question speaks."""
    known = names(own.words) | asked
    subject = [word for word in claim.subject if name_of(word) != "duration"]
    nouns = [w for w in subject if w.tags.get("word") == "noun" and len(w.folded) >= _SHORTEST_ITEM]
    if not nouns or not (own.name or claim.value.kind in (Kind.MONEY, Kind.PHONE)):
        return False
    same_side = not _sides(subject).isdisjoint(_sides(own.name))
    rates = {per for fact in own.claims for per in fact.said(Aspect.PER)}
    nouns = [noun for noun in nouns if last_concept(noun.folded) not in rates]
    # "Hautkrebsvorsorge" for "Hautkrebsscreening"
    beginnings = {word.folded[: _SHORTEST_ITEM + 1] for word in own.name}
    if not nouns or any(noun.folded[: _SHORTEST_ITEM + 1] in beginnings for noun in nouns):
        return False
    return not same_side and not any(holds(known, word) for word in names(subject))
