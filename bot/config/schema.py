"""The config keys, their types and their limits."""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import time
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PrivateAttr,
    SecretStr,
    model_validator,
)

from bot.config.base import Section, StrictNumber, also_in_terminal, sender_or_chat
from bot.config.calendar_schema import CalendarSettings
from bot.config.skill_schema import HttpSettings, McpSettings, PluginSettings, TextByLanguage
from bot.encoder.source import DEFAULT as DEFAULT_ENCODER
from skills.core.jobs import FinishCheck
from skills.core.message import SHARED_IDS
from skills.external.http_request import variables_in

TELEGRAM_API = "https://api.telegram.org"
DEFAULT_MAX_TOKENS = 1024
NO_SPEECH_MODEL = "none"

_USUAL_REPEATS = 10
_ID_LISTS = ("admins", "staff", "allow", "guests", "only_for")


def _http_url(value: str) -> str:
    try:
        parts = urlsplit(value)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid or re.search(r"\s", value):
        raise ValueError("must be an address that starts with http:// or https://")
    return value.rstrip("/")


def _time_zone(value: str) -> str:
    try:
        ZoneInfo(value)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f'"{value}" is no time zone; write one like "Europe/Berlin"') from None
    return value


def _guest(value: object) -> str:
    return "*" if value == "*" else also_in_terminal(value)


