"""Aliases, which map the words that people use to the words of the knowledge folder.

They reword a question for a second search, and add to the guesses when a search finds nothing.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import PurePosixPath

from skills.knowledge.save_answer import is_saved
from skills.knowledge.search.items import question_of
from skills.knowledge.search.query import query_of
from skills.knowledge.search.terms import stem
from skills.knowledge.types import Finding, Guess, Knowledge, SearchOutcome
from skills.language.vocabulary import alike
from skills.language.words import Word, whole_words, words_of

_MOST_MEANINGS = 3
_SHORTEST_PART = 5
_LEAST_WEIGHT = 0.3


@dataclass(frozen=True, slots=True)
class Alias:
    """A rule that replaces `words` in a question with `means`."""

    words: str
    """The alias applies if a question has all of these, in any order and with any ending."""
    means: str
    overrides: bool = False
    """Whether it applies even if the unchanged question finds something."""
    folder: str = ""
    """The subfolder of its target. It is not used for anyone who cannot see that subfolder."""

    def is_within(self, subfolder: str) -> bool:
        return PurePosixPath(self.folder).is_relative_to(subfolder)

    def among(self, said: Sequence[Word]) -> list[Word]:
        """Return the words of `said` that it replaces, or an empty list if it does not apply.

        It never replaces only a part of a hyphenated word.
        """
        found: list[Word] = []
        for wanted in whole_words(words_of(self.words)):
            runs = (said[n : n + len(wanted)] for n in range(len(said) - len(wanted) + 1))
            if not (run := next((run for run in runs if _all_alike(run, wanted)), None)):
                return []
            found += run
        touched = (whole for whole in whole_words(said) if any(word in found for word in whole))
        return found if all(word in found for whole in touched for word in whole) else []


def _all_alike(ours: Sequence[Word], theirs: Sequence[Word]) -> bool:
    return all(alike(one.folded, other.folded) for one, other in zip(ours, theirs, strict=True))


@dataclass(frozen=True, slots=True)
class AliasedKnowledge:
    """A `Knowledge` that searches a second time, with the aliases applied to the question."""

    knowledge: Knowledge
    aliases: Sequence[Alias]

    async def look_up(
        self, question: str, *, within: str = "", after: str = "", today: date | None = None
    ) -> Finding:
        plain = await self.knowledge.look_up(question, within=within, after=after, today=today)
        is_open = plain.by_ranking or not plain.matches
        usable = [a for a in self.aliases if (a.overrides or is_open) and a.is_within(within)]
        if (
            not usable
            or _is_saved_answer(plain)
            or (text := reworded(question, usable)) == question
        ):
            return plain
        found = await self.knowledge.look_up(text, within=within, after=after, today=today)
        if _is_saved_answer(found):
            return plain
        # An unsure match of a reworded question is two guesses, so it is only worth a suggestion.
        return replace(found, by_alias=True) if found.matches and found.sure else plain


def _is_saved_answer(finding: Finding) -> bool:
    """Whether it holds a saved answer, which an alias may neither replace nor lead to."""
    return any(is_saved(match.passage) for match in finding.matches)


def reworded(question: str, aliases: Sequence[Alias]) -> str:
    """Return the question with the aliases applied.

    Aliases with more words go first, and no word is replaced twice.
    """
    free, replacements = words_of(question), {}
    # In a lower-case question, one capital would tell the search that no other word is a noun.
    spelled = str if any(word.text[0].isupper() for word in free[1:]) else str.lower
    for alias in sorted(aliases, key=lambda alias: -alias.words.count(" ")):
        for number, word in enumerate(alias.among(free)):
            replacements[word] = "" if number else spelled(alias.means)
        free = [word for word in free if word not in replacements]
    for word in sorted(replacements, key=lambda word: -word.start):
        start = word.start - word.after_hyphen
        question = question[:start] + replacements[word] + question[word.end :]
    return question


async def guesses_with_aliases(
    knowledge: Knowledge, aliases: Sequence[Alias], finding: Finding, within: str
) -> list[Guess]:
    """Return the finding's guesses, with more chance for the places of aliases that resemble it."""
    guesses = {guess.match.passage: guess for guess in finding.guesses}
    visible = [alias for alias in aliases if alias.is_within(within)]
    for means, weight in _likeliest(visible, finding.question)[:_MOST_MEANINGS]:
        found = await knowledge.look_up(means, within=within)
        if _is_saved_answer(found):
            continue
        for match in found.matches if found.outcome is not SearchOutcome.CONFLICT else ():
            # A heading may cover several paragraphs.
            label = match.label if match.passage.cells else question_of(match.passage) or means
            known = guesses.get(match.passage, Guess(replace(match, label=label), 0, is_near=True))
            guesses[match.passage] = replace(known, chance=known.chance + weight, is_near=True)
    return sorted(guesses.values(), key=lambda guess: -guess.chance)


def _likeliest(aliases: Sequence[Alias], question: str) -> list[tuple[str, float]]:
    """Return the meanings of the aliases that resemble the question, and their weights.

    A word weighs less the more words its alias has, and the more meanings it has itself.
    """
    weights: defaultdict[str, float] = defaultdict(float)
    for term in (term for term in query_of(question).terms if term.is_subject):
        shares: defaultdict[str, float] = defaultdict(float)
        for alias in aliases:
            words = words_of(alias.words)
            if any(_resembles(term.word, word) for word in words):
                shares[alias.means] = max(shares[alias.means], 1 / len(words))
        for means, share in shares.items():
            weights[means] += share / len(shares) ** 0.5
    likely = (pair for pair in weights.items() if pair[1] >= _LEAST_WEIGHT)
    return sorted(likely, key=lambda pair: -pair[1])


def _resembles(one: Word, other: Word) -> bool:
    """Whether the words are alike, or one begins the other, as in "Klima" and "Klimaanlage".

    The beginning of a compound says what it is about.
    """
    short, long = sorted((stem(one.folded), stem(other.folded)), key=len)
    return alike(one.folded, other.folded) or (
        len(short) >= _SHORTEST_PART and long.startswith(short)
    )
