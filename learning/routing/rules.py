"""Matches a text against the skills' exact forms, in code and as templates."""

from dataclasses import dataclass, field, replace

from skills.core.call import Call, Value
from skills.core.registry import ExactMatch, SkillRegistry
from skills.core.scheduling import give_way
from skills.core.skill import Fit, Skill


@dataclass(frozen=True, slots=True)
class RuleHit:
    """A skill whose rule or prefix matched, with the arguments that it found."""

    skill: Skill
    form: str
    args: dict[str, Value] = field(default_factory=dict)
    fit: Fit = Fit.SENTENCE
    complete: bool = True
    unanswered: bool = False


@dataclass(frozen=True, slots=True)
class RuleResult:
    """The rule that matched a text, if any, and the skills whose rules gave only a hint."""

    ruled: RuleHit | None
    hinted: tuple[Skill, ...] = ()

    @property
    def is_sentence(self) -> bool:
        return self.ruled is not None and self.ruled.fit is Fit.SENTENCE


async def ruling_on(text: str, call: Call, registry: SkillRegistry) -> RuleResult:
    """Match the text against the rules.

    Those in code go first, as they know more than templates.
    """
    call, hinted = replace(call, text=text, args={}), []
    addressed = registry.by_rule(text)
    for skill in registry:
        await give_way(text)
        if skill.claim and (claim := await skill.claim(call)):
            # A note may end in what sounds like a request.
            if claim.fit is Fit.FRAGMENT and addressed and addressed.skill is not skill:
                continue
            if claim.fit > Fit.HINT:
                form = claim.form or skill.name(call.language.code)
                args = dict(claim.args)
                return RuleResult(
                    RuleHit(skill, form, args, claim.fit, claim.complete, claim.unanswered)
                )
            hinted.append(skill)
    return RuleResult(outright(addressed, verbatim=False) if addressed else None, tuple(hinted))


def outright(addressed: ExactMatch, *, verbatim: bool) -> RuleHit:
    """Return the hit for a prefix or template, with the remaining text as the first argument.

    After a prefix (`verbatim`) the text is always taken as typed. In a sentence, an argument that
    the skill can find by itself is left to the skill.
    """
    args = {}
    for first in addressed.skill.arguments[:1]:
        value = first.parse(addressed.rest)
        if value is not None and (verbatim or not (first.find or addressed.skill.proposers)):
            args[first.name] = value
    return RuleHit(addressed.skill, addressed.form, args)
