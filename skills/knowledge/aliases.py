"""Everyday words for what the folder calls otherwise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from skills.core.text import Word, words_of
from skills.core.vocabulary import alike
from skills.knowledge.findings import Finding, Knowledge


@dataclass(frozen=True, slots=True)
class Alias:
    words: str
    """A question must have them all, in any order and with any ending."""
    means: str
    overrides: bool = False
    """Also where the question finds something as it stands."""
    folder: str = ""
    """Where its target lies. Whoever cannot see that does not get its words either."""

    def is_within(self, subfolder: str) -> bool:
        return PurePosixPath(self.folder).is_relative_to(subfolder)

    def among(self, said: Sequence[Word]) -> list[Word]:
        """The words that it replaces, if it applies."""
        found = []
        for wanted in words_of(self.words):
            word = next((word for word in said if alike(word.folded, wanted.folded)), None)
            if word is None:
                return []
            found.append(word)
        return found


@dataclass(frozen=True, slots=True)
class Aliased:
    knowledge: Knowledge
    aliases: Sequence[Alias]

    async def look_up(self, question: str, *, within: str = "", after: str = "") -> Finding:
        plain = await self.knowledge.look_up(question, within=within, after=after)
        usable = [
            a for a in self.aliases if (a.overrides or not plain.matches) and a.is_within(within)
        ]
        if not usable or (text := reworded(question, usable)) == question:
            return plain
        found = await self.knowledge.look_up(text, within=within, after=after)
        # A doubtful match of a reworded question is two guesses, and only worth a suggestion.
        return replace(found, by_alias=True) if found.matches and found.sure else plain


def reworded(question: str, aliases: Sequence[Alias]) -> str:
    """An alias of more words goes first, and no word is replaced twice."""
    free, replacements = words_of(question), {}
    # A single capital would tell the search that no other word is a noun.
    spelled = str if any(word.text[0].isupper() for word in free[1:]) else str.lower
    for alias in sorted(aliases, key=lambda alias: -alias.words.count(" ")):
        for number, word in enumerate(alias.among(free)):
            replacements[word] = "" if number else spelled(alias.means)
        free = [word for word in free if word not in replacements]
    for word in sorted(replacements, key=lambda word: -word.start):
        question = question[: word.start] + replacements[word] + question[word.end :]
    return question
