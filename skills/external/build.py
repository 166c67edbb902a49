"""Builds a `Skill` from a declaration and an action, and applies corrections to its arguments."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from skills.core.call import Args, Call, Value
from skills.core.skill import Ask, Fit, Preview, Result, Risk, RuleMatch, Skill
from skills.external import dates
from skills.external.action import Action, FailedError
from skills.external.declaration import Declaration
from skills.external.parameters import (
    Extraction,
    Parameter,
    Scalar,
    ValueMention,
    apart,
    extract,
    fits_exactly,
    switch_choices,
    with_units,
)
from skills.language.locale import LANGUAGES
from skills.language.reply import Text
from skills.language.templates import SLOT, Template
from skills.language.times.parse import without
from skills.language.times.periods import day_spans
from skills.language.words import words_of

log = logging.getLogger(__name__)


def assemble(declaration: Declaration, action: Action) -> Skill:
    own = _ExternalSkill(declaration, action)
    return Skill(
        key=declaration.key,
        wordings=own.wordings,
        risk=declaration.risk,
        arguments=tuple(replace(p, find=partial(own.find, p.name)) for p in own.parameters),
        claim=own.claim if declaration.long_rules else None,
        understand=own.understand,
        # With only free text, the general correction of a day or a number works better.
        amend=own.amend if own.dates or not all(p.is_free_text for p in own.parameters) else None,
        lasting=own.lasting if own.dates else None,
        preview=own.preview,
        run=own.run,
        takes_days=any(p.is_free_text or p.choices for p in action.parameters),
        takes_numbers=bool(action.parameters),
        acts_outside=declaration.risk > Risk.READS,
        only_for=declaration.only_for,
    )


class _ExternalSkill:
    """The callbacks of an operator's skill."""

    def __init__(self, declaration: Declaration, action: Action) -> None:
        self.wordings = {code: declaration.wording(code) for code in LANGUAGES}
        self._declaration = declaration
        self._action = action
        self.dates = [parameter.name for parameter in action.parameters if parameter.is_date]
        self._long_rules = declaration.long_rules
        by_name = (Template.of(f"{name} {SLOT}") for name in dict.fromkeys(declaration.names))
        self._phrases = [*declaration.phrases, *by_name]
        self._last_extraction: tuple[object, Extraction] | None = None
        self._cached_parameters: tuple[Sequence[Parameter], list[Parameter]] = ((), [])

    @property
    def parameters(self) -> list[Parameter]:
        """The action's parameters, with units. An MCP server may change them at any time."""
        if self._cached_parameters[0] != (current := self._action.parameters):
            self._cached_parameters = current, with_units(current, self._phrases)
        return self._cached_parameters[1]

    async def claim(self, call: Call) -> RuleMatch | None:
        for rule in self._long_rules:
            if fits_exactly(call.text, self.parameters, rule):
                return RuleMatch(Fit.SENTENCE, rule.shown)
        return None

    async def find(self, name: str, call: Call) -> Value | None:
        return self._extraction(call).values.get(name)

    async def understand(self, call: Call) -> Args | Ask | Result:
        try:
            await self._action.prepare()
            outcome = self._complete(call)
            if not isinstance(outcome, Ask):
                self._action.check(self._values(outcome))
        except FailedError as failure:
            return self._failed(call, failure)
        return outcome

    async def amend(self, call: Call, meant: str) -> Args | None:
        if self.dates and (days := dates.dates_in(meant, self.dates, {}, call.now)):
            rest = without(meant, day_spans(meant))
            return {**(amended(call.args, rest, self.parameters) or call.args), **days}
        return amended(call.args, meant, self.parameters)

    async def lasting(self, call: Call) -> Args:
        """Return the arguments without the dates, which each request gives anew."""
        values = {**self._extraction(call).values, **call.args}
        return {name: value for name, value in values.items() if name not in self.dates}

    async def preview(self, call: Call) -> Preview:
        say = call.language.say
        lines = (
            say("run.argument", name=p.name, value=_shown(p, call.args[p.name], call))
            for p in self.parameters
            if p.name in call.args
        )
        return Preview(Text.join((say("run.preview", skill=self._name(call)), Text.bullets(lines))))

    async def run(self, call: Call) -> Result:
        try:
            await self._action.prepare()
            # A confirmation may be older than the config, or than the server's tool.
            if self._complete(call) != call.args:
                raise FailedError("changed")
            text = await self._action.perform(self._values(call.args), call)
        except FailedError as failure:
            return self._failed(call, failure)
        if not text.plain.strip():
            ending = "external.empty" if self._declaration.risk is Risk.READS else "external.done"
            text = call.language.say(ending, skill=self._name(call))
        return Result(text)

    def _extraction(self, call: Call) -> Extraction:
        """Extract the values from the call's text.

        The last result is cached: a request needs it once for each argument, and again to check
        them.
        """
        asked = (call.text, self.parameters, call.now)
        if self._last_extraction is None or self._last_extraction[0] != asked:
            self._last_extraction = asked, self._extract(call)
        return self._last_extraction[1]

    def _extract(self, call: Call) -> Extraction:
        found = extract(call.text, self.parameters, self._phrases)
        if not self.dates:
            return found
        values = {name: value for name, value in found.values.items() if name not in self.dates}
        values |= dates.dates_in(call.text, self.dates, found.values, call.now)
        # "nächste Woche" is no day, and the default must not stand in for it.
        is_unread = day_spans(call.text) and values.keys().isdisjoint(self.dates)
        return Extraction(values, {**found.doubts, self.dates[0]: [None] if is_unread else []})

    def _complete(self, call: Call) -> Args | Ask:
        parameters, found = self.parameters, self._extraction(call)
        given = {**found.values, **call.args}
        args = {p.name: v for p in parameters if (v := p.parse(given.get(p.name))) is not None}
        args = self._with_dates(args, call)
        for parameter in parameters:
            # A default must not stand in for a value that the sender may have given.
            doubted = any(v not in args.values() for v in found.doubts.get(parameter.name, ()))
            if parameter.name not in args and (parameter.required or doubted):
                return Ask(self._question(call, parameter), parameter.name, args)
        defaults = {p.name: p.default for p in parameters if p.default is not None}
        return self._with_dates(defaults, call) | args

    def _with_dates(self, args: Args, call: Call) -> dict[str, Value]:
        others = {name: value for name, value in args.items() if name not in self.dates}
        return {**others, **dates.resolved(args, self.dates, call.now)}

    def _question(self, call: Call, parameter: Parameter) -> Text:
        say = call.language.say
        own = self.wordings[call.language.code].questions.get(parameter.name)
        question = Text.of(own) if own else say("run.value", name=parameter.name)
        labels = {value: label for label, value in reversed(list(parameter.choices.items()))}
        if parameter.is_switch:
            return Text.join((question, say("external.switch")), " ")
        listed = ", ".join(label for label in parameter.choices if label in labels.values())
        return Text.join((question, listed and say("external.choices", choices=listed)), " ")

    def _values(self, args: Args) -> dict[str, Scalar]:
        parameters = self._action.parameters
        return {p.name: p.sent(args[p.name]) for p in parameters if p.name in args}

    def _failed(self, call: Call, failure: FailedError) -> Result:
        say = call.language.say
        detail = f" ({failure.detail})" if failure.detail else ""
        log.warning("The skill %s failed: %s%s", self._declaration.key, failure.reason, detail)
        text = say(f"failure.{failure.reason}", skill=self._name(call), **failure.values)
        unknown = failure.may_have_acted and self._declaration.risk > Risk.READS
        return Result(
            Text.join((text, say("external.unknown") if unknown else ""), " "), failed=True
        )

    def _name(self, call: Call) -> str:
        return self.wordings[call.language.code].names[0]


