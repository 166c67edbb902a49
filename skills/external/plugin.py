"""The decorator that makes a function a skill."""

import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TypeVar

from skills.core.reply import Text
from skills.core.skill import Skill
from skills.external.assembly import assemble
from skills.external.declaration import (
    Declaration,
    phrases_by_language,
    risk_of,
    senders_of,
    text_by_language,
)
from skills.external.plugin_call import FunctionCall

Answer = str | Text | None
Function = TypeVar("Function", bound=Callable[..., Answer | Awaitable[Answer]])
Words = str | Mapping[str, str]
Sentences = Sequence[str] | Mapping[str, Sequence[str]]
T = TypeVar("T")

_MARK = "__gemerkt_skill__"


def skill(
    name: Words,
    *,
    description: Words | None = None,
    examples: Sentences = (),
    rules: Sentences = (),
    questions: Mapping[str, Words] | None = None,
    risk: int = 2,
    only_for: Sequence[str] | None = None,
    key: str | None = None,
) -> Callable[[Function], Function]:
    """Makes a function a skill, with its parameters as the arguments. It stays callable.

    Any text may be given by language, as `{"de": ..., "en": ...}`. `description` defaults to the
    docstring's first line. Lessons are stored under `key`, which defaults to the function's name.
    `risk` is 0 (only reads), 1 (acts at once) or 2 (asks first).
    """
    if callable(name):
        raise TypeError('@skill needs a name, as in @skill("Würfeln")')

    def mark(function: Function) -> Function:
        summary = description or (inspect.getdoc(function) or "").partition("\n")[0] or name
        declaration = Declaration(
            key=key or function.__name__,
            name=_checked("name", text_by_language, name),
            description=_checked("description", text_by_language, summary),
            examples=_checked("examples", phrases_by_language, examples),
            rules=_checked("rules", phrases_by_language, rules),
            questions={
                argument: _checked("questions", text_by_language, question)
                for argument, question in (questions or {}).items()
            },
            risk=_checked("risk", risk_of, risk),
            only_for=None if only_for is None else _checked("only_for", senders_of, only_for),
        )
        action = FunctionCall(function)
        declaration.check_arguments([parameter.name for parameter in action.parameters])
        setattr(function, _MARK, assemble(declaration, action))
        return function

    return mark


def skill_of(value: object) -> Skill | None:
    # Not getattr: a module's other objects may answer to any name, or raise.
    marked = inspect.getattr_static(value, _MARK, None)
    return marked if isinstance(marked, Skill) else None


def _checked(option: str, read: Callable[[object], T], value: object) -> T:
    try:
        return read(value)
    except ValueError as error:
        raise ValueError(f"{option}: {error}") from None
