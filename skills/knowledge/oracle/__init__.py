"""Holds a draft against the operator's own words. It is code, not a model's opinion."""

from skills.knowledge.oracle.check import check, unbacked
from skills.knowledge.oracle.escalation import escalation_topic

__all__ = ["check", "escalation_topic", "unbacked"]
