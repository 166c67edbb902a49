"""What "nein, ich meinte ..." does to the request that it refers to."""

from dataclasses import dataclass, replace

from learning.decisions import Occasion, Offer, Remark, Run
from learning.pattern import tokens_of
from learning.placement import Names, Placement
from learning.requests import Ground, Reason, Request, Via
from learning.teaching import run_instead
from skills.core.call import Args, Call
from skills.core.catalogue import Catalogue
from skills.core.skill import Skill
from skills.core.text import words_of
from skills.core.vocabulary import is_content, is_negated

MOST_OTHERS = 4


@dataclass(frozen=True, slots=True)
class Corrections:
    catalogue: Catalogue
    placement: Placement
    names: Names

    async def correct(self, request: Request, meant: str, call: Call) -> Run | Offer | Remark:
        named = self.catalogue.named(meant)
        if len(named) == 1 and named[0].key != request.skill:
            return run_instead(request, named[0], Via.CORRECTION, self.catalogue)
        skill = self.catalogue.get(request.skill)
        if skill and not named and (args := await self._amended(request, skill, meant, call)):
            reason = Reason(Via.CORRECTION, Ground.AMENDED)
            amended = replace(request, args=dict(args), reason=reason)
            return Run(amended, Via.CORRECTION, amends=request.args)
        likely = await self.placement.ranked(request, call.chat, beside=request.skill)
        ranked = {s.key: s for s in (*named, *likely)}
        others = tuple(skill for key, skill in ranked.items() if key != request.skill)
        if not others:
            return Remark.NO_OTHERS
        seen = (request.skill,) if request.skill else ()
        return Offer(request, Via.CORRECTION, others[:MOST_OTHERS], Occasion.CORRECTION, seen)

    async def _amended(self, request: Request, skill: Skill, meant: str, call: Call) -> Args | None:
        """The arguments with the new value, if the words are one."""
        if not meant or is_negated(words_of(meant)):
            return None
        if skill.amend:
            as_made = replace(
                call,
                request=request.id,
                text=request.text,
                quoted=request.quoted,
                args=request.args,
            )
            return await skill.amend(as_made, meant)
        content = list(filter(is_content, words_of(meant)))
        if skill.name_argument and content:
            known = await self.names.among(content, call.chat)
            # A frame takes unknown names, so its correction does too.
            framed = request.reason.ground is Ground.FRAME
            if all(w.folded in known or (framed and w.text[0].isupper()) for w in content):
                return request.args | {skill.name_argument.name: " ".join(w.text for w in content)}
        for argument in skill.arguments:
            swapped = _swap(str(request.args.get(argument.name, "")), meant)
            if (value := argument.parse(swapped)) is not None:
                return request.args | {argument.name: value}
        return None


def _swap(old: str, meant: str) -> str | None:
    """The old value with its one day, month, period or number replaced by the one meant."""
    old_tokens = tokens_of(old)
    present = {token.words[0].folded for token in old_tokens}
    new = [
        token
        for token in tokens_of(meant)
        if token.placeholder
        or (is_content(token.words[0]) and token.words[0].folded not in present)
    ]
    if len(new) != 1 or new[0].placeholder is None:
        return None
    same_kind = [token for token in old_tokens if token.placeholder == new[0].placeholder]
    if len(same_kind) != 1:
        return None
    words = same_kind[0].words
    return old[: words[0].start] + new[0].text + old[words[-1].end :]
