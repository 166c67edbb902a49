"""The verdict on a draft."""

from collections.abc import Sequence

from skills.core.text import words_of
from skills.knowledge.findings import Passage
from skills.knowledge.verdict import Failure, Judgement, Verdict


def check(
    draft: str,
    question: str,
    evidence: Sequence[Passage],
    rivals: Sequence[Passage] = (),
    *,
    escalated: bool = False,
) -> Verdict:
    wrong = Judgement.WRONG
    if escalated:
        failure = Failure.MISSED_HAND_OFF
        return Verdict(judgement=wrong, grounded=False, failure=failure, hand_off_due=True)
    if not _numbers(draft):
        return Verdict(judgement=Judgement.UNVERIFIED, grounded=False, hand_off_due=not evidence)
    for stated in unbacked(draft, [passage.text for passage in evidence]):
        failure = Failure.INVENTED if evidence else Failure.NO_EVIDENCE
        if not unbacked(stated, [passage.text for passage in rivals]) and evidence:
            failure = Failure.OTHER_ITEM
        return Verdict(
            judgement=wrong,
            grounded=False,
            failure=failure,
            stated=stated,
            hand_off_due=not evidence,
        )
    return Verdict(judgement=Judgement.CORRECT, grounded=True, source=evidence[0].source)


def unbacked(draft: str, texts: Sequence[str]) -> list[str]:
    given = {number for text in texts for number in _numbers(text)}
    return [number for number in _numbers(draft) if number not in given]


def _numbers(text: str) -> list[str]:
    return [word.text.removesuffix(",00") for word in words_of(text) if word.is_number]
