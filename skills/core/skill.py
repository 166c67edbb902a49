"""The skill contract.

A skill reads, and hands back its reply and its write. The bot commits that write together with
the reply, so a skill that raises has changed nothing.
"""

import math
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from typing import Any

from skills.core.call import Args, Call, Value
from skills.core.displays import Display
from skills.core.storage import Write, Writer
from skills.language.locale import LANGUAGES, load_locale
from skills.language.numbers import read_digits
from skills.language.reply import Button, File, Text


class Risk(IntEnum):
    """Whether a skill reads, writes or destroys data."""

    READS = 0
    WRITES = 1
    DESTROYS = 2
    """Destroys data or acts outside. Always confirmed first, however the skill was reached."""


@dataclass(frozen=True, slots=True)
class Notification:
    """A message to another person, which is worded in their language."""

    person: str
    chat: str | None
    """None for their private chat."""
    key: str
    values: Mapping[str, object]


@dataclass(frozen=True, slots=True)
class Result:
    """A skill's reply, with the write to commit together with it."""

    text: Text
    write: Callable[[Writer], Awaitable[Any]] | None = None
    """Returns, as JSON data, what `undo` will need."""
    display: Display | None = None
    failed: bool = False
    record: Write | None = None
    """A further write that is committed too, but never undone."""
    sources: tuple[str, ...] = ()
    hand_off: str = ""
    """A question for the admins."""
    settles: bool = False
    """The `hand_off` of an `Ask` for this request is no longer due."""
    notifications: tuple[Notification, ...] = ()
    file: File | None = None


@dataclass(frozen=True, slots=True)
class Preview:
    """A description of exactly what will happen once the sender agrees."""

    text: Text
    state: Any = None
    """JSON data with which `run` acts on what was shown, and on nothing newer."""


@dataclass(frozen=True, slots=True)
class Ask:
    """A skill's question to the sender. The answer comes back as typed, in `args[argument]`."""

    text: Text
    argument: str
    args: Args = field(default_factory=dict)
    """All that is known so far. Scripts are not shown those whose name starts with `_`."""
    display: Display | None = None
    """For the numbers that the question offers."""
    buttons: tuple[Button, ...] = ()
    shorthands: Mapping[str, str] = field(default_factory=dict)
    """The answer that `yes`, `no` or `none` stands for. Else they cancel, or are no answer."""
    hand_off: str = ""
    """A question for the admins, in case that this one is left unanswered."""
    record: Write | None = None
    """Stores what the skill must know later, even if no answer comes."""


class Fit(IntEnum):
    """How well a text fits a skill's rule."""

    HINT = 0
    """Worth offering among the choices, but not worth acting on."""
    FRAGMENT = 1
    """Acts, but could also be the value that the bot just asked for, or part of another request."""
    SENTENCE = 2


@dataclass(frozen=True, slots=True)
class RuleMatch:
    """The result of matching a text against a skill's sentence rule."""

    fit: Fit
    form: str = ""
    """The words that decided it, for "warum?"."""
    args: Args = field(default_factory=dict)
    complete: bool = True
    """False if it lacks something that the words after a comma may yet give."""
    unanswered: bool = False
    """It asks for something that the skill does not have. A knowledge folder may have it."""


class Support(Enum):
    """What the chat's data says about a text being meant for a skill."""

    NONE = auto()
    """The skill has nothing to act on, such as no reminder that the text could cancel."""
    OPEN = auto()
    MATCH = auto()
    """The text names something that the skill has, such as an open item."""


@dataclass(frozen=True, slots=True)
class Proposal:
    """What a skill would make of a text for which the base model suggests it."""

    action: Text = field(default_factory=Text)
    """The whole action in words, for a numbered choice. If empty, the skill's name is shown."""
    support: Support = Support.OPEN
    args: Args = field(default_factory=dict)
    """Arguments that the skill would not find again in the text alone."""
    confidence: float = 1
    """How sure the tagger is of the text that would be written."""
    complete: bool = True
    """False if the skill would have to ask for a value."""
    instead: str = ""
    """Another label, if the chat's data shows that these words mean that one."""
    unanswered: bool = False
    """It asks for something that the skill does not have. A knowledge folder may have it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Argument:
    """A skill's argument: its name, its type and how its value is found."""

    name: str
    kind: type[str] | type[int] | type[float] = str
    required: bool = True
    is_name: bool = False
    """In a lesson with few words of its own, its slot takes only known names."""
    find: Callable[[Call], Awaitable[Value | None]] | None = None
    """Takes the value from the request. Without a value, the sender is asked."""
    accepts: Callable[[str], bool] | None = None
    """Whether a text can be the answer to the question for it at all."""
    fits: Callable[[Call, str], Awaitable[bool]] | None = None
    """Whether a text may fill its slot in a lesson, if not just any short one may."""

    def parse(self, value: object) -> Value | None:
        """Return the value in this argument's type, or None if invalid or an ambiguous number."""
        if isinstance(value, bool) or not isinstance(value, Value):
            return None
        text = str(value).strip()
        if self.kind is str:
            return text or None
        if not isinstance(value, int | float):
            number = read_digits(text)
            if number is None or number.ambiguous:
                return None
            value = number.plain
        if isinstance(value, float) and not math.isfinite(value):
            return None
        try:
            return self.kind(value) if self.kind is float or value == int(value) else None
        except OverflowError:
            return None


