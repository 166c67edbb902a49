"""Describing a failure without any word of its question or domain, to find similar failures."""

from dataclasses import dataclass

from learning.repair.changes import available_tools
from learning.repair.judge import Fault, Lapse
from skills.knowledge.types import Failure, Finding
from skills.workflows.graph import Role, Workflow
from skills.workflows.traces import Trace

NEAR = 4
"""Up to this distance, another failure's patch is worth a try."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Signature:
    """The kind of a failure, and what its root node had and did."""

    failure: Fault
    role: Role
    tools_available: bool
    tool_called: bool
    asserted_unverified: bool
    evidence_found: bool

    def distance(self, other: "Signature") -> int:
        """A weighted count of the fields that differ.

        Whether the tool ran says most about the repair; which figure was wrong says least.
        """
        return (
            (self.failure != other.failure)
            + 2 * (self.asserted_unverified != other.asserted_unverified)
            + 2 * (self.role != other.role)
            + (self.tools_available != other.tools_available)
            + 3 * (self.tool_called != other.tool_called)
            + 2 * (self.evidence_found != other.evidence_found)
        )


def signature_of(fault: Fault, trace: Trace, root: int, workflow: Workflow) -> Signature:
    step = trace.steps[root]
    node = workflow.nodes[step.node]
    findings = [finding for earlier in trace.steps[: root + 1] for finding in earlier.findings]
    has_results = bool(step.worked and step.worked.uses)
    offered = node.tools or node.required or (not findings and available_tools(workflow, node))
    return Signature(
        failure=fault,
        role=node.role,
        tools_available=bool(offered or step.findings),
        tool_called=bool(step.findings) or has_results,
        asserted_unverified=not (isinstance(fault, Lapse) or fault is Failure.MISSED_HAND_OFF),
        evidence_found=_is_evidence(findings[-1]) if findings else has_results,
    )


def _is_evidence(finding: Finding) -> bool:
    return bool(finding.matches) and not finding.suggested
