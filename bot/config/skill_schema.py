"""The config keys of the operator's own skills: HTTP calls, MCP servers and plug-ins."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator

from bot.config.base import Section, StrictNumber, nearest
from skills.core.skill import Risk
from skills.external import declaration as declared
from skills.external.action import MOST_SECONDS
from skills.external.dates import mentions_days, names_a_day
from skills.external.declaration import Declaration, no_such_argument
from skills.external.http_reply import RESPONSE
from skills.external.http_request import (
    HttpEndpoint,
    as_text,
    checked_headers,
    checked_url,
    placeholders_in,
    variables_in,
)
from skills.external.parameters import Parameter, Scalar


def _scalar(value: object) -> Scalar:
    if isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    raise ValueError("must be text, a number, true or false")


def _choices(value: object) -> dict[str, Scalar]:
    if value and isinstance(value, list):
        return {as_text(_scalar(choice)): choice for choice in value}
    if value and isinstance(value, dict):
        return {label: _scalar(sent) for label, sent in value.items()}
    raise ValueError('must be a list like ["Bad"], or a table like { Bad = "bathroom" }')


def _json_body(value: object) -> object:
    if not isinstance(value, dict | list):
        raise ValueError('must be a table like { text = "{title}" }, or a list')
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError("holds a value that JSON lacks; put dates and times in quotes") from None
    return value


TextByLanguage = Annotated[dict[str, str], PlainValidator(declared.text_by_language)]
SentencesByLanguage = Annotated[dict[str, list[str]], PlainValidator(declared.phrases_by_language)]
Fields = dict[str, Annotated[Scalar, PlainValidator(_scalar)]]
Headers = Annotated[dict[str, str], AfterValidator(checked_headers)]
UrlTemplate = Annotated[str, AfterValidator(checked_url)]
Seconds = Annotated[StrictNumber, Field(gt=0, le=MOST_SECONDS)]
Method = Annotated[
    Literal["GET", "POST", "PUT", "PATCH", "DELETE"], BeforeValidator(lambda v: str(v).upper())
]


class NamedSection(Section):
    """A section that the operator names. It checks its own keys, since the loader cannot."""

    @model_validator(mode="before")
    @classmethod
    def _has_only_known_keys(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                close = nearest(key.lower(), known)
                hint = f"did you mean {close}?" if close else f"known here: {', '.join(known)}"
                raise ValueError(f"unknown key {key}; {hint}")
        return given


class ArgumentSettings(NamedSection):
    """One argument of a skill: its question, choices and default."""

    question: TextByLanguage = {}
    choices: Annotated[dict[str, Scalar], PlainValidator(_choices)] = {}
    default: Annotated[Scalar | None, PlainValidator(_scalar)] = None


class TypedArgumentSettings(ArgumentSettings):
    """An argument of an HTTP skill, which also states its type."""

    type: Literal["text", "integer", "number", "date"] = "text"

    def parameter(self, name: str) -> Parameter:
        if self.type != "date":
            kind = (
                str if self.choices else {"text": str, "integer": int, "number": float}[self.type]
            )
            return Parameter(name=name, kind=kind, choices=self.choices).with_default(self.default)
        if self.choices or not (self.default is None or names_a_day(str(self.default))):
            raise ValueError(f'the date {name} takes no choices, and only a default like "heute"')
        return Parameter(name=name, is_date=True, accepts=mentions_days).with_default(self.default)


class SkillSettings(NamedSection):
    """The keys that HTTP skills and MCP tools share."""

    name: TextByLanguage = {}
    description: TextByLanguage = {}
    examples: SentencesByLanguage = {}
    rules: SentencesByLanguage = {}
    risk: Annotated[Risk, PlainValidator(declared.risk_of)] = Risk.DESTROYS
    only_for: Annotated[tuple[str, ...] | None, PlainValidator(declared.senders_of)] = None
    arguments: Mapping[str, ArgumentSettings] = {}

    def declaration(self, key: str) -> Declaration:
        return Declaration(
            key=key,
            name=self.name,
            description=self.description,
            examples=self.examples,
            rules=self.rules,
            questions={name: a.question for name, a in self.arguments.items() if a.question},
            risk=self.risk,
            only_for=self.only_for,
        )

    @model_validator(mode="after")
    def _can_be_declared(self) -> Self:
        self.declaration("key")
        return self


class HttpSettings(SkillSettings):
    """`[http.NAME]`: a skill that makes one HTTP request."""

    arguments: Mapping[str, TypedArgumentSettings] = {}
    url: UrlTemplate
    method: Method | None = None
    query: Fields = {}
    headers: Headers = {}
    body: Annotated[Any, PlainValidator(_json_body)] = Field(default=None, alias="json")
    form: Fields | None = None
    reply: TextByLanguage = {}
    timeout: Seconds = 10

    @property
    def parameters(self) -> list[Parameter]:
        return [argument.parameter(name) for name, argument in self.arguments.items()]

    @property
    def endpoint(self) -> HttpEndpoint:
        return HttpEndpoint(
            method=self.method or ("GET" if self.body is None and self.form is None else "POST"),
            url=self.url,
            query=self.query,
            headers=self.headers,
            json=self.body,
            form=self.form,
        )

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.body is not None and self.form is not None:
            raise ValueError("has both json and form; a request has one body")
        if variables_in(self.reply):
            raise ValueError("reply must not show an environment variable")
        names = [parameter.name for parameter in self.parameters]
        if RESPONSE in names:
            raise ValueError(f"an argument cannot be called {RESPONSE}")
        self.declaration("key").check_arguments(names)
        shown = (n for n in placeholders_in(self.reply) if n.partition(".")[0] != RESPONSE)
        for name in (*placeholders_in(self.endpoint.templates), *shown):
            if name not in names:
                hint = f" (a variable is written ${{{name}}})" if name.isupper() else ""
                raise ValueError(no_such_argument(name, names) + hint)
        return self


class McpSettings(NamedSection):
    """`[mcp.NAME]`: an MCP server, and those of its tools that become skills."""

    command: str | None = Field(default=None, min_length=1)
    args: list[str] = []
    env: dict[str, str] = {}
    url: UrlTemplate | None = None
    headers: Headers = {}
    timeout: Seconds = 30
    tools: dict[str, SkillSettings] = {}

    @property
    def templates(self) -> list[object]:
        return [self.command, self.args, self.env, self.url, self.headers]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if (self.command is None) == (self.url is None):
            raise ValueError("needs either command or url")
        if (self.url and (self.args or self.env)) or (self.command and self.headers):
            raise ValueError("args and env go with command, and headers with url")
        if placeholders_in([self.url, self.headers]):
            raise ValueError("url and headers take no {argument}; a variable is written ${NAME}")
        if not self.tools:
            raise ValueError("names no tool; give each a section, like [mcp.SERVER.tools.TOOL]")
        return self


class PluginSettings(Section):
    """`[plugins]`: where plug-ins are loaded from."""

    folder: Path | None = None
    entry_points: list[str] = []
