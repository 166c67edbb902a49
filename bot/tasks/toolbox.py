"""The tools of one job: the sender's skills, and the job's own."""

from typing import TYPE_CHECKING

from bot.tasks.arguments import schema_of
from bot.tasks.steps import Step
from learning.requests import Request
from skills.core.reply import Text
from skills.core.skill import Risk, Skill
from skills.core.work import Job, LocalTool, ToolUse
from skills.help import HELP
from skills.workflows.loop.progress import Progress, Shown
from skills.workflows.loop.tools import Tool

if TYPE_CHECKING:
    from bot.turns.turn import Turn

_LONGEST_QUERY = 500
_QUERY = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}


class TurnToolbox:
    def __init__(self, turn: "Turn", request: Request, job: Job) -> None:
        self._turn = turn
        self._request = request
        self._job = job
        named = (s for s in turn.routing.catalogue if "*" in job.skills or s.key in job.skills)
        skills = (skill for skill in named if not skill.is_workflow and skill.key != HELP)
        self.tools = (
            *(_tool(skill, turn.language.code) for skill in skills),
            *(
                Tool(key=key, title="", description=tool.description, parameters=_QUERY)
                for key, tool in job.local_tools.items()
            ),
        )

    async def use(self, progress: Progress) -> Progress | Shown:
        key = progress.pending[0].tool
        if local := self._job.local_tools.get(key):
            return await self._look_up(local, progress)
        return await self._use_skill(self._turn.routing.catalogue[key], progress)

    async def _use_skill(self, skill: Skill, progress: Progress) -> Progress | Shown:
        return await Step(self._turn, self._request, self._job, skill, progress).take()

    async def _look_up(self, tool: LocalTool, progress: Progress) -> Progress:
        pending = progress.pending[0]
        query = str(pending.args.get("query") or self._job.request)[:_LONGEST_QUERY]
        async with self._turn.watch.over():
            found = Text.of(await tool.use(query))
        use = ToolUse(tool=pending.tool, args={"query": query}, result=found, ok=True)
        return progress.after(use)


def _tool(skill: Skill, code: str) -> Tool:
    return Tool(
        key=skill.key,
        title=skill.name(code),
        description=skill.wording(code).description or skill.name(code),
        parameters=schema_of(skill, code),
        writes=skill.risk > Risk.READS,
    )
