"""Calling a plug-in's function, with arguments that its annotations describe."""

import asyncio
import inspect
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from skills.core.call import Call
from skills.core.reply import Text
from skills.core.text import storable
from skills.external.action import MOST_SECONDS, Action, FailedError, Values
from skills.external.parameters import Parameter, switch_choices

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True, kw_only=True)
class Context:
    """Where a request came from. Annotate a parameter with this class to get it."""

    sender: str
    """Such as `telegram:4711`."""
    chat: str
    now: datetime
    """When the message was written, in the sender's time zone."""
    language: str
    """`de` or `en`."""


class SkillError(Exception):
    """Raise it to tell the sender, in your own words, why nothing was done."""


class FunctionCall(Action):
    def __init__(self, function: Callable[..., Any]) -> None:
        declared = inspect.signature(function, eval_str=True).parameters.values()
        for one in declared:
            if one.kind not in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY):
                raise TypeError(f"the parameter {one.name} must be one that can be given by name")
        self._function = function
        self._contexts = [one.name for one in declared if _without_none(one.annotation) is Context]
        self.parameters = [_parameter(one) for one in declared if one.name not in self._contexts]

    async def perform(self, values: Values, call: Call) -> Text:
        context = Context(
            sender=call.sender, chat=call.chat, now=call.now, language=call.language.code
        )
        floats = {p.name for p in self.parameters if p.kind is float}
        arguments = {name: float(v) if name in floats else v for name, v in values.items()}
        bound = partial(self._function, **arguments, **dict.fromkeys(self._contexts, context))
        limit = asyncio.timeout(MOST_SECONDS)
        try:
            async with limit:
                answer = bound() if inspect.iscoroutinefunction(bound) else await _in_thread(bound)
                return _text_of(await answer if inspect.isawaitable(answer) else answer)
        except SkillError as error:
            raise FailedError("own_words", text=storable(str(error)) or "–") from None
        except (Exception, SystemExit):
            log.exception("The plug-in function %s failed", self._function.__name__)
            reason = "timeout" if limit.expired() else "crashed"
            raise FailedError(reason, may_have_acted=True) from None


async def _in_thread(function: Callable[[], Any]) -> Any:
    """Not in the loop's pool, where a function that hangs would keep the bot from stopping."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(function())
        except StopIteration as error:
            future.set_exception(RuntimeError(repr(error)))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return await asyncio.wrap_future(future)


def _text_of(answer: object) -> Text:
    if not isinstance(answer, str | Text | None):
        raise TypeError(f"a skill returns str, Text or None, not {type(answer).__name__}")
    spans = Text.of(answer or "").spans
    return Text(tuple(replace(span, text=storable(span.text)) for span in spans))


def _parameter(declared: inspect.Parameter) -> Parameter:
    kind = _without_none(declared.annotation)
    plain = Parameter(name=declared.name, required=declared.default is declared.empty)
    if kind is bool:
        return replace(plain, choices=switch_choices())
    if get_origin(kind) is Literal:
        return replace(plain, choices={str(value): value for value in get_args(kind)})
    if kind in (str, int, float):
        return replace(plain, kind=kind)
    raise TypeError(
        f"annotate the parameter {declared.name} with str, int, float, bool, Literal or Context"
    )


def _without_none(annotation: Any) -> Any:
    if get_origin(annotation) not in (Union, UnionType):
        return annotation
    kinds = [kind for kind in get_args(annotation) if kind is not NoneType]
    return kinds[0] if len(kinds) == 1 else annotation
