"""The base class and helpers that all config sections share."""

import difflib
import re
from collections.abc import Iterable
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number, not true or false")
    return value


def sender_or_chat(value: object) -> str:
    text = str(value).strip()
    if re.fullmatch(r"telegram:(-?[\d*]+)|matrix:(\*|@\S+:\S+|!\S+)", text):
        return text
    if re.fullmatch(r"-?\d+", text):
        raise ValueError(f'{text} lacks its messenger; write "telegram:{text}"')
    if re.fullmatch(r"[@!]\S+:\S+", text):
        raise ValueError(f'{text} lacks its messenger; write "matrix:{text}"')
    # Not quoted back: it may be a token pasted in the wrong place.
    raise ValueError('must be an id like "telegram:4711" or "matrix:@anna:example.org"')


def also_in_terminal(value: object) -> str:
    """Like `sender_or_chat`, but a sender of `gemerkt chat --json` will do too."""
    in_script = isinstance(value, str) and value.startswith("terminal:")
    return str(value) if in_script else sender_or_chat(value)


StrictNumber = Annotated[float, BeforeValidator(_not_boolean)]


class Section(BaseModel):
    """A frozen config section that refuses unknown keys and never quotes a value in an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


def nearest(word: str, candidates: Iterable[str]) -> str | None:
    """Return the candidate that the word is most likely a misspelling or short form of."""
    names = list(candidates)
    close = difflib.get_close_matches(word, names, n=1, cutoff=0.65)
    return next(iter(close or [name for name in names if name.endswith(f"_{word}")]), None)
