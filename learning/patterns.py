"""A message's pattern: its words without fillers, with placeholders for what may vary."""

import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from skills.language.calendar import day_names, month_names
from skills.language.vocabulary import is_content, without_fillers, word_list
from skills.language.words import Word, phrase_of, words_of

NAME = "<name>"
NUMBER = "<zahl>"
DAY = "<tag>"
MONTH = "<monat>"
PERIOD = "<zeitraum>"

# Every subset of a message's known names is one reading of it, so their number needs a bound.
_MOST_NAMES_COMBINED = 6
_MOST_TOKENS_WITH_NAMES = 40


@dataclass(frozen=True, slots=True)
class PatternToken:
    """One or more words of a pattern, with the placeholder that stands for them, if any."""

    words: tuple[Word, ...]
    placeholder: str | None = None

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def key(self) -> str:
        return self.placeholder or self.words[0].folded


@dataclass(frozen=True, slots=True)
class Pattern:
    """The tokens of a message, by which a lesson is matched."""

    tokens: tuple[PatternToken, ...]

    def __bool__(self) -> bool:
        return bool(self.tokens)

    @property
    def text(self) -> str:
        """The pattern as it is shown to people."""
        general = self._is_general()
        parts = ((general and token.placeholder) or token.text.lower() for token in self.tokens)
        return unicodedata.normalize("NFC", " ".join(parts))

    @property
    def key(self) -> str:
        """The folded form by which patterns are compared."""
        if not self._is_general():
            return self.literal
        return " ".join(token.key for token in self.tokens)

    @property
    def literal(self) -> str:
        """The key without placeholders, so that the exact text that was taught always matches."""
        return phrase_of(word for token in self.tokens for word in token.words)

    def places_of(self, term: str) -> list[int]:
        """Return the indexes of the tokens that make up the term."""
        folded = {word.folded for word in words_of(term)}
        return [
            place
            for place, token in enumerate(self.tokens)
            if any(word.folded in folded for word in token.words)
        ]

    def words_at(self, places: Sequence[int]) -> str:
        return " ".join(self.tokens[place].text for place in places)

    def _is_general(self) -> bool:
        # Placeholders alone would match every name or number that anyone ever sends.
        return any(token.placeholder is None for token in self.tokens)


def pattern_of(text: str, term: str = "") -> Pattern:
    """Return a text's pattern. The words of `term`, the skill's argument, become `<name>`."""
    tokens = tokens_of(text)
    return _with_names(tokens, _name_places(tokens, {word.folded for word in words_of(term)}))


def readings(text: str, names: Collection[str]) -> Iterator[Pattern]:
    """Yield the patterns under which a text may have been taught, given the folded known names."""
    tokens = tokens_of(text)
    places = _name_places(tokens, names) if len(tokens) <= _MOST_TOKENS_WITH_NAMES else []
    few = len(places) <= _MOST_NAMES_COMBINED
    for count in range(len(places) + 1) if few else (0, 1, 2, len(places)):
        for chosen in combinations(places, count):
            yield _with_names(tokens, chosen)


def tokens_of(text: str) -> list[PatternToken]:
    tokens: list[PatternToken] = []
    for word in without_fillers(words_of(text)):
        previous = tokens[-1].words[-1] if tokens else None
        if (
            previous
            and previous.folded in word_list("relative")
            and word.folded in word_list("periods")
        ):
            tokens[-1] = PatternToken((previous, word), PERIOD)
        else:
            tokens.append(PatternToken((word,), _placeholder(word)))
    return tokens


def _placeholder(word: Word) -> str | None:
    if word.is_number:
        return NUMBER
    if word.folded in day_names():
        return DAY
    return MONTH if word.folded in month_names() else None


def _name_places(tokens: Sequence[PatternToken], names: Collection[str]) -> list[int]:
    return [
        place
        for place, token in enumerate(tokens)
        if not token.placeholder and token.words[0].folded in names and is_content(token.words[0])
    ]


def _with_names(tokens: Sequence[PatternToken], places: Collection[int]) -> Pattern:
    merged: list[PatternToken] = []
    for place, token in enumerate(tokens):
        if place not in places:
            merged.append(token)
        elif merged and merged[-1].placeholder == NAME:
            merged[-1] = PatternToken(merged[-1].words + token.words, NAME)
        else:
            merged.append(PatternToken(token.words, NAME))
    return Pattern(tuple(merged))