def _subfolder(value: str) -> str:
    path = PurePosixPath(value.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise ValueError('must be a subfolder of knowledge.folder, like "public"')
    return path.as_posix()


def _repeats(value: object) -> object:
    return _USUAL_REPEATS if value == "" else value


def _one_person(value: str) -> str:
    if "*" in value or value.startswith(("telegram:-", "matrix:!")):
        raise ValueError(f'"{value}" is a chat or a pattern, but staff or an admin is one person')
    return value


def _bot_token(value: SecretStr) -> SecretStr:
    if not re.fullmatch(r"\d+:[\w-]+", value.get_secret_value(), re.ASCII):
        raise ValueError('must be the token from @BotFather, like "123456:ABC-def"')
    return value


def _header_safe(value: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[!-~]*", value.get_secret_value()):
        raise ValueError("must not hold spaces, line ends or characters outside ASCII")
    return value


def _matrix_user(value: str) -> str:
    if not re.fullmatch(r"@[^\s:]+:\S+", value):
        raise ValueError('must be a full id like "@gemerkt:example.org"')
    return value


def _time_of_day(value: object) -> time:
    if match := re.fullmatch(r"([01]?\d|2[0-3])(?:[:.]([0-5]\d)(?::00)?)?", str(value).strip()):
        return time(int(match[1]), int(match[2] or 0))
    raise ValueError('must be a time of day, like "09:00"')


def _port(value: object) -> int:
    if re.fullmatch(r"[0-9]{1,5}", text := str(value)) and 0 < int(text) < 2**16:
        return int(text)
    raise ValueError("must be a port from 1 to 65535")


def _body_fields(fields: dict[str, Any]) -> dict[str, Any]:
    for name in fields:
        if name in ("model", "max_tokens", "reasoning_effort"):
            raise ValueError(f"must not hold {name}; set llm.{name}")
        if name in ("messages", "tools", "stream"):
            raise ValueError(f"must not hold {name}, which the bot decides")
    try:
        json.dumps(fields, allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError("must hold only what JSON can: no date, time, nan or inf") from None
    return fields


Url = Annotated[str, AfterValidator(_http_url)]
Id = Annotated[str, BeforeValidator(sender_or_chat)]
IdOrScriptName = Annotated[str, BeforeValidator(also_in_terminal)]
SecretToken = Annotated[SecretStr, AfterValidator(_header_safe)]


class AccessSettings(Section):
    """`[access]`: who may use the bot, and how many messages a minute they may send."""

    admins: list[Annotated[Id, AfterValidator(_one_person)]] = []
    allow: list[IdOrScriptName] = []
    staff: list[Annotated[IdOrScriptName, AfterValidator(_one_person)]] = []
    guests: list[Annotated[str, BeforeValidator(_guest)]] = []
    guest_skills: list[str] = []
    messages_per_minute: StrictNumber = Field(default=60, ge=1, le=1_000_000)


class BusinessSettings(Section):
    """`[business]`: how the bot speaks to guests."""

    name: str = ""
    greeting: TextByLanguage = {}
    privacy_notice: TextByLanguage = {}
    formal: bool = False
    show_sources: bool = True


class TelegramSettings(Section):
    """`[telegram]`: the bot's token and the Bot API server."""

    token: Annotated[SecretStr, AfterValidator(_bot_token)]
    base_url: Url = TELEGRAM_API


class MatrixSettings(Section):
    """`[matrix]`: the homeserver and the bot's credentials."""

    homeserver: Url
    user: Annotated[str, AfterValidator(_matrix_user)]
    password: SecretStr | None = None
    access_token: SecretToken | None = None

    @model_validator(mode="after")
    def _has_credentials(self) -> Self:
        if not (self.password or self.access_token):
            raise ValueError("needs matrix.password or matrix.access_token")
        return self


class LlmSettings(Section):
    """`[llm]`: the OpenAI-compatible endpoint, and its time and token limits."""

    base_url: Url
    model: str = Field(min_length=1)
    api_key: SecretToken | None = None
    timeout: StrictNumber = Field(default=20, gt=0, le=600)
    """Seconds for one message, retries included."""
    daily_tokens: StrictNumber = Field(default=500_000, ge=0)
    max_tokens: int = Field(default=DEFAULT_MAX_TOKENS, ge=16, le=100_000)
    """For one answer. A reasoning model's thoughts count too."""
    reasoning_effort: str | None = None
    extra_body: Annotated[dict[str, Any], AfterValidator(_body_fields)] = {}


class SpeechSettings(Section):
    """`[speech]`: the Whisper model or endpoint that hears, and the endpoint that speaks."""

    model: str = Field(default="small", min_length=1)
    base_url: Url | None = None
    api_key: SecretToken | None = None
    reply_url: Url | None = None
    reply_model: str = Field(default="tts-1", min_length=1)
    reply_voice: str = Field(default="alloy", min_length=1)
    reply_api_key: SecretToken | None = None


class LearningSettings(Section):
    """`[learning]`: the encoder, the error budget, weak examples and known names."""

    encoder: str = Field(default=DEFAULT_ENCODER, min_length=1)
    error_budget: StrictNumber = Field(default=0.05, ge=0, le=0.5)
    weak_examples: bool = True
    names_file: Path | None = None
    names_columns: list[str] = []


class ReminderSettings(Section):
    """`[reminders]`: the time of day for a reminder that names none."""

    default_time: Annotated[time, BeforeValidator(_time_of_day)] = time(9)


class PrivacySettings(Section):
    """`[privacy]`: how long history is kept."""

    history_days: StrictNumber = Field(default=90, ge=1, le=36_500)


class MonitoringSettings(Section):
    """`[monitoring]`: the port for /health and /metrics."""

    port: Annotated[int, BeforeValidator(_port)] | None = None


class LogSettings(Section):
    """`[log]`: whether the log includes error messages, which may quote users."""

    details: bool = False


class KnowledgeSettings(Section):
    """`[knowledge]`: the folder, its public part, and the topics that go to an admin."""

    folder: Path | None = None
    public: Annotated[str, AfterValidator(_subfolder)] | None = None
    escalate: list[str] = []


class WorkflowSettings(Section):
    """`[workflows]`: the folder of the operator's workflows, and defaults for all workflows."""

    folder: Path | None = None
    finish_check: FinishCheck = FinishCheck.EVIDENCE
    max_repeats: Annotated[int, Field(ge=0, le=50), BeforeValidator(_repeats)] = _USUAL_REPEATS


class RepairSettings(Section):
    """`[repair]`: when the repair loop runs, what goes live without an admin, and its budgets."""

    background: bool = True
    by_itself: Literal["none", "typed", "all"] = "typed"
    witnesses: StrictNumber = Field(default=3, ge=1)
    daily_incidents: StrictNumber = Field(default=200, ge=0)
    daily_tokens: StrictNumber = Field(default=100_000, ge=0)


class Settings(Section):
    """The whole config file."""

    language: Literal["de", "en"] = "de"
    timezone: Annotated[str, AfterValidator(_time_zone)] = "Europe/Berlin"
    access: AccessSettings = AccessSettings()
    business: BusinessSettings = BusinessSettings()
    telegram: TelegramSettings | None = None
    matrix: MatrixSettings | None = None
    llm: LlmSettings | None = None
    speech: SpeechSettings = SpeechSettings()
    learning: LearningSettings = LearningSettings()
    reminders: ReminderSettings = ReminderSettings()
    calendar: CalendarSettings = CalendarSettings()
    privacy: PrivacySettings = PrivacySettings()
    monitoring: MonitoringSettings = MonitoringSettings()
    log: LogSettings = LogSettings()
    knowledge: KnowledgeSettings = KnowledgeSettings()
    workflows: WorkflowSettings = WorkflowSettings()
    repair: RepairSettings = RepairSettings()
    plugins: PluginSettings = PluginSettings()
    http: dict[str, HttpSettings] = {}
    mcp: dict[str, McpSettings] = {}

    _variables: dict[str, str] = PrivateAttr(default_factory=dict)

    def model_post_init(self, context: Any, /) -> None:
        """Keep the variables that skills name. The validation context is the environment."""
        calls = [call.endpoint.templates for call in self.http.values()]
        for name in variables_in([calls, [server.templates for server in self.mcp.values()]]):
            if value := (context or {}).get(name, "").strip():
                self._variables[name] = value

    @property
    def variables(self) -> Mapping[str, str]:
        """The environment variables that the operator's skills name, as far as they are set."""
        return self._variables

    def warnings(self) -> list[str]:
        """Return a line for each entry that is valid but ignored, with the cure."""
        return [
            f"{entry} in {key} is ignored: Telegram uses it in all groups for anonymous admins,"
            " channels or itself; remove it, and name a person or let the group in"
            for key, entries in _id_lists(self)
            for entry in entries
            if entry in SHARED_IDS
        ]

    def secrets(self) -> list[str]:
        """Return every value that must stay out of the log."""
        sections = filter(None, (self.telegram, self.matrix, self.llm, self.speech))
        values = (value for section in sections for _, value in section)
        keys = (v.get_secret_value() for v in values if isinstance(v, SecretStr) and v)
        urls = (feed.source.get_secret_value() for feed in self.calendar.feeds if feed.is_url)
        return [*keys, *urls, *self._variables.values()]


def _id_lists(section: Section | dict[str, Any], path: str = "") -> Iterator[tuple[str, list[str]]]:
    """Yield each list of sender ids in the section and below it, with its dotted key."""
    for key, value in dict(section).items():
        if isinstance(value, Section | dict):
            yield from _id_lists(value, f"{path}{key}.")
        elif key in _ID_LISTS and isinstance(value, list | tuple):
            yield path + key, list(value)
