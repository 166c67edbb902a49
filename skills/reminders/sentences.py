"""Which reminder skill a sentence asks for, by its words alone. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from skills.core.skill import Fit
from skills.core.text import Word, fold, phrase_of, words_of
from skills.core.vocabulary import (
    any_heard,
    heard,
    is_content,
    is_negated,
    leading_phrase,
    without_fillers,
)

# A request says what it wants early on.
_MOST_CHARACTERS = 1200


class Wish(StrEnum):
    ADD = "reminders.add"
    LIST = "reminders.list"
    MOVE = "reminders.move"
    CANCEL = "reminders.cancel"


_VERBS = {
    Wish.CANCEL: "reminder_cancel_verbs",
    Wish.MOVE: "reminder_move_verbs",
    Wish.LIST: "reminder_list_verbs",
    Wish.ADD: "reminder_add_verbs",
}


@dataclass(frozen=True, slots=True)
class Sentence:
    wishes: tuple[Wish, ...]
    """More than one only as hints."""
    fit: Fit
    form: str
    ahead: str = ""
    """What stands before the request. If that is more than a time, the request is a fragment."""

    @property
    def by_noun(self) -> bool:
        return fold(self.form) in heard("reminder_nouns")


@lru_cache(maxsize=16)
def sentence_of(text: str) -> Sentence | None:
    """Cached, as four skills ask about each text."""
    text = text[:_MOST_CHARACTERS]
    words = without_fillers(words_of(text))
    for index, word in enumerate(words):
        if word.folded in heard("note_nouns") or _opens_a_note(words, index):
            return None
        if word.folded in heard("reminder_nouns"):
            return _by_noun(text, words, index)
        if word.folded in heard("remind") or word.folded in heard("remind_last"):
            return _by_verb(text, words, index)
    return None


def _opens_a_note(words: Sequence[Word], index: int) -> bool:
    return words[index].folded in heard("that") and leading_phrase(words[:index], "saving") > 0


def _by_verb(text: str, words: Sequence[Word], index: int) -> Sentence | None:
    verb, after = words[index], words[index + 1 :]
    before = words[leading_phrase(words, "reminder_dont_forget") : index]
    last = verb.folded in heard("remind_last")
    # "Ich erinnere mich" and "erinnerst du dich" recall something.
    beside = [*before[-1:], *([] if any_heard(after[:1], "reminder_me") else after[:2])]
    if not last and any_heard(beside, "reminder_recalling"):
        return None
    form = phrase_of(words[index : index + 1 + (not last)])
    if any_heard(words[:2], "reminder_list_questions"):
        return Sentence((Wish.LIST,), Fit.SENTENCE, form)
    if is_negated(before if last else _request_words(text, words, index)):
        return Sentence((Wish.CANCEL,), Fit.HINT if last else Fit.SENTENCE, form)
    if leading_phrase(before, "reminder_stop"):
        return Sentence((Wish.CANCEL,), Fit.SENTENCE, form)
    if last:
        wished = any_heard(before, "reminder_wish") or any_heard(after[:1], "reminder_be")
        return Sentence((Wish.ADD,), Fit.SENTENCE if wished else Fit.HINT, form)
    if not any_heard(after[:3], "reminder_me") and any(map(is_content, before)):
        return Sentence((Wish.ADD,), Fit.HINT, form)
    return Sentence((Wish.ADD,), Fit.SENTENCE, form, text[: verb.start])


def _request_words(text: str, words: Sequence[Word], index: int) -> list[Word]:
    """Those after the verb, up to the reminder's own text, which may well hold a "nicht"."""
    own = []
    for previous, word in zip(words[index:], words[index + 1 : index + 5], strict=False):
        if word.folded in heard("reminder_about") or text[previous.end : word.start].strip():
            break
        own.append(word)
    following = words[index + 1 + len(own) : index + 2 + len(own)]
    complete = not following or following[0].folded in heard("reminder_about")
    return own if complete else []


def _by_noun(text: str, words: Sequence[Word], index: int) -> Sentence:
    noun, before, after = words[index], words[:index], words[index + 1 :]
    plural = noun.folded in heard("reminder_plurals")
    if is_negated(before) or any_heard(after[-2:], "negations"):
        return Sentence((Wish.CANCEL, Wish.LIST, Wish.ADD), Fit.HINT, noun.text)
    if any_heard(words[:1], "question_words") or any_heard(words[:2], "reminder_list_questions"):
        return Sentence((Wish.LIST,), Fit.SENTENCE, noun.text)
    # German puts its verb first or last.
    wish = next(filter(None, map(_wish_of, (*before, *after[-1:], *after[:1]))), None)
    if wish is Wish.ADD and (plural or any_heard(before, "reminder_definite")):
        # "Stell die Erinnerung auf 9 Uhr", "Gib mir meine Erinnerungen".
        return Sentence(
            (Wish.LIST, Wish.ADD) if plural else (Wish.MOVE, Wish.ADD), Fit.HINT, noun.text
        )
    if wish:
        clause = (word for word in before if "," not in text[word.end : noun.start])
        verb = next(filter(_wish_of, clause), None)
        # "Erinnerung an Rechnung schicken" could as well be a line of a note.
        fit = Fit.SENTENCE if verb or wish is not Wish.ADD else Fit.FRAGMENT
        return Sentence((wish,), fit, noun.text, text[: (verb or noun).start])
    if plural or not after:
        bare = not any(is_content(w) and w.folded not in heard("reminder_words") for w in before)
        return Sentence((Wish.LIST,), Fit.FRAGMENT if bare and plural else Fit.HINT, noun.text)
    return Sentence((Wish.ADD, Wish.LIST), Fit.HINT, noun.text, text[: noun.start])


def _wish_of(word: Word) -> Wish | None:
    return next((wish for wish, key in _VERBS.items() if word.folded in heard(key)), None)
