"""The four list skills."""

from functools import partial

from skills.core.skill import Argument, Risk, Skill, built_in_wordings
from skills.core.text import is_question
from skills.lists import adding, clearing, showing, ticking
from skills.lists.amending import amend_add, amend_list, amend_remove
from skills.lists.claims import claim
from skills.lists.readings import Intent

# A question is no answer to the bot's own, and must not become an item or a list's name.
_ITEMS = Argument(name="items", required=False, accepts=lambda text: not is_question(text))
_LIST = Argument(name="list", required=False, accepts=lambda text: not is_question(text))


def list_skills() -> list[Skill]:
    return [
        Skill(
            key=Intent.ADD.value,
            wordings=built_in_wordings(Intent.ADD),
            risk=Risk.WRITES,
            arguments=(_ITEMS, _LIST),
            claim=partial(claim, Intent.ADD),
            understand=adding.understand,
            amend=amend_add,
            run=adding.run,
            undo=adding.undo,
        ),
        Skill(
            key=Intent.SHOW.value,
            wordings=built_in_wordings(Intent.SHOW),
            risk=Risk.READS,
            arguments=(_LIST, _ITEMS),
            claim=partial(claim, Intent.SHOW),
            understand=showing.understand,
            amend=amend_list,
            run=showing.run,
        ),
        Skill(
            key=Intent.REMOVE.value,
            wordings=built_in_wordings(Intent.REMOVE),
            risk=Risk.WRITES,
            arguments=(_ITEMS, _LIST),
            claim=partial(claim, Intent.REMOVE),
            understand=ticking.understand,
            amend=amend_remove,
            run=ticking.run,
            undo=ticking.undo,
        ),
        Skill(
            key=Intent.CLEAR.value,
            wordings=built_in_wordings(Intent.CLEAR),
            risk=Risk.DESTROYS,
            arguments=(_LIST,),
            claim=partial(claim, Intent.CLEAR),
            understand=clearing.understand,
            amend=amend_list,
            preview=clearing.preview,
            run=clearing.run,
            undo=ticking.undo,
        ),
    ]
