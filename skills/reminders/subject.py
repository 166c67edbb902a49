"""What a reminder is about: its sentence, less the words that ask for it. No I/O."""

from collections.abc import Sequence

from skills.core.text import Word, words_of
from skills.core.vocabulary import heard, is_content

_EDGES = " \t\n,:;-–"


def subject_of(text: str) -> str:
    """`text` has lost its time words already."""
    words = words_of(text)
    triggers = heard("remind") | heard("reminder_nouns") | heard("remind_last")
    trigger = next((n for n, word in enumerate(words) if word.folded in triggers), None)
    if trigger is None:
        return _untriggered(text, words)
    start = trigger
    while start and _belongs_to_request(words[start - 1]) and not _ends_clause(text, words, start):
        start -= 1
    before = text[: words[start].start] if any(map(_says_something, words[:start])) else ""
    if words[trigger].folded in heard("remind_last") and before:
        before = _from_about(before)
    elif before:
        before = _without_opening(before)
    separable = words[trigger].folded in heard("reminder_nouns")
    after = _without_closing(_without_opening(text[words[trigger].end :]), verbs=separable)
    return " ".join(filter(None, (_trimmed(before, closing=True), _trimmed(after, closing=True))))


def subject_in_answer(text: str) -> str:
    """Such as "an den Müll", in answer to a question."""
    words = words_of(text)
    about = words and words[0].folded in heard("reminder_about")
    return _trimmed(_without_opening(text) if about else text, closing=False)


def _untriggered(text: str, words: Sequence[Word]) -> str:
    """A phrasing that the sender taught. Its own words are unknown, so few are taken away."""
    cue = next((word for word in words if word.folded in heard("reminder_because")), None)
    tail = _without_opening(text[cue.start :]) if cue else text.partition(": ")[2]
    return _trimmed(tail or text, closing=True)


def _from_about(text: str) -> str:
    """ "Kannst du mich an den Müll" has its subject last."""
    return _without_closing(_without_opening(text), verbs=True)


def _without_opening(text: str) -> str:
    """Up to and with "an den", "daran," or a colon."""
    end, about = 0, False
    for word in words_of(text):
        if ":" in text[end : word.start] or word.folded in heard("reminder_that"):
            break
        if word.folded in heard("reminder_about"):
            # After "daran", an "an" belongs to the subject.
            if about:
                break
            about = True
        elif about:
            follows = "," not in text[end : word.start] and word.folded in heard(
                "reminder_articles"
            )
            if follows or word.folded in heard("fillers"):
                end = word.end
                continue
            break
        elif not _belongs_to_request(word) or (end and _opens_clause(text[end : word.start], word)):
            break
        end = word.end
    return text[end:]


def _without_closing(text: str, *, verbs: bool) -> str:
    """ "..., bitte", and the end of a verb as in "richte ... ein"."""
    closing = heard("reminder_closing") | (heard("reminder_verb_ends") if verbs else frozenset())
    for word in reversed(words_of(text)):
        if word.folded not in closing:
            break
        text = text[: word.start]
    return text


def _belongs_to_request(word: Word) -> bool:
    lists = ("reminder_request", "reminder_add_verbs", "reminder_verb_ends", "fillers")
    return any(word.folded in heard(key) for key in lists)


def _opens_clause(gap: str, word: Word) -> bool:
    return "," in gap and word.folded not in heard("reminder_me")


def _says_something(word: Word) -> bool:
    return is_content(word) and not _belongs_to_request(word)


def _ends_clause(text: str, words: Sequence[Word], index: int) -> bool:
    return any(mark in text[words[index - 1].end : words[index].start] for mark in ",.!?:")


def _trimmed(text: str, *, closing: bool) -> str:
    text = text.strip(_EDGES)
    text = text.rstrip(_EDGES + ".!?") if closing else text
    words = words_of(text)
    points = words and all(word.folded in heard("reminder_pointing") for word in words)
    return "" if points else text
