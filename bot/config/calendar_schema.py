"""The `[calendar]` section: the feeds, each a plain string or a table."""

import hashlib
import re
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator

from bot.config.base import Section, also_in_terminal
from bot.config.skill_schema import NamedSection

MOST_FEEDS = 50

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)


def _source(value: SecretStr) -> SecretStr:
    text = value.get_secret_value().strip()
    valid = bool(text) and text.isprintable()
    if _SCHEME.match(text):
        try:
            parts = urlsplit(text)
            is_web = parts.scheme in ("http", "https", "webcal", "webcals")
            valid = valid and is_web and bool(parts.hostname) and parts.port != 0
        except ValueError:
            valid = False
    if not valid:
        raise ValueError("must be a file, or an address with http://, https:// or webcal://")
    return SecretStr(text)


def _viewer(value: object) -> str:
    return "admins" if value == "admins" else also_in_terminal(value)


def _leads(value: str) -> str:
    # Imported here, since most commands need no time grammar.
    from skills.language.times.leads import read_leads
    from skills.reminders.leads import MOST_LEADS, joined

    leads, _ = read_leads(value, brief=True)
    if value and not 0 < len(leads) <= MOST_LEADS:
        raise ValueError(f'must be up to {MOST_LEADS} lead times, like "the evening before"')
    return joined(leads)


class FeedSettings(NamedSection):
    """One calendar: where it is, who sees it, and its standing lead time."""

    source: Annotated[SecretStr, AfterValidator(_source)]
    name: str = Field(default="", max_length=80)
    only_for: list[Annotated[str, BeforeValidator(_viewer)]] | None = None
    lead: Annotated[str, AfterValidator(_leads)] = ""
    """As a reminder stores it."""

    @model_validator(mode="before")
    @classmethod
    def _from_string(cls, given: Any) -> Any:
        return given if isinstance(given, dict | cls) else {"source": given}

    @model_validator(mode="after")
    def _lead_has_name(self) -> Self:
        if self.lead and not self.name.strip():
            raise ValueError("needs a name, by which people can cancel its lead time")
        return self

    @property
    def is_url(self) -> bool:
        return bool(_SCHEME.match(self.source.get_secret_value()))

    @property
    def key(self) -> str:
        """Identifies the feed in the database, without giving its address away."""
        return hashlib.sha256(self.source.get_secret_value().encode()).hexdigest()[:16]


class CalendarSettings(Section):
    """`[calendar]`: the feeds."""

    feeds: list[FeedSettings] = []

    @model_validator(mode="after")
    def _few_and_distinct(self) -> Self:
        if len(self.feeds) > MOST_FEEDS:
            raise ValueError(f"must not have over {MOST_FEEDS} feeds")
        if len({feed.key for feed in self.feeds}) < len(self.feeds):
            raise ValueError("names one feed twice")
        return self

    def labelled(self) -> list[tuple[str, FeedSettings]]:
        """Return each feed with the words by which a problem names it."""
        return [
            (f"calendar.feeds, entry {number}" + (f" ({feed.name})" if feed.name else ""), feed)
            for number, feed in enumerate(self.feeds, 1)
        ]
