"""The sender's pick among rows that fit equally."""

from dataclasses import replace

from skills.core.text import words_of
from skills.core.vocabulary import heard, ordinals, without_fillers
from skills.knowledge.findings import Finding, Outcome


def chosen(finding: Finding, reply: str) -> Finding | None:
    """None if the reply is no number. One that was not offered leaves the finding as it is."""
    words = [
        w.folded for w in without_fillers(words_of(reply)) if w.folded not in heard("number_words")
    ]
    if finding.outcome is not Outcome.SEVERAL or len(words) != 1:
        return None
    number = (
        int(words[0]) if words[0].isdecimal() and len(words[0]) < 3 else ordinals().get(words[0])
    )
    if number is None:
        return None
    if not 1 <= number <= len(finding.matches):
        return finding
    match = finding.matches[number - 1]
    others = (other.passage for other in finding.matches if other is not match)
    return replace(
        finding,
        outcome=Outcome.FOUND,
        question=f"{finding.question} {match.label}",
        matches=(match,),
        rivals=(*others, *finding.rivals),
    )
