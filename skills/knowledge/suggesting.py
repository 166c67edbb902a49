"""Where a question finds nothing but has a word of an alias, the sender is asked."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from skills.core.text import Word, words_of
from skills.core.vocabulary import alike
from skills.knowledge.aliases import Alias
from skills.knowledge.findings import Finding, Knowledge, Match, Outcome
from skills.knowledge.search.items import question_of
from skills.knowledge.search.query import query_of
from skills.knowledge.search.wording import stem

MOST_SUGGESTED = 4

_SHORTEST_PART = 5
_LEAST_WEIGHT = 0.3


async def suggestions(
    knowledge: Knowledge, aliases: Sequence[Alias], question: str, within: str
) -> Finding | None:
    matches: dict[str, Match] = {}
    visible = [alias for alias in aliases if alias.is_within(within)]
    for means in _likeliest(visible, question)[:MOST_SUGGESTED]:
        found = await knowledge.look_up(means, within=within)
        for match in found.matches if found.outcome is not Outcome.CONFLICT else ():
            # The label has to find the place again, and a heading may have several paragraphs.
            label = match.label if match.passage.cells else question_of(match.passage) or means
            matches.setdefault(label, replace(match, label=label))
    if not matches:
        return None
    offered = tuple(matches.values())[:MOST_SUGGESTED]
    return Finding(outcome=Outcome.SEVERAL, question=question, matches=offered, suggested=True)


def _likeliest(aliases: Sequence[Alias], question: str) -> list[str]:
    """A word weighs less the more words its alias has, and the more meanings it has itself."""
    weights: defaultdict[str, float] = defaultdict(float)
    for term in (term for term in query_of(question).terms if term.is_subject):
        shares: defaultdict[str, float] = defaultdict(float)
        for alias in aliases:
            words = words_of(alias.words)
            if any(_resembles(term.word, word) for word in words):
                shares[alias.means] = max(shares[alias.means], 1 / len(words))
        for means, share in shares.items():
            weights[means] += share / len(shares) ** 0.5
    likely = (means for means, weight in weights.items() if weight >= _LEAST_WEIGHT)
    return sorted(likely, key=lambda means: -weights[means])


def _resembles(one: Word, other: Word) -> bool:
    """Also as the beginning of a compound, which says what it is about: "Klima", "Klimaanlage"."""
    short, long = sorted((stem(one.folded), stem(other.folded)), key=len)
    return alike(one.folded, other.folded) or (
        len(short) >= _SHORTEST_PART and long.startswith(short)
    )
