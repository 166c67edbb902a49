"""When the sender says which skill was meant."""

from dataclasses import replace

from learning.decisions import Run, Teach
from learning.pattern import pattern_of
from learning.requests import Ground, Reason, Request, Via
from learning.utterances import Correction, hear
from skills.core.call import Value
from skills.core.catalogue import Catalogue
from skills.core.skill import Skill


def is_teachable(request: Request, catalogue: Catalogue) -> bool:
    """Whether a lesson would really decide where this text goes from now on."""
    heard = hear(request.text)
    if isinstance(heard, Correction) and not heard.certain:
        heard = heard if catalogue.named(heard.meant, exactly=True) else None
    return (
        request.own_words
        and heard is None
        and catalogue.by_prefix(request.text) is None
        and not _only_names_a_skill(request, catalogue)
        and bool(pattern_of(request.text))
    )


def run_instead(request: Request, skill: Skill, via: Via, catalogue: Catalogue) -> Run:
    args: dict[str, Value] = {}
    # "notiz: Kaiser", corrected to a search, looks for Kaiser.
    if catalogue.by_prefix(request.text) or _only_names_a_skill(request, catalogue):
        for first, given in zip(skill.arguments[:1], request.args.values(), strict=False):
            if (value := first.parse(given)) is not None:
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


def _only_names_a_skill(request: Request, catalogue: Catalogue) -> bool:
    """Such as "Notiz merken", whose value came in a message of its own."""
    return bool(catalogue.by_rule(request.text) and catalogue.named(request.text, exactly=True))
