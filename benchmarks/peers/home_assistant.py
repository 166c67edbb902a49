"""Home Assistant's sentence templates on the `lists.add` and `lists.remove` first-week cases.

It runs hassil with home-assistant-intents, which the first start installs into the user's cache
folder. The set-up favours the peer: it is told the language, only its list intents compete, every
list that a case names exists, and several items in one slot count as if they had been split.
"""

import argparse
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.peers import environment
from benchmarks.verdicts import Case, Outcome, Reply, misses, read_cases, table

REQUIREMENTS = Path(__file__).with_name("home_assistant.requirements.txt")
SKILLS = {
    "HassListAddItem": "lists.add",
    "HassShoppingListAddItem": "lists.add",
    "HassListCompleteItem": "lists.remove",
    "HassListRemoveItem": "lists.remove",
    "HassShoppingListCompleteItem": "lists.remove",
}
# The first is the list of the intents that name none. The templates allow "Liste" after a name.
NAMES = {
    "de": ("Einkaufsliste", "Einkaufszettel", "Einkauf", "To-do", "Todo", "To do", "Aufgaben"),
    "en": ("shopping list", "shopping", "grocery", "groceries", "to-do", "todo", "to do"),
}
_NAMED_LIST = re.compile(r"\b(?!(?:the|my|our)\b)[\w-]+(?:liste|zettel| list)\b", re.IGNORECASE)


@cache
def intents_of(language: str) -> Any:
    from hassil import Intents
    from home_assistant_intents import get_intents

    data = get_intents(language)
    return Intents.from_dict(data | {"intents": {name: data["intents"][name] for name in SKILLS}})


def answer(case: Case) -> Reply:
    from hassil import TextSlotList, recognize_best

    names = [*NAMES[case.language], *_NAMED_LIST.findall("\n".join([*case.setup, case.text]))]
    lists = [(name, name, {"domain": "todo"}) for name in names]
    # As Home Assistant's default conversation agent calls it.
    result = recognize_best(
        case.text,
        intents_of(case.language),
        slot_lists={"name": TextSlotList.from_tuples(lists, allow_template=False)},
        language=case.language,
        best_slot_name="name",
    )
    if result is None:
        return Reply("", "answered", None, {})
    slots = {"name": names[0]} | {name: slot.value for name, slot in result.entities.items()}
    text = f"{slots['name']}: {slots['item']}"
    return Reply(text, "done", SKILLS[result.intent.name], {"items": slots["item"]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--misses", action="store_true", help="print the cases that went wrong")
    arguments = parser.parse_args()
    cases = [case for case in read_cases(arguments.file) if case.want in SKILLS.values()]
    environment.enter(sys.argv[1:], "benchmarks.peers.home_assistant", REQUIREMENTS)
    outcomes = [Outcome(case, answer(case)) for case in cases]
    if arguments.misses:
        print(misses(outcomes))
    print(table(outcomes))


if __name__ == "__main__":
    main()
