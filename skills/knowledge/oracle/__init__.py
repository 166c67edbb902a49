"""The oracle, which checks the values in a draft against the source. It uses rules, no model."""

from skills.knowledge.oracle.check import check, unbacked
from skills.knowledge.oracle.escalation import escalation_topic

__all__ = ["check", "escalation_topic", "unbacked"]
