"""A message's pattern: its words without fillers, with placeholders for what may vary."""

import unicodedata
from dataclasses import dataclass

from skills.language.calendar import day_names, month_names
from skills.language.vocabulary import without_fillers, word_list
from skills.language.words import Word, phrase_of, words_of

NUMBER = "<zahl>"
DAY = "<tag>"
MONTH = "<monat>"
PERIOD = "<zeitraum>"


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
    """The tokens of a message, by which two wordings count as one."""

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

    def _is_general(self) -> bool:
        # Placeholders alone would match every day or number that anyone ever sends.
        return any(token.placeholder is None for token in self.tokens)


def pattern_of(text: str) -> Pattern:
    return Pattern(tuple(tokens_of(text)))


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
