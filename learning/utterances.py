"""Parses messages about the conversation: answers, corrections, commands, small talk. No I/O."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

import regex

from learning.decisions import Command, Remark
from skills.language.locale import LANGUAGES, load_locale
from skills.language.numbers import read_choice
from skills.language.vocabulary import leading_phrase, phrases, without_fillers, word_list
from skills.language.words import Word, as_typed, fold, phrase_of, words_of

_SLASH = regex.compile(r"([/!])(\w+)(?:\s+(.*))?", regex.DOTALL)
_KEYCAP = regex.compile("\ufe0f?\u20e3")
_APPROVING = regex.compile(r"(?:[👍👌✅🙏][\U0001f3fb-\U0001f3ff\ufe0f]*\s*)+")
_DOUBTING = regex.compile("[?？👎❌🚫⛔🤔]")
_LONGEST_SWAP, _MOST_SWAPPED_WORDS = 200, 4
_SPOKEN_COMMANDS = ("help", "learned", "why", "undo", "more", "share")


class Answer(StrEnum):
    """A fixed answer to a question from the bot, such as yes, no or cancel."""

    YES = "yes"
    NO = "no"
    OTHERS = "others"
    NONE = "none"
    CANCEL = "cancel"


@dataclass(frozen=True, slots=True)
class Correction:
    """A message that says the bot misunderstood, with the words for what was meant, if any."""

    meant: str = ""
    certain: bool = True
    """False for "nein, ...", which corrects only if a skill's name or a plain request follows."""
    replaces: str = ""
    """The wrong value, if it is named: "Zettel" in "nicht Zettel, sondern Zeugnis"."""


@dataclass(frozen=True, slots=True)
class Definition:
    """A sentence that says what a phrase is to mean: "Wenn ich Tee sage, ..."."""

    phrase: str
    meaning: str
    is_word: bool | None = None
    """Whether it reads as defining a word for a time or a thing. None if it does not say."""


Utterance = int | Answer | Definition | Correction | Command | Remark


def parse_utterance(text: str) -> Utterance | None:
    """Return the utterance that the text is, or None if it may be a request."""
    text = text.strip()
    if command := _slash_command(text):
        return command
    if _APPROVING.fullmatch(text):
        return Remark.OK
    typed = words_of(_KEYCAP.sub("", text))
    if not typed:
        return Remark.EMPTY
    words = without_fillers(typed)
    number = read_choice(words)
    if number is not None:
        return number
    return _set_phrase(phrase_of(words), text) or _forgetting(words) or _correction(text)


def swap_in(text: str) -> Correction | None:
    """Read "nein, Quark, nicht Park" or "nicht Park, sondern Quark", even without commas."""
    words = rest = without_fillers(words_of(text)) if len(text) <= _LONGEST_SWAP else []
    while length := max(leading_phrase(rest, key) for key in ("objections", "meant", "said")):
        rest = rest[length:]
    negation, contrast = (
        next((n for n, word in enumerate(rest) if word.folded in word_list(key)), None)
        for key in ("negations", "instead")
    )
    if negation == 0 and contrast:
        wrong, right = rest[1:contrast], rest[contrast + 1 :]
    elif negation and (rest != words or text[rest[negation - 1].end] in ",."):
        wrong, right = rest[negation + 1 :], rest[:negation]
    else:
        return None
    if not all(0 < len(side) <= _MOST_SWAPPED_WORDS for side in (wrong, right)):
        return None
    return Correction(as_typed(text, right), replaces=as_typed(text, wrong))


def is_small_talk(heard: Utterance | None) -> bool:
    """Whether a lesson may give the text another meaning, as one may "Gute Nacht"."""
    return heard in (Remark.GREETING, Remark.THANKS, Remark.OK)


def opens_with(text: str, answer: Answer) -> bool:
    """Whether the text starts with this answer.

    Texts such as "ja, aber nur die erste" or "nein, behalten" are not requests of their own.
    """
    return leading_phrase(words_of(text), answer) > 0


@cache
def _command_names() -> Mapping[str, str]:
    return {
        fold(name): command
        for code in LANGUAGES
        for command, entry in load_locale(code).data["commands"].items()
        for name in entry["names"]
    }


def _slash_command(text: str) -> Command | Definition | Remark | None:
    if not (match := _SLASH.fullmatch(text)):
        return None
    if name := _command_names().get(fold(match[2])):
        phrase, equals, meaning = (match[3] or "").partition("=")
        if name == "teach" and equals:
            return Definition(phrase, meaning)
        return Command(name, match[3] or "", slash=True)
    # "!wichtig Milch kaufen" is a message like any other.
    return Remark.UNKNOWN_COMMAND if match[1] == "/" else None


def _set_phrase(phrase: str, text: str) -> Utterance | None:
    for answer in Answer:
        if phrase in phrases(answer):
            return Remark.OK if answer is Answer.YES and _DOUBTING.search(text) else answer
    for name in _SPOKEN_COMMANDS:
        if phrase in phrases(name):
            return Command(name)
    for remark in (Remark.GREETING, Remark.THANKS, Remark.OK):
        if phrase in phrases(remark):
            return remark
    return None


def _forgetting(words: Sequence[Word]) -> Command | None:
    if not words or words[0].folded not in word_list("forget"):
        return None
    rest = phrase_of(words[1:])
    if not rest or any(rest in phrases(f"forget_{what}") for what in ("that", "all", "examples")):
        return Command("forget", rest)
    return None if read_choice(words[1:]) is None else Command("forget", rest)


def _correction(text: str) -> Correction | None:
    words = without_fillers(words_of(text))
    objection = 0
    while length := leading_phrase(words[objection:], "objections"):
        objection += length
    rest = words[objection:]
    if objection and not rest:
        return Correction()
    # Without a "nein", "ich wollte ..." opens many a plain request.
    meaning = leading_phrase(rest, "meant") or (leading_phrase(rest, "wanted") if objection else 0)
    if not objection and not meaning:
        prediction = leading_phrase(rest, "opinion")
        return Correction(as_typed(text, rest[prediction:]), certain=False) if prediction else None
    rest = rest[meaning:]
    contrast = next((n for n, word in enumerate(rest) if word.folded in word_list("instead")), None)
    if contrast is not None and rest[0].folded in word_list("negations"):
        return Correction(
            as_typed(text, rest[contrast + 1 :]), replaces=as_typed(text, rest[1:contrast])
        )
    negation = next((n for n, word in enumerate(rest) if word.folded in word_list("negations")), 0)
    if negation and text[: rest[negation].start].rstrip().endswith(","):
        rest = rest[:negation]
    return Correction(as_typed(text, rest), certain=bool(meaning))
