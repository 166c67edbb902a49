"""The base class and helpers that all config sections share."""

import difflib
from collections.abc import Iterable
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number, not true or false")
    return value


StrictNumber = Annotated[float, BeforeValidator(_not_boolean)]


class Section(BaseModel):
    """A frozen config section that refuses unknown keys and never quotes a value in an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


def nearest(word: str, candidates: Iterable[str]) -> str | None:
    """Return the candidate that the word is most likely a misspelling or short form of."""
    names = list(candidates)
    close = difflib.get_close_matches(word, names, n=1, cutoff=0.65)
    return next(iter(close or [name for name in names if name.endswith(f"_{word}")]), None)
