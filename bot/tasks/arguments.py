"""A skill's arguments as a tool's parameters, and a model's values as a request."""

import re
from collections.abc import Mapping
from datetime import datetime, tzinfo
from typing import Any

from skills.core.call import Value
from skills.core.skill import Argument, Skill
from skills.external.parameters import Parameter

_TYPES = {str: "string", int: "integer", float: "number"}
_HINTS = {
    "reminders.text": "What to remind of, without the time.",
    "reminders.when": 'In the sender\'s words ("morgen um 9", "jeden Montag") or in ISO 8601.',
    "reminders.which": "Words from the reminder's text.",
    "lists.items": "Separated by commas.",
    "lists.list": "The list's name.",
    "notes.text": "The note, in full.",
    "notes.query": "A name, or a word or two from the note.",
}
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?P<time>[T ]\d\d:\d\d[\d:.]*(?:Z|[+-][\d:]+)?)?")


class BadValueError(Exception):
    def __init__(self, argument: str) -> None:
        super().__init__(argument)
        self.argument = argument


def schema_of(skill: Skill, code: str) -> dict[str, Any]:
    family, questions = skill.key.partition(".")[0], skill.wording(code).questions
    properties = {}
    for argument in skill.arguments:
        schema: dict[str, Any] = {"type": _TYPES[argument.kind]}
        if hint := _HINTS.get(f"{family}.{argument.name}") or questions.get(argument.name):
            schema["description"] = hint
        if isinstance(argument, Parameter) and argument.choices:
            schema["enum"] = list(argument.choices)
        properties[argument.name] = schema
    required = [argument.name for argument in skill.arguments if argument.required]
    return {"type": "object", "properties": properties, "required": required}


def declared(skill: Skill, given: Mapping[str, Any]) -> dict[str, Value]:
    """Only these: the others, such as ids, would get round the skill's own choosing."""
    named = (argument for argument in skill.arguments if given.get(argument.name) not in (None, ""))
    return {argument.name: _parsed(argument, given[argument.name]) for argument in named}


def as_request(skill: Skill, args: dict[str, Value], zone: tzinfo) -> tuple[str, dict[str, Value]]:
    """The text and the arguments. Most skills need no text, and would only find stray values."""
    which, when = str(args.get("which", "")), _in_words(str(args.get("when", "")), zone)
    # With `said`, a value is the answer to a question: no time is read out of the subject.
    match skill.key:
        case "reminders.add":
            return "", args | {"said": "", "when": when}
        case "reminders.move":
            return f"auf {when}", {"which": which, "said": ""}
        case "reminders.cancel":
            return which, args
    return "", args


def _parsed(argument: Argument, given: object) -> Value:
    if isinstance(given, list) and all(isinstance(item, str) for item in given):
        given = ", ".join(given)
    if isinstance(given, bool) and isinstance(argument, Parameter):
        given = next((label for label, sent in argument.choices.items() if sent is given), None)
    value = argument.parse(given)
    # Dropping it would let a default stand in for what was meant.
    if value is None:
        raise BadValueError(argument.name)
    return value


def _in_words(when: str, zone: tzinfo) -> str:
    """So that ISO 8601 passes the same checks as a time that the sender typed."""
    if (iso := _ISO.fullmatch(when)) is None:
        return when
    try:
        moment = datetime.fromisoformat(when)
        local = moment.astimezone(zone) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        raise BadValueError("when") from None
    return f"{local:%d.%m.%Y um %H:%M}" if iso["time"] else f"{local:%d.%m.%Y}"