def _shown(parameter: Parameter, value: Value, call: Call) -> str:
    """Return the value as the sender would write it."""
    say = call.language.say
    if parameter.is_date:
        return dates.spell_date(value, call.language)
    if isinstance(sent := parameter.choices.get(str(value)), bool) and value in switch_choices():
        return say("external.on" if sent else "external.off").plain
    if isinstance(value, float):
        return str(value).replace(".", say("external.decimal_point").plain)
    return str(value)


def amended(args: Args, meant: str, parameters: Sequence[Parameter]) -> Args | None:
    """Return `args` corrected by the text `meant`, or None if that is no clear correction."""
    typed = [parameter for parameter in parameters if not parameter.is_free_text]
    choices = [mention for p in typed if p.choices for mention in p.mentions(meant)]
    new = dict(args)
    used: list[ValueMention] = []
    for parameter in typed:
        found = apart(parameter.mentions(meant), [] if parameter.choices else choices)
        if not (found := [mention for mention in found if mention.value is not None]):
            continue
        # One number that fits two arguments says nothing about either.
        if (value := parameter.sole(found)) is None or apart(found, used) != found:
            return None
        new[parameter.name] = value
        used += found
    # Other words may ask for another skill. Beside a number one is allowed, as it may be a unit.
    left = [word for word in words_of(meant) if apart([ValueMention.of(word)], used)]
    unexplained = [word for word in left if not any(p.units.explains(word) for p in typed)]
    allowed = any(mention not in choices for mention in used)
    return new if used and len(unexplained) <= allowed else None
