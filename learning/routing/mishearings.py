"""Reads "nein, Quark, nicht Park" after a voice message as the correction of a misheard word."""

from dataclasses import replace

from rapidfuzz.distance import Indel

from learning.decisions import Decline, Offer, Run
from learning.requests import Ground, Reason, Request, Via
from learning.routing.classifier import Classification, Classifier, Meter
from learning.routing.corrections import with_replaced_value
from learning.utterances import Correction
from skills.core.call import Call
from skills.core.registry import SkillRegistry
from skills.language.locale import Locale
from skills.language.numbers import read_words
from skills.language.vocabulary import content_words
from skills.language.words import phrase_of, spellings, with_replaced, words_of

_SOUNDS_ALIKE = 0.5


async def mend(
    request: Request,
    said: Correction,
    call: Call,
    meter: Meter,
    classifier: Classifier,
    registry: SkillRegistry,
) -> Classification | None:
    """Return what the spoken request means with the right word. None if it is no such correction.

    Another time, list or skill is left to the ordinary corrections.
    """
    swap = {said.replaces: said.meant}
    text = with_replaced(request.text, swap)
    has_both = f" {_folded(said.meant)} " in f" {_folded(request.text)} "
    if not request.spoken or text == request.text or has_both:
        return None
    if classifier.could_be_value(said.meant) or registry.named(said.meant):
        return None
    mended = replace(request, text=text, meant=with_replaced(request.meant, swap))
    skill = registry.get(request.skill)
    if not (skill and (args := with_replaced_value(request, skill, said))):
        afresh = replace(mended, skill=None, args={}, meant="", then=(), unplaced_as=None)
        call = replace(call, request=request.id, text=text, quoted=request.quoted)
        placed, _ = await classifier.classify(afresh, call, meter, explained=True)
        if not isinstance(placed, Run):
            return placed if isinstance(placed, Offer | Decline) else None
        mended, args = placed.request, placed.request.args
    is_again = mended.skill == request.skill
    return Run(
        replace(mended, args=dict(args), guess=None, reason=Reason(Via.CORRECTION, Ground.AMENDED)),
        Via.CORRECTION,
        wrong_skill=None if is_again else request.skill,
        amends=request.args if is_again else None,
    )


def is_mishearing(said: Correction, language: Locale) -> bool:
    """Whether it is worth a lesson. "nein, Butter, nicht Milch" is only a change of mind."""
    wrong, right = _folded(said.replaces), _folded(said.meant)
    has_words = all(content_words(text) and not read_words(text.split()) for text in (wrong, right))
    sounds = _sounds(wrong, language), _sounds(right, language)
    return has_words and Indel.normalized_similarity(*sounds) >= _SOUNDS_ALIKE


def _sounds(folded: str, language: Locale) -> str:
    for first, *others in map(spellings, language.data["hear"]["alike_in_sound"]):
        for other in others:
            folded = folded.replace(other, first)
    return folded.replace(" ", "")


def _folded(text: str) -> str:
    return phrase_of(words_of(text))
