"""Turns a transcript into what its speaker would have typed."""

from collections.abc import Sequence

import regex

from skills.language.locale import load_locale
from skills.language.numbers import read_words
from skills.language.vocabulary import any_listed, word_list
from skills.language.words import Word, fold, phrase_of, words_of

# Whisper sets a dictated mark off with marks of its own: "Milch, Komma, Brot".
_AROUND = " ,.;:-–"
_DATE = regex.compile(r"[1-3]?\d\.(?:0?[1-9]|1[0-2])")


def as_written(transcript: str, language: str) -> str:
    """Return it with its dictated punctuation as marks, and without Whisper's closing full stop."""
    text = " ".join(transcript.split())
    words, written, position = words_of(text), "", 0
    for at, word in enumerate(words):
        if word.start < position or not (found := _mark_at(text, words, at, language)):
            continue
        mark, after = found
        is_decimal = mark == "," and word is not words[-1] and words[at - 1].is_number
        gap = "" if mark == "\n" or (is_decimal and words[after].is_number) else " "
        before = (written + text[position : word.start]).rstrip(_AROUND + "?!")
        written = before + mark + gap
        position = words[after].start if after < len(words) else len(text)
    return _without_full_stop((written + text[position:]).strip())


def _mark_at(text: str, words: Sequence[Word], at: int, language: str) -> tuple[str, int] | None:
    """Return the mark that is dictated here, and the index of the word after it."""
    if at == 0:
        return None
    after_pause = text[words[at - 1].end] != " "
    if not after_pause and words[at - 1].folded in word_list("dictation_before_a_noun", language):
        return None
    for mark, names in load_locale(language).data["dictation"].items():
        for name in map(fold, names):
            after = at + len(name.split())
            if phrase_of(words[at:after]) != name:
                continue
            following = [word.folded for word in words[after : after + 1]]
            # "zwei Komma fünf" is left to the number reader.
            if mark == "," and read_words([words[at - 1].folded]) and read_words(following):
                return None
            # "Treffen Punkt acht" and "ein guter Punkt" end no sentence.
            is_set_off = after_pause and text[words[after - 1].end :][:1] != " "
            is_last = not following and not words[at - 1].text.islower()
            return (mark, after) if mark != "." or is_set_off or is_last else None
    return None


def _without_full_stop(text: str) -> str:
    """The stop of a date, as in "am 3." or "3.4.", stays."""
    words = words_of(text)
    if words and words[-1].is_number:
        is_day = any_listed(words[-2:-1], "dictation_before_a_day")
        if is_day or _DATE.fullmatch(words[-1].text):
            return text
    return text.rstrip(". …")
