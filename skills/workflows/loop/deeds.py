"""The actions that a text announces, claims or asks for, by the catalogues' words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from skills.core.text import Word, phrase_of, words_of
from skills.core.vocabulary import any_heard, heard, is_content, is_negated

TOPICS = ("notes", "reminders", "lists")
"""Each is the first part of its skills' keys."""

_QUOTED = re.compile(r'„[^“”"]*[“”"]|“[^”]*”|"[^"]*"|»[^«]*«|`[^`]*`')
# A dot after a digit is a date's.
_SENTENCE = re.compile(r"(?:[^.!?\n]|(?<=\d)\.(?! (?:Ich|I|Die|Jetzt)\b))+[.!?]*")
_PAUSE = re.compile(r"[,;–—]|:\s")
_LONGEST_CONJUNCT = 3


class Kind(StrEnum):
    LOOK = "look"
    ADD = "add"
    REMOVE = "remove"
    ACT = "act"
    """Any other write."""
    ALL = "all"
    """ "Erledigt": whatever was asked for."""
    WAIT = "wait"
    """ "Einen Moment": after the last answer nothing follows."""


_PAST_KINDS = (Kind.REMOVE, Kind.ADD, Kind.ACT, Kind.LOOK, Kind.ALL)


@dataclass(frozen=True, slots=True)
class Deed:
    kind: Kind
    verb: str
    words: tuple[Word, ...]
    by_speaker: bool

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def topics(self) -> frozenset[str]:
        return topics_in(self.words)

    @property
    def is_double(self) -> bool:
        return any_heard(self.words, "task_both")

    @property
    def things(self) -> set[str]:
        """The words that tell it from another deed of its kind."""
        plain = (w for w in self.words if is_content(w) and not topics_in([w]))
        return {word.folded for word in plain} - {self.verb} - heard("days")


def deeds_in(text: str, *, asked: bool = False) -> list[Deed]:
    """In an answer, a question, an offer or a denial is none. `asked` reads a request."""
    deeds: list[Deed] = []
    for sentence in _SENTENCE.findall(_QUOTED.sub(" ", text)):
        clauses = [words_of(clause) for clause in _PAUSE.split(sentence)]
        if not asked:
            clauses = _stated(clauses, asks=sentence.endswith("?"))
        words = [word for clause in clauses for word in clause]
        speaker = any_heard(words, "task_speaker")
        # "Ich kann Notizen speichern und dich erinnern" announces neither.
        present = asked or (speaker and not any_heard(words, "task_could"))
        for clause in clauses:
            found = _in_clause(clause, speaker=speaker, present=present)
            deeds += (deed for deed in found if asked or not any_heard(deed.words, "task_could"))
    return deeds


def _stated(clauses: list[list[Word]], *, asks: bool) -> list[list[Word]]:
    """Of a question or a condition, only what is said to be done, as in "Erledigt, noch etwas?"."""
    doubtful = (n for n, clause in enumerate(clauses) if any_heard(clause, "task_if"))
    end = next(doubtful, len(clauses) - 1 if asks else None)
    if end is None:
        return clauses
    return [
        c for c in clauses[:end] if any(any_heard(c, f"task_did_{kind}") for kind in _PAST_KINDS)
    ]


def topics_in(words: Sequence[Word]) -> frozenset[str]:
    # By the end of a word, for "Einkaufsliste".
    endings = {topic: tuple(heard(f"task_{topic}")) for topic in TOPICS}
    return frozenset(t for t in TOPICS if any(w.folded.endswith(endings[t]) for w in words))


def _in_clause(words: Sequence[Word], *, speaker: bool, present: bool) -> Iterator[Deed]:
    if phrase_of(words[:4]) in heard("task_wait"):
        yield Deed(Kind.WAIT, "", tuple(words), by_speaker=True)
        return
    parts = _conjuncts(words)
    own = [None if is_negated(p) else _deed(p, speaker=speaker, present=present) for p in parts]
    for index, part in enumerate(parts):
        if deed := own[index]:
            yield deed
        elif not is_negated(part) and sum(map(is_content, part)) <= _LONGEST_CONJUNCT:
            # "Notiz und Erinnerung angelegt": one verb for both, unless a new subject follows.
            after = [
                d for d in own[index + 1 :][:1] if d and not any_heard(d.words[:1], "task_speaker")
            ]
            if lender := next(filter(None, (*after, *own[:index][-1:])), None):
                yield replace(lender, words=part)


def _deed(words: tuple[Word, ...], *, speaker: bool, present: bool) -> Deed | None:
    for kind in _PAST_KINDS:
        verbs = heard(f"task_did_{kind}")
        if present and kind is not Kind.ALL:
            verbs |= heard(f"task_does_{kind}")
        if verb := next((word.folded for word in words if word.folded in verbs), None):
            return Deed(kind, verb, words, speaker)
    return None


def _conjuncts(words: Sequence[Word]) -> list[tuple[Word, ...]]:
    parts: list[list[Word]] = [[]]
    for word in words:
        if word.folded in heard("task_joining"):
            parts.append([])
        else:
            parts[-1].append(word)
    return [tuple(part) for part in parts if part]
