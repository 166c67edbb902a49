"""The definitions of the list skills."""

from dataclasses import replace
from functools import partial

from skills.core.skill import Argument, Risk, Skill, built_in_wordings
from skills.language.words import is_question
from skills.lists import add, assign, edit, match, remove, select, show
from skills.lists.add import amend_add, amend_list, amend_remove
from skills.lists.arguments import Intent, Label, lasting

# A question is no answer to the bot's own, and must not become an item or a list's name.
_ITEMS = Argument(name="items", required=False, accepts=lambda text: not is_question(text))
_LIST = Argument(
    name="list", required=False, fits=select.exists, accepts=lambda text: not is_question(text)
)


def list_skills() -> list[Skill]:
    return [
        Skill(
            key=Intent.ADD.value,
            wordings=built_in_wordings(Intent.ADD),
            lasting=partial(lasting, Intent.ADD),
            risk=Risk.WRITES,
            arguments=(_ITEMS, _LIST),
            claim=match.claim_add,
            proposers={Intent.ADD: add.propose, Label.ASSIGN: assign.propose},
            understand=assign.understand,
            amend=amend_add,
            run=assign.run,
            undo=assign.undo,
        ),
        Skill(
            key=Intent.SHOW.value,
            takes_long_text=False,
            wordings=built_in_wordings(Intent.SHOW),
            lasting=partial(lasting, Intent.SHOW),
            risk=Risk.READS,
            arguments=(_LIST, _ITEMS),
            claim=match.claim_show,
            proposers={Intent.SHOW: show.propose},
            understand=show.understand,
            amend=amend_list,
            run=show.run,
        ),
        Skill(
            key=Intent.REMOVE.value,
            takes_long_text=False,
            wordings=built_in_wordings(Intent.REMOVE),
            lasting=partial(lasting, Intent.REMOVE),
            risk=Risk.WRITES,
            arguments=(replace(_ITEMS, fits=remove.is_open), _LIST),
            claim=match.claim_remove,
            proposers={Intent.REMOVE: remove.propose_remove},
            understand=remove.understand_remove,
            amend=amend_remove,
            run=remove.run_remove,
            undo=remove.undo,
        ),
        Skill(
            key=Intent.CLEAR.value,
            takes_long_text=False,
            wordings=built_in_wordings(Intent.CLEAR),
            lasting=partial(lasting, Intent.CLEAR),
            risk=Risk.DESTROYS,
            arguments=(_LIST,),
            proposers={Intent.CLEAR: remove.propose_clear},
            understand=remove.understand_clear,
            amend=amend_list,
            preview=remove.preview,
            run=remove.run_clear,
            undo=remove.undo,
        ),
        Skill(
            key=Intent.EDIT.value,
            takes_long_text=False,
            wordings=built_in_wordings(Intent.EDIT),
            lasting=edit.lasting,
            risk=Risk.WRITES,
            arguments=(_ITEMS, _LIST, replace(_ITEMS, name="new")),
            proposers=edit.PROPOSERS,
            understand=edit.understand,
            amend=edit.amend,
            run=edit.run,
            undo=edit.undo,
        ),
    ]
