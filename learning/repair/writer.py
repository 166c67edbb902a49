"""The free-text candidates.

The model is told the node and the kind of failure, and nothing that a sender wrote or that was
drafted for one. So no sender can instruct it, and it has no figure to memorise.
"""

from learning.repair.changes import AppendConstraint, Change, RewriteInstruction
from learning.repair.diagnosis import Diagnosis
from learning.repair.judging import Lapse
from learning.repair.replay import Stage
from skills.core.language import language
from skills.core.model import ChatMessage

_TASK = (
    "You mend one step of an assistant that must give figures only as its sources do."
    " Write no figure, and nothing about confirmations or permissions. "
)
ADD_RULE = _TASK + "Reply with one short rule to add to the step's instruction, and nothing else."
REWRITE = _TASK + "Reply with a better instruction in its language, and nothing else."


async def written_candidates(stage: Stage, diagnosis: Diagnosis) -> list[Change]:
    name, signature = diagnosis.node, diagnosis.signature
    node = diagnosis.workflow.nodes[name]
    skipped_tool = signature.tools_available and not signature.tool_called
    is_the_models = signature.asserted_unverified or signature.failure is Lapse.UNFINISHED
    if not (diagnosis.needs_model and node.instruction and (is_the_models or skipped_tool)):
        return []
    facts = (
        f"Role of the step: {node.role}",
        f"Its tools: {', '.join(node.tools) or 'none'}",
        f"It called a tool: {'yes' if signature.tool_called else 'no'}",
        f"The failure: {language('en').say(f'fault.{signature.failure}').plain}",
        f"Its instruction:\n{node.instruction}",
        *node.constraints.rules,
    )
    rule, text = [await _write(stage, task, "\n".join(facts)) for task in (ADD_RULE, REWRITE)]
    changes: list[Change] = [
        AppendConstraint(node=name, role=node.role, rule=rule),
        RewriteInstruction(node=name, role=node.role, was=node.instruction, instruction=text),
    ]
    return [change for change, written in zip(changes, (rule, text), strict=True) if written]


async def _write(stage: Stage, task: str, facts: str) -> str:
    completion = await stage.ask((ChatMessage("system", task), ChatMessage("user", facts)), ())
    # On one line, so that an admin sees all of it.
    return " ".join(completion.message.text.split()).strip('"„“”`') if completion.message else ""
