"""The words that may stand beside a number in a request for an operator's skill."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from skills.external.numbers import NumberMention, tags_of
from skills.language.templates import Template
from skills.language.vocabulary import alike, is_content, word_list
from skills.language.words import Word, words_of

_SHORTEST_ABBREVIATION = 3


@dataclass(frozen=True, slots=True)
class Units:
    """The words that may stand beside the number of one parameter."""

    own: tuple[Word, ...] = ()
    """The words after the parameter's slots. If there are none, any word is accepted."""
    familiar: frozenset[str] = frozenset()
    """The skill's other words, which may stand beside the number too."""

    @classmethod
    def of(
        cls, name: str, numeric: Sequence[str], phrases: Sequence[Template], labels: Iterable[str]
    ) -> "Units":
        """Collect the units of the parameter `name`. `phrases` must name all their slots."""
        own, foreign = [], set()
        for phrase in phrases:
            for slot in (slot for slot in phrase.slots if slot.name in numeric):
                following = list(filter(is_content, phrase.words[slot.after : slot.after + 1]))
                if slot.name != name:
                    foreign |= {word.folded for word in following}
                elif sum(other.after == slot.after for other in phrase.slots) > 1:
                    # In "{packs} {item}" any word may follow.
                    return cls()
                else:
                    own += following
        words = [*(w for p in phrases for w in p.words), *words_of(" ".join(labels))]
        return cls(tuple(own), frozenset(word.folded for word in words) - foreign)

    def admit(self, text: str, words: Sequence[Word], number: NumberMention) -> bool:
        """Whether the words beside the number allow it for this parameter.

        Where minutes are wanted, the 2 of "2 Stunden" or "Beet 2" is refused.
        """
        before = [words[n] for n in (number.first - 1,) if _is_adjacent(text, words, n)]
        after = [words[n + 1] for n in (number.last,) if _is_adjacent(text, words, n)]
        if not self.own or any(map(self.names, after)):
            return True
        return all(map(self.explains, (*before, *after)))

    def names(self, word: Word) -> bool:
        return any(_is_same_unit(word, unit) for unit in self.own)

    def explains(self, word: Word) -> bool:
        """Whether the word may stand beside a number: a function word, hedge or known word."""
        return (
            not is_content(word)
            or word.folded in word_list("minus")
            or "approx" in tags_of(word)
            or any(alike(word.folded, known) for known in self.familiar)
        )


def _is_adjacent(text: str, words: Sequence[Word], at: int) -> bool:
    """Whether only spaces stand between this word and the next."""
    return 0 <= at < len(words) - 1 and text[words[at].end : words[at + 1].start].isspace()


def _is_same_unit(word: Word, unit: Word) -> bool:
    if "unit" in tags_of(word) and "unit" in tags_of(unit):
        return bool(tags_of(word)["unit"] == tags_of(unit)["unit"])
    is_short = len(word.folded) >= _SHORTEST_ABBREVIATION and unit.folded.startswith(word.folded)
    return is_short or alike(word.folded, unit.folded)
