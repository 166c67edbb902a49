from skills.core.skill import Result, Risk, Skill, Wording
from skills.language.reply import Text

TASK = "aufgabe: Kümmere dich um Kaiser"


def skill(key, run=None, risk=Risk.READS, **fields):
    async def answer(_):
        return Result(Text.of("gut"))

    wordings = {"de": Wording(names=(key,))}
    return Skill(key=key, wordings=wordings, risk=risk, run=run or answer, **fields)


def workflow(folder, node):
    """The settings for a workflow of one node, with the prefix `ablauf:`."""
    (folder / "flows").mkdir()
    text = f'name = "Ablauf"\nstart = "a"\n[nodes.a]\nrole = "act"\n{node}'
    (folder / "flows" / "flow.toml").write_text(text, encoding="utf-8")
    return {"folder": folder / "flows"}


async def notes(talk):
    return await talk.column("SELECT text FROM notes ORDER BY id")


def last_heard(llm):
    return llm.requests[-1].body["messages"][-1]["content"]
