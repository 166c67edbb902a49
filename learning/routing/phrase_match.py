"""Compares a text word by word with the skills' own phrases, whose argument may be anything."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

from skills.core.registry import SkillRegistry
from skills.core.skill import Risk, Skill
from skills.language.templates import Template, same_word, weight_of
from skills.language.vocabulary import (
    alike,
    is_content,
    is_negated,
    reads_as_question,
    stemming_language,
    stems,
    without_fillers,
)
from skills.language.words import Word, words_of

CLOSE = 0.35
_SURE_TO_READ = 0.75
_SURE_TO_WRITE = 0.85
_MARGIN = 0.1
# A request says what it wants early on.
_MOST_WORDS = 60


@dataclass(frozen=True, slots=True)
class PhraseMatch:
    """A skill with its score for a text, and the phrase that matched best."""

    skill: Skill
    score: float
    example: str = ""


@dataclass(frozen=True, slots=True)
class _Example:
    template: Template
    content: frozenset[str]

    @classmethod
    def of(cls, text: str) -> "_Example":
        template = Template.of(text)
        return cls(template, frozenset(word.folded for word in template.words if is_content(word)))

    @property
    def words(self) -> Sequence[Word]:
        return self.template.words

    def overlap(self, words: Sequence[Word], language: str) -> float:
        """Return the F-score of the shared words. Any words may fill the argument's slot."""
        places = self.template.in_any_order(words, partial(same_word, language=language))
        if not any(is_content(self.words[own]) for own in places):
            return 0.0
        # In "Notizen zu …", the little word is all that tells it from "Notiz Milch kaufen".
        if len(places) == 1 < len(self.words) or self._rests_on_a_typo(words, places, language):
            return min(self._score(words, places), _SURE_TO_READ - _MARGIN)
        return self._score(words, places)

    def _rests_on_a_typo(
        self, words: Sequence[Word], places: dict[int, int], language: str
    ) -> bool:
        """Whether a one-word phrase matches only if a typo is assumed.

        One word is too little evidence for that: "Merkel" is not "merken".
        """
        own = stems(self.words[0].folded, language)
        return len(self.words) == 1 and own.isdisjoint(stems(words[places[0]].folded, language))

    def _score(self, words: Sequence[Word], places: dict[int, int]) -> float:
        shared = weight_of([self.words[own] for own in places])
        argument = self._argument(places, len(words))
        stray = [w for n, w in enumerate(words) if n not in places.values() and n not in argument]
        return 2 * shared / (weight_of(self.words) + shared + weight_of(stray))

    def _argument(self, places: dict[int, int], length: int) -> range:
        if not self.template.slots:
            return range(0)
        slot = self.template.slots[0].after
        before = [n for own, n in places.items() if own < slot and is_content(self.words[own])]
        after = [n for own, n in places.items() if own >= slot]
        return range(max(before, default=-1) + 1, max(after, default=length))


class PhraseMatcher:
    """Ranks skills by the words that their phrases share with a text."""

    def __init__(self, registry: SkillRegistry) -> None:
        self._examples = [
            (skill, [_Example.of(text) for text in registry.phrases_of(skill)])
            for skill in registry
        ]
        known = {word for _, examples in self._examples for e in examples for word in e.content}
        self._like = lru_cache(maxsize=8192)(
            lambda word, language: [k for k in known if alike(k, word, language)]
        )

    def sure_of(self, text: str) -> PhraseMatch | None:
        """Return the match that is sure, unless it is of a skill that the base model knows."""
        words = without_fillers(words_of(text))[:_MOST_WORDS]
        # Ranking is slow, and mostly no phrase has enough of the text's words.
        if not any(self._may_be_sure(words)):
            return None
        ranking = self.rank(text)
        return ranking[0] if is_sure(text, ranking) and not ranking[0].skill.proposers else None

    def _may_be_sure(self, words: Sequence[Word]) -> Iterator[bool]:
        """For each phrase, whether it would be sure if no other word of the text were stray."""
        shared = self._shared(words, stemming_language(words))
        for skill, examples in self._examples:
            for example in () if skill.proposers else examples:
                total = weight_of(example.words) if shared & example.content else 0
                most = total - len(example.content - shared)
                yield total > 0 and 2 * most / (total + most) >= _SURE_TO_READ

    def _shared(self, words: Sequence[Word], language: str) -> set[str]:
        return {k for word in words if is_content(word) for k in self._like(word.folded, language)}

    def rank(self, text: str) -> list[PhraseMatch]:
        """Return a match for every skill, best first."""
        words = without_fillers(words_of(text))[:_MOST_WORDS]
        language = stemming_language(words)
        shared = self._shared(words, language)
        candidates = []
        for skill, examples in self._examples:
            scores = [(0.0, "")]
            scores += [
                (e.overlap(words, language), e.template.shown)
                for e in examples
                if shared & e.content
            ]
            candidates.append(PhraseMatch(skill, *max(scores, key=lambda score: score[0])))
        return sorted(candidates, key=lambda candidate: -candidate.score)


def is_sure(text: str, ranking: Sequence[PhraseMatch]) -> bool:
    best = ranking[0]
    if len(ranking) > 1 and best.score - ranking[1].score < _MARGIN:
        return False
    if best.skill.risk is Risk.READS:
        return best.score >= _SURE_TO_READ
    return best.score >= _SURE_TO_WRITE and not mood_of(text)


def mood_of(text: str) -> set[str]:
    """Return "asks" for a question and "negates" for a negation, as a set.

    Similarity scores ignore both, but a skill that writes must not.
    """
    words = words_of(text)
    asks = reads_as_question(text, words)
    return {mood for mood, present in (("asks", asks), ("negates", is_negated(words))) if present}
