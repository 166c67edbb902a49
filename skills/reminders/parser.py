"""Parses a sentence, by its words alone, into a reminder intent and the reminder's text. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from skills.core.skill import Fit
from skills.language.vocabulary import (
    any_listed,
    is_content,
    is_negated,
    leading_phrase,
    without_fillers,
    word_list,
)
from skills.language.words import Word, fold, phrase_of, words_of

# A request says what it wants early on.
_MOST_CHARACTERS = 1200
_EDGES = " \t\n,:;-–"


class Intent(StrEnum):
    ADD = "reminders.add"
    LIST = "reminders.list"
    MOVE = "reminders.move"
    CANCEL = "reminders.cancel"


_VERBS = {
    Intent.CANCEL: "reminder_cancel_verbs",
    Intent.MOVE: "reminder_move_verbs",
    Intent.LIST: "reminder_list_verbs",
    Intent.ADD: "reminder_add_verbs",
}


@dataclass(frozen=True, slots=True)
class Sentence:
    wishes: tuple[Intent, ...]
    """More than one only as hints."""
    fit: Fit
    form: str
    ahead: str = ""
    """What stands before the request. If that is more than a time, the request is a fragment."""

    @property
    def by_noun(self) -> bool:
        return fold(self.form) in word_list("reminder_nouns")


@lru_cache(maxsize=16)
def sentence_of(text: str) -> Sentence | None:
    """Cached, as four skills ask about each text."""
    text = text[:_MOST_CHARACTERS]
    words = without_fillers(words_of(text))
    for index, word in enumerate(words):
        if word.folded in word_list("note_nouns") or _opens_a_note(words, index):
            return None
        if word.folded in word_list("reminder_nouns"):
            return _by_noun(text, words, index)
        if word.folded in word_list("remind") or word.folded in word_list("remind_last"):
            return _by_verb(text, words, index)
    return None


def _opens_a_note(words: Sequence[Word], index: int) -> bool:
    return words[index].folded in word_list("that") and leading_phrase(words[:index], "saving") > 0


def _by_verb(text: str, words: Sequence[Word], index: int) -> Sentence | None:
    verb, after = words[index], words[index + 1 :]
    before = words[leading_phrase(words, "reminder_dont_forget") : index]
    last = verb.folded in word_list("remind_last")
    # "Ich erinnere mich" and "erinnerst du dich" recall something.
    beside = [*before[-1:], *([] if any_listed(after[:1], "reminder_me") else after[:2])]
    if not last and any_listed(beside, "reminder_recalling"):
        return None
    form = phrase_of(words[index : index + 1 + (not last)])
    if any_listed(words[:2], "reminder_list_questions"):
        return Sentence((Intent.LIST,), Fit.SENTENCE, form)
    if is_negated(before if last else _request_words(text, words, index)):
        return Sentence((Intent.CANCEL,), Fit.HINT if last else Fit.SENTENCE, form)
    if leading_phrase(before, "reminder_stop"):
        return Sentence((Intent.CANCEL,), Fit.SENTENCE, form)
    if last:
        wished = any_listed(before, "reminder_wish") or any_listed(after[:1], "reminder_be")
        return Sentence((Intent.ADD,), Fit.SENTENCE if wished else Fit.HINT, form)
    if not any_listed(after[:3], "reminder_me") and any(map(is_content, before)):
        return Sentence((Intent.ADD,), Fit.HINT, form)
    return Sentence((Intent.ADD,), Fit.SENTENCE, form, text[: verb.start])


def _request_words(text: str, words: Sequence[Word], index: int) -> list[Word]:
    """Those after the verb, up to the reminder's own text, which may well hold a "nicht"."""
    own = []
    for previous, word in zip(words[index:], words[index + 1 : index + 5], strict=False):
        if word.folded in word_list("reminder_about") or text[previous.end : word.start].strip():
            break
        own.append(word)
    following = words[index + 1 + len(own) : index + 2 + len(own)]
    complete = not following or following[0].folded in word_list("reminder_about")
    return own if complete else []


