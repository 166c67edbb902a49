"""Holds a draft against the operator's own words. It is code, not a model's opinion."""

from skills.knowledge.oracle.backing import unbacked
from skills.knowledge.oracle.judging import check
from skills.knowledge.oracle.topics import escalation_topic

__all__ = ["check", "escalation_topic", "unbacked"]
