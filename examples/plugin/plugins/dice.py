import random

from gemerkt import SkillError, skill


@skill("Würfeln", rules=["Würfle", "Würfle mit {sides} Seiten"], risk=0)
def roll(sides: int = 6) -> str:
    """wirft einen Würfel"""
    if sides < 2:
        raise SkillError("Ein Würfel braucht mindestens zwei Seiten.")
    return f"Gewürfelt: {random.randint(1, sides)}"