@dataclass(frozen=True, slots=True, kw_only=True)
class Wording:
    """A skill's names, description, examples, rules and questions in one language."""

    names: tuple[str, ...]
    """The first is shown. All are understood, in a correction for instance."""
    description: str = ""
    examples: tuple[str, ...] = ()
    prefixes: tuple[str, ...] = ()
    """`notiz` for `notiz: ...`. The first name is a prefix too."""
    rules: tuple[str, ...] = ()
    """Sentences that always mean this skill, unless the sender taught otherwise."""
    questions: Mapping[str, str] = field(default_factory=dict)
    """How to ask for each argument."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Skill:
    """A skill's definition: its key, wordings, risk, arguments and functions."""

    key: str
    wordings: Mapping[str, Wording]
    """By language code. The first stands in for a missing one."""
    risk: Risk
    run: Callable[[Call], Awaitable[Result | Preview | Ask]]
    """A `Preview` makes this one request risk 2: after a yes, it is called again with the state."""
    arguments: tuple[Argument, ...] = ()
    claim: Callable[[Call], Awaitable[RuleMatch | None]] | None = None
    """An exact form in code, for what `Wording.rules` cannot say. It sees every new request."""
    proposers: Mapping[str, Callable[[Call], Awaitable[Proposal]]] = field(default_factory=dict)
    """For each label of the base model that leads to this skill. They write nothing."""
    recognise: Callable[[Call], Awaitable[Fit | None]] | None = None
    """Asked only where nothing learned and no rule has placed a request."""
    understand: Callable[[Call], Awaitable[Args | Ask | Result]] | None = None
    """Completes the arguments before each run. Given its own outcome, it must change nothing."""
    amend: Callable[[Call, str], Awaitable[Args | None]] | None = None
    """All the arguments after "nein, ich meinte ...", if those words are a new value."""
    preview: Callable[[Call], Awaitable[Preview | Result]] | None = None
    """Builds the preview for risk 2. A `Result` says that there is nothing to do."""
    undo: Callable[[Call], Awaitable[Result]] | None = None
    lasting: Callable[[Call], Awaitable[Args]] | None = None
    """The arguments as a lesson keeps them, if those are not simply the declared ones."""
    takes_days: bool = True
    takes_numbers: bool = True
    """False if it would ignore one in a request, and so answer another question than was asked."""
    takes_long_text: bool = True
    """False if it must interpret all of a request, and so refuses one over `LONGEST_SENTENCE`."""
    acts_outside: bool = False
    """`run` has an effect that no commit can take back, so it is never repeated after a crash."""
    is_workflow: bool = False
    """The skill uses other skills as tools, and cannot be used as a tool itself."""
    needs_model: bool = False
    only_for: tuple[str, ...] | None = None
    """Senders, patterns with `*`, or `admins`. For anyone else the skill does not exist."""

    async def proposal(self, call: Call) -> Proposal | None:
        """Return what it would make of the text, by the likeliest of its labels."""
        if not self.proposers:
            return None
        return await self.proposers[await call.likeliest(list(self.proposers))](call)

    async def lasting_values(self, call: Call) -> dict[str, Value]:
        """Return the call's arguments as words that will mean the same on another day."""
        if self.lasting:
            return dict(await self.lasting(call))
        values = {}
        for argument in self.arguments:
            value = call.args.get(argument.name)
            if value is None and argument.find:
                value = argument.parse(await argument.find(call))
            if value is not None:
                values[argument.name] = value
        return values

    def wording(self, code: str) -> Wording:
        return self.wordings.get(code) or next(iter(self.wordings.values()))

    def name(self, code: str) -> str:
        return self.wording(code).names[0]

    @property
    def name_argument(self) -> Argument | None:
        return next((argument for argument in self.arguments if argument.is_name), None)


def built_in_wordings(key: str) -> dict[str, Wording]:
    wordings = {}
    for code in LANGUAGES:
        entry = load_locale(code).data["skills"][key]
        fields: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in entry.items()
        }
        wordings[code] = Wording(**fields)
    return wordings
