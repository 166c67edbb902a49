"""The help skill, which lists the other skills with a description and an example."""

from skills.core.call import Call
from skills.core.registry import SkillRegistry
from skills.core.skill import Proposal, Result, Risk, Skill, built_in_wordings
from skills.language.reply import Text

HELP = "help"


def help_skill(registry: SkillRegistry) -> Skill:
    async def run(call: Call) -> Result:
        say = call.language.say
        lines = []
        for skill in registry:
            if skill.key == HELP:
                continue
            wording = skill.wording(call.language.code)
            line = say("help.skill", name=wording.names[0], description=wording.description)
            example = say("help.example", text=wording.examples[0]) if wording.examples else ""
            lines.append(Text.join((line, example), " "))
        abilities = Text.join((say("help.opening"), Text.bullets(lines)))
        return Result(Text.join((abilities, say("help.learning"), say("help.commands")), "\n\n"))

    async def propose(_: Call) -> Proposal:
        return Proposal()

    return Skill(
        key=HELP,
        wordings=built_in_wordings(HELP),
        risk=Risk.READS,
        run=run,
        proposers={HELP: propose},
    )
