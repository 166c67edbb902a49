"""When the sender says which skill was meant."""

from dataclasses import replace

from learning.decisions import Run, Teach
from learning.pattern import pattern_of
from learning.requests import Ground, Reason, Request, Via
from learning.utterances import Correction, hear
from skills.core.catalogue import Catalogue
from skills.core.skill import Skill, Value


def is_teachable(request: Request, catalogue: Catalogue) -> bool:
    """Whether a lesson would really decide where this text goes from now on."""
    heard = hear(request.text)
    if isinstance(heard, Correction) and not heard.certain:
        heard = heard if catalogue.named(heard.meant, exactly=True) else None
    return (
        request.own_words
        and heard is None
        and catalogue.by_prefix(request.text) is None
        and bool(pattern_of(request.text))
    )


def run_instead(request: Request, skill: Skill, via: Via, catalogue: Catalogue) -> Run:
    args: dict[str, Value] = {}
    # "notiz: Kaiser", corrected to a search, looks for Kaiser.
    if prefixed := catalogue.by_prefix(request.text):
        for first in skill.arguments[:1]:
            if (value := first.parse(prefixed.rest)) is not None:
                args[first.name] = value
    reason = Reason(via, Ground.PICKED if via is Via.CHOICE else Ground.CORRECTED)
    return Run(
        replace(request, skill=skill.key, args=args, reason=reason),
        via,
        teaches=is_teachable(request, catalogue),
        wrong_skill=request.skill if request.skill != skill.key else None,
    )


def teach_only(request: Request, skill: Skill | None) -> Teach:
    key = skill.key if skill else None
    return Teach(
        replace(request, skill=key, args={}, reason=Reason(Via.CHOICE, Ground.PICKED)),
        wrong_skill=request.skill if request.skill != key else None,
    )