def _by_noun(text: str, words: Sequence[Word], index: int) -> Sentence:
    noun, before, after = words[index], words[:index], words[index + 1 :]
    plural = noun.folded in word_list("reminder_plurals")
    if is_negated(before) or any_listed(after[-2:], "negations"):
        return Sentence((Intent.CANCEL, Intent.LIST, Intent.ADD), Fit.HINT, noun.text)
    if any_listed(words[:1], "question_words") or any_listed(words[:2], "reminder_list_questions"):
        return Sentence((Intent.LIST,), Fit.SENTENCE, noun.text)
    # German puts its verb first or last.
    wish = next(filter(None, map(_wish_of, (*before, *after[-1:], *after[:1]))), None)
    if wish is Intent.ADD and (plural or any_listed(before, "reminder_definite")):
        # "Stell die Erinnerung auf 9 Uhr", "Gib mir meine Erinnerungen".
        return Sentence(
            (Intent.LIST, Intent.ADD) if plural else (Intent.MOVE, Intent.ADD), Fit.HINT, noun.text
        )
    if wish:
        clause = (word for word in before if "," not in text[word.end : noun.start])
        verb = next(filter(_wish_of, clause), None)
        # "Erinnerung an Rechnung schicken" could as well be a line of a note.
        fit = Fit.SENTENCE if verb or wish is not Intent.ADD else Fit.FRAGMENT
        return Sentence((wish,), fit, noun.text, text[: (verb or noun).start])
    if plural or not after:
        bare = not any(
            is_content(w) and w.folded not in word_list("reminder_words") for w in before
        )
        return Sentence((Intent.LIST,), Fit.FRAGMENT if bare and plural else Fit.HINT, noun.text)
    return Sentence((Intent.ADD, Intent.LIST), Fit.HINT, noun.text, text[: noun.start])


def _wish_of(word: Word) -> Intent | None:
    return next((wish for wish, key in _VERBS.items() if word.folded in word_list(key)), None)


def subject_of(text: str) -> str:
    """`text` has lost its time words already."""
    words = words_of(text)
    triggers = word_list("remind") | word_list("reminder_nouns") | word_list("remind_last")
    trigger = next((n for n, word in enumerate(words) if word.folded in triggers), None)
    if trigger is None:
        return _untriggered(text, words)
    start = trigger
    while start and _belongs_to_request(words[start - 1]) and not _ends_clause(text, words, start):
        start -= 1
    before = text[: words[start].start] if any(map(_says_something, words[:start])) else ""
    if words[trigger].folded in word_list("remind_last") and before:
        before = _from_about(before)
    elif before:
        before = _without_opening(before)
    separable = words[trigger].folded in word_list("reminder_nouns")
    after = _without_closing(_without_opening(text[words[trigger].end :]), verbs=separable)
    return " ".join(filter(None, (_trimmed(before, closing=True), _trimmed(after, closing=True))))


def subject_in_answer(text: str) -> str:
    """Such as "an den Müll", in answer to a question."""
    words = words_of(text)
    about = words and words[0].folded in word_list("reminder_about")
    return _trimmed(_without_opening(text) if about else text, closing=False)


def _untriggered(text: str, words: Sequence[Word]) -> str:
    """A phrasing that the sender taught. Its own words are unknown, so few are taken away."""
    cue = next((word for word in words if word.folded in word_list("reminder_because")), None)
    tail = _without_opening(text[cue.start :]) if cue else text.partition(": ")[2]
    return _trimmed(tail or text, closing=True)


def _from_about(text: str) -> str:
    """ "Kannst du mich an den Müll" has its subject last."""
    return _without_closing(_without_opening(text), verbs=True)


def _without_opening(text: str) -> str:
    """Up to and with "an den", "daran," or a colon."""
    end, about = 0, False
    for word in words_of(text):
        if ":" in text[end : word.start] or word.folded in word_list("reminder_that"):
            break
        if word.folded in word_list("reminder_about"):
            # After "daran", an "an" belongs to the subject.
            if about:
                break
            about = True
        elif about:
            follows = "," not in text[end : word.start] and word.folded in word_list(
                "reminder_articles"
            )
            if follows or word.folded in word_list("fillers"):
                end = word.end
                continue
            break
        elif not _belongs_to_request(word) or (end and _opens_clause(text[end : word.start], word)):
            break
        end = word.end
    return text[end:]


def _without_closing(text: str, *, verbs: bool) -> str:
    """ "..., bitte", and the end of a verb as in "richte ... ein"."""
    closing = word_list("reminder_closing") | (
        word_list("reminder_verb_ends") if verbs else frozenset()
    )
    for word in reversed(words_of(text)):
        if word.folded not in closing:
            break
        text = text[: word.start]
    return text


def _belongs_to_request(word: Word) -> bool:
    lists = ("reminder_request", "reminder_add_verbs", "reminder_verb_ends", "fillers")
    return any(word.folded in word_list(key) for key in lists)


def _opens_clause(gap: str, word: Word) -> bool:
    return "," in gap and word.folded not in word_list("reminder_me")


def _says_something(word: Word) -> bool:
    return is_content(word) and not _belongs_to_request(word)


def _ends_clause(text: str, words: Sequence[Word], index: int) -> bool:
    return any(mark in text[words[index - 1].end : words[index].start] for mark in ",.!?:")


def _trimmed(text: str, *, closing: bool) -> str:
    text = text.strip(_EDGES)
    text = text.rstrip(_EDGES + ".!?") if closing else text
    words = words_of(text)
    points = words and all(word.folded in word_list("reminder_pointing") for word in words)
    return "" if points else text
