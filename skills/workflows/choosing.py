"""The sender's pick among rows that fit equally, and rows that they rule out."""

from collections.abc import Collection
from dataclasses import replace

from skills.core.text import words_of
from skills.core.vocabulary import alike, heard, is_content, ordinals, without_fillers
from skills.knowledge.findings import Finding, Match, Outcome

_LONGEST_NUMBER = 2


def chosen(finding: Finding, reply: str) -> list[str] | None:
    """The labels that a number or a "nicht ..." leaves. None for any other reply."""
    if finding.outcome is not Outcome.SEVERAL:
        return None
    labels = [match.label for match in finding.matches]
    if _excluded_by(reply) and not finding.suggested:
        return [
            match.label for match in finding.matches if not _is_excluded(match, reply)
        ] or labels
    words = without_fillers(words_of(reply))
    said = [word.folded for word in words if word.folded not in heard("number_words")]
    if len(said) != 1:
        return None
    is_number = said[0].isdecimal() and len(said[0]) <= _LONGEST_NUMBER
    number = int(said[0]) if is_number else ordinals().get(said[0])
    if number is None:
        return None
    if finding.suggested and number == len(labels) + 1:
        return []
    return [labels[number - 1]] if 1 <= number <= len(labels) else labels


def among(finding: Finding, labels: Collection[str]) -> Finding:
    kept = tuple(match for match in finding.matches if match.label in labels)
    if not kept:
        return replace(finding, outcome=Outcome.NOTHING, matches=())
    if len(kept) > 1 or finding.outcome is not Outcome.SEVERAL:
        return replace(finding, matches=kept)
    others = (match.passage for match in finding.matches if match not in kept)
    return replace(
        finding,
        outcome=Outcome.FOUND,
        question=f"{finding.question} {kept[0].label}",
        matches=kept,
        rivals=(*others, *finding.rivals),
    )


def without_excluded(finding: Finding, question: str) -> Finding:
    """A search goes by words, so "kein E-Bike" finds the very row for E-Bikes."""
    kept = [match.label for match in finding.matches if not _is_excluded(match, question)]
    return finding if len(kept) == len(finding.matches) else among(finding, kept)


def _is_excluded(match: Match, text: str) -> bool:
    name = words_of(match.label) if match.passage.cells else []
    return any(alike(word.folded, excluded) for excluded in _excluded_by(text) for word in name)


def _excluded_by(text: str) -> list[str]:
    """The first word of weight after each negation."""
    excluded, negated = [], False
    for word in words_of(text):
        if word.folded in heard("negations"):
            negated = True
        elif negated and is_content(word) and len(word.folded) > 1:
            excluded.append(word.folded)
            negated = False
    return excluded
