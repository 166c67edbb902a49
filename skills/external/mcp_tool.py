"""One tool of an MCP server as an action, with arguments from its input schema."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from mcp.types import CallToolResult, TextContent, TextResourceContents, Tool

from skills.core.call import Call
from skills.core.reply import Text
from skills.external.action import Action, FailedError, Values, bounded
from skills.external.declaration import Declaration, no_such_argument
from skills.external.mcp_server import Server
from skills.external.parameters import Parameter, switch_choices
from skills.external.templates import as_text

_KINDS: dict[str, type[str] | type[int] | type[float]] = {
    "string": str,
    "integer": int,
    "number": float,
}
_DEEPEST = 5


class ToolCall(Action):
    def __init__(
        self, server: Server, name: str, declaration: Declaration, given: Mapping[str, Parameter]
    ) -> None:
        """`given` holds the choices and defaults from the config."""
        self._server = server
        self._name = name
        self._declaration = declaration
        self._given = given

    def adopt(self, tools: Mapping[str, Tool]) -> Tool:
        """Takes up the server's description of it. A `ValueError` says why it cannot be used."""
        if self._name not in tools:
            raise ValueError(f"the server has no such tool; it has: {', '.join(tools) or 'none'}")
        tool = tools[self._name]
        self.parameters = list(self._parameters(tool.input_schema))
        return tool

    async def prepare(self) -> None:
        try:
            self.adopt(await self._server.tools())
        except ValueError as error:
            raise FailedError("no_tool", detail=str(error)) from None

    async def perform(self, values: Values, call: Call) -> Text:
        result = await self._server.call(self._name, values)
        text = "\n".join(_texts(result, call))
        if result.is_error:
            # The Python SDK puts this before the tool's own words.
            own = text.removeprefix(f"Error executing tool {self._name}")
            raise self._server.refusal(text if own == text else own.removeprefix(":"))
        return Text.of(bounded(self._server.secrets.redact(text)))

    def _parameters(self, schema: Mapping[str, Any]) -> Iterator[Parameter]:
        properties, required = schema.get("properties") or {}, schema.get("required") or ()
        if not isinstance(properties, dict) or not isinstance(required, list | tuple):
            raise ValueError("its input schema is malformed")
        names = sorted(properties, key=lambda name: name not in required)
        self._declaration.check_arguments(names)
        if unknown := [name for name in self._given if name not in names]:
            raise ValueError(no_such_argument(unknown[0], names))
        # A chance number in a sentence must not set an option that the operator never thought of.
        wanted = {*required, *self._given}
        for phrase in self._declaration.phrases:
            named = {slot.name for slot in phrase.slots if slot.name}
            wanted |= {
                *named,
                *[n for n in names if n not in named][: len(phrase.slots) - len(named)],
            }
        for name in (name for name in names if name in wanted):
            plain = Parameter(name=name, required=name in required)
            yield self._adjusted(_typed(plain, _resolved(properties[name], schema)))

    def _adjusted(self, parameter: Parameter) -> Parameter:
        given = self._given.get(parameter.name)
        if given and given.choices:
            parameter = replace(parameter, kind=str, choices=given.choices)
        return parameter.with_default(given.default if given else None)


def _resolved(entry: object, schema: Mapping[str, Any]) -> Mapping[str, Any]:
    """Past references, and past the null that makes a property optional."""
    for _ in range(_DEEPEST):
        match entry:
            case {"$ref": str(reference)}:
                entry = schema
                for step in reference.split("/")[1:]:
                    entry = entry.get(step) if isinstance(entry, Mapping) else None
            case {"anyOf": [*options]} | {"oneOf": [*options]} | {"allOf": [*options]}:
                if all(isinstance(option, dict) and "const" in option for option in options):
                    return {"enum": [option["const"] for option in options]}
                entry = next((option for option in options if option != {"type": "null"}), None)
    return entry if isinstance(entry, Mapping) else {}


def _typed(parameter: Parameter, entry: Mapping[str, Any]) -> Parameter:
    kind = entry.get("type", "string")
    if isinstance(kind, list):
        kind = next((one for one in kind if one != "null"), None)
    options = [entry["const"]] if "const" in entry else entry.get("enum") or ()
    if choices := {as_text(o): o for o in options if isinstance(o, str | int | float)}:
        return replace(parameter, choices=choices)
    if kind == "boolean":
        return replace(parameter, choices=switch_choices())
    if str(kind) not in _KINDS:
        raise ValueError(f"its argument {parameter.name} is of type {kind}, which nobody can type")
    return replace(parameter, kind=_KINDS[kind])


def _texts(result: CallToolResult, call: Call) -> Iterator[str]:
    for block in result.content:
        resource = getattr(block, "resource", None)
        if isinstance(block, TextContent):
            yield block.text
        elif isinstance(resource, TextResourceContents):
            yield resource.text
        else:
            yield call.language.say("external.not_text").plain
    if not result.content and result.structured_content not in (None, {}, {"result": None}):
        yield as_text(result.structured_content)
