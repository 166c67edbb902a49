"""The four list skills."""

from skills.core.skill import Skill


def list_skills() -> list[Skill]:
    return []
