"""Reading and validating workflows from TOML files, the operator's and the shipped ones."""

import difflib
import re
import tomllib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    model_validator,
)

from skills.core.jobs import FinishCheck
from skills.documents.text import DocumentError, read_text
from skills.external import declaration as declared
from skills.external.declaration import Declaration
from skills.workflows.graph import (
    Constraints,
    Node,
    Role,
    Transition,
    When,
    Workflow,
    faults_of,
)

MOST_NODES = 50
_NAME = re.compile(r"[\w-]{1,60}")


class WorkflowError(Exception):
    """A workflow cannot be loaded. The message is one line, with the file and the cause."""


@dataclass(frozen=True, slots=True)
class Defaults:
    """The settings for a workflow whose file does not give its own."""

    finish_check: FinishCheck
    max_repeats: int


def unset_if_empty(value: object) -> object:
    return None if value == "" else value


Repeats = Annotated[Annotated[int, Field(ge=0, le=50)] | None, BeforeValidator(unset_if_empty)]
_Words = Annotated[dict[str, str], PlainValidator(declared.text_by_language)]
_Sentences = Annotated[dict[str, list[str]], PlainValidator(declared.phrases_by_language)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _has_only_known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                close = difflib.get_close_matches(key, cls.model_fields, n=1)
                hint = (
                    f"did you mean {close[0]}?"
                    if close
                    else f"known: {', '.join(cls.model_fields)}"
                )
                raise ValueError(f"unknown key {key}; {hint}")
        return given


class _Transition(_Table):
    when: When
    to: str


class _Constraints(_Table):
    verbatim: bool = False
    max_characters: int | None = Field(default=None, gt=0)
    rules: tuple[str, ...] = ()


def _spelled_out(given: object) -> object:
    """`found = "answer"` is short for `found = { when = "found", to = "answer" }`."""
    if not isinstance(given, dict):
        return given
    return {k: {"when": k, "to": v} if isinstance(v, str) else v for k, v in given.items()}


class _Node(_Table):
    role: Role
    instruction: str = ""
    tools: tuple[str, ...] = ()
    required: tuple[str, ...] = ()
    constraints: _Constraints = _Constraints()
    transitions: Annotated[dict[str, _Transition], BeforeValidator(_spelled_out)] = {}

    def node(self) -> Node:
        return Node(
            role=self.role,
            instruction=self.instruction.strip(),
            tools=self.tools,
            required=self.required,
            constraints=Constraints(**dict(self.constraints)),
            transitions={name: Transition(t.when, t.to) for name, t in self.transitions.items()},
        )


class _File(_Table):
    version: int = Field(default=1, ge=1)
    name: _Words = {}
    description: _Words = {}
    examples: _Sentences = {}
    rules: _Sentences = {}
    only_for: Annotated[tuple[str, ...] | None, PlainValidator(declared.senders_of)] = None
    finish_check: FinishCheck | None = None
    max_repeats: Repeats = None
    within: str = ""
    start: str
    nodes: dict[str, _Node] = Field(max_length=MOST_NODES)


def shipped(key: str, defaults: Defaults) -> Workflow:
    text = files("skills.workflows").joinpath("shipped", f"{key}.toml").read_text(encoding="utf-8")
    return _workflow(key, _File.model_validate(tomllib.loads(text)), defaults)


def files_in(folder: Path) -> list[Path]:
    try:
        return sorted(
            p for p in folder.iterdir() if p.suffix.lower() == ".toml" and p.name[0] not in "._"
        )
    except OSError as error:
        raise WorkflowError(f"{folder}: cannot be read: {error.strerror}") from None


def read(
    path: Path, defaults: Defaults, tools: Collection[str] | None
) -> tuple[Workflow, Declaration]:
    """Loads a workflow, whose key is the file's name. If `tools` is None, any tool is accepted."""
    try:
        file = _File.model_validate(tomllib.loads(read_text(path)))
        workflow = _workflow(path.stem, file, defaults)
        _check_names(name for n, node in file.nodes.items() for name in (n, *node.transitions))
        if fault := next(faults_of(workflow, workflow.tools if tools is None else tools), None):
            raise ValueError(fault)
        words = {key: getattr(file, key) for key in ("name", "description", "examples", "rules")}
        declaration = Declaration(key=path.stem, only_for=file.only_for, **words)
        if declaration.long_rules:
            raise ValueError("rules: a workflow takes the whole sentence, so at most one … fits")
        return workflow, declaration
    except DocumentError as error:
        raise WorkflowError(str(error)) from None
    except tomllib.TOMLDecodeError as error:
        raise WorkflowError(f"{path}: not valid TOML: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = f"{'.'.join(map(str, first['loc']))}: " if first["loc"] else ""
        cause = first["msg"].removeprefix("Value error, ").replace("Field required", "is missing")
        raise WorkflowError(f"{path}: {place}{cause}") from None
    except ValueError as error:
        raise WorkflowError(f"{path}: {error}") from None


def _check_names(names: Iterable[str]) -> None:
    for name in names:
        if not _NAME.fullmatch(name):
            raise ValueError(f"{name!r}: a name may hold only letters, digits, '_' and '-'")


def _workflow(key: str, file: _File, defaults: Defaults) -> Workflow:
    return Workflow(
        key=key,
        version=file.version,
        start=file.start,
        nodes={name: node.node() for name, node in file.nodes.items()},
        finish_check=file.finish_check or defaults.finish_check,
        max_repeats=defaults.max_repeats if file.max_repeats is None else file.max_repeats,
        within="/".join(PurePosixPath(file.within).parts),
    )
