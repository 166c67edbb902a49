"""Python plug-ins: the `@skill` decorator, calling a decorated function, and loading plug-ins.

They are loaded from a folder or from entry points.
"""

import asyncio
import inspect
import itertools
import logging
import sys
import threading
import traceback
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.metadata import entry_points
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType, NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

from skills.core.call import Call
from skills.core.skill import Skill
from skills.external.action import MOST_SECONDS, Action, FailedError, Values
from skills.external.build import assemble
from skills.external.declaration import (
    Declaration,
    phrases_by_language,
    risk_of,
    senders_of,
    text_by_language,
)
from skills.external.parameters import Parameter, switch_choices
from skills.language.reply import Text
from skills.language.words import storable

log = logging.getLogger(__name__)

PluginAnswer = str | Text | None
Function = TypeVar("Function", bound=Callable[..., PluginAnswer | Awaitable[PluginAnswer]])
Words = str | Mapping[str, str]
Sentences = Sequence[str] | Mapping[str, Sequence[str]]
T = TypeVar("T")

ENTRY_POINT_GROUP = "gemerkt.plugins"
_SKILL_ATTRIBUTE = "__gemerkt_skill__"
_SKIPPED_PREFIXES = (".", "_", "test_", "conftest.py")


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
        setattr(function, _SKILL_ATTRIBUTE, assemble(declaration, action))
        return function

    return mark


def skill_of(value: object) -> Skill | None:
    # Not getattr: a module's other objects may answer to any name, or raise.
    marked = inspect.getattr_static(value, _SKILL_ATTRIBUTE, None)
    return marked if isinstance(marked, Skill) else None


def _checked(option: str, read: Callable[[object], T], value: object) -> T:
    try:
        return read(value)
    except ValueError as error:
        raise ValueError(f"{option}: {error}") from None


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
    """An action that calls a plug-in's function."""

    def __init__(self, function: Callable[..., Any]) -> None:
        declared = inspect.signature(function, eval_str=True).parameters.values()
        for one in declared:
            if one.kind not in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY):
                raise TypeError(f"the parameter {one.name} must be one that can be given by name")
        self._function = function
        self._contexts = [one.name for one in declared if _without_none(one.annotation) is Context]
        self.parameters = [_parameter(one) for one in declared if one.name not in self._contexts]

    async def perform(self, values: Values, call: Call) -> Text:
        # A plug-in may grant rights by the sender, so it sees the account.
        origin = call.address or call
        context = Context(
            sender=origin.sender, chat=origin.chat, now=call.now, language=call.language.code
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
    """Run the function in a daemon thread.

    In the loop's pool, a function that hangs would keep the bot from stopping.
    """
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


@dataclass(frozen=True, slots=True)
class LoadedPlugin:
    """One result of loading a plug-in."""

    origin: str
    """The plug-in's file or name, or the config key, for messages to the operator."""
    outcome: Skill | str
    """A skill, or what went wrong."""


def from_folder(folder: Path) -> Iterator[LoadedPlugin]:
    try:
        paths = sorted(path for path in folder.iterdir() if _is_plug_in(path))
    except OSError as error:
        yield LoadedPlugin("plugins.folder", f"cannot read {folder}: {error.strerror}")
        return
    package = _package_for(folder)
    for path in paths:
        name = path.name.removesuffix(".py")
        if "." in name:
            yield LoadedPlugin(f"plug-in {path}", "rename it: a module's name holds no dot")
        else:
            yield from _load(str(path), partial(import_module, f"{package}.{name}"), folder)


def from_entry_points(names: Iterable[str]) -> Iterator[LoadedPlugin]:
    for name in names:
        installed = entry_points(group=ENTRY_POINT_GROUP)
        if name in installed.names:
            yield from _load(name, installed[name].load, None)
        else:
            known = ", ".join(sorted(installed.names)) or "none"
            cause = f"no such entry point in {ENTRY_POINT_GROUP}; installed: {known}"
            yield LoadedPlugin(f"plug-in {name}", cause)


def skills_in(source: object) -> list[Skill]:
    """Return the skills of a module, or the skill of a decorated function."""
    values = list(vars(source).values()) if isinstance(source, ModuleType) else [source]
    return list({id(skill): skill for skill in map(skill_of, values) if skill}.values())


def _is_plug_in(path: Path) -> bool:
    is_module = path.suffix == ".py" or (path / "__init__.py").is_file()
    return is_module and not path.name.startswith(_SKIPPED_PREFIXES)


def _package_for(folder: Path) -> str:
    """Register the folder as a package, so that `from . import _shared` works. Return its name."""
    names = (f"gemerkt_plugins_{number}" for number in itertools.count())
    spec = ModuleSpec(next(n for n in names if n not in sys.modules), None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    sys.modules[spec.name] = module_from_spec(spec)
    return spec.name


def _load(name: str, load: Callable[[], object], folder: Path | None) -> Iterator[LoadedPlugin]:
    origin = f"plug-in {name}"
    try:
        # Standard output belongs to `chat --json`.
        with redirect_stdout(sys.stderr):
            skills = skills_in(load())
    except (Exception, SystemExit) as error:
        file, line = _error_location(error, folder)
        where = "" if file in (name, None) else f", {file}"
        cause = error.msg if isinstance(error, SyntaxError) else error
        yield LoadedPlugin(
            f"{origin}{where}, line {line}" if line else origin, f"{type(error).__name__}: {cause}"
        )
        return
    yield from (LoadedPlugin(origin, skill) for skill in skills)
    if not skills:
        yield LoadedPlugin(origin, "it has no function with @skill; start a helper's name with _")


def _error_location(error: BaseException, folder: Path | None) -> tuple[str | None, int | None]:
    """Return the file and number of the last line of the plug-in's own code in the traceback."""
    frames = traceback.extract_tb(error.__traceback__)
    if folder:
        places = [(f.filename, f.lineno) for f in frames if folder in Path(f.filename).parents]
    else:
        places = [(f.filename, f.lineno) for f in frames if f.name == "<module>"][:1]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    return places[-1] if places else (None, None)
