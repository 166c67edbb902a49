"""A small pattern language over tagged tokens.

    "at approx? clock=hour|digital !unit"

An element consumes one token that has one of its tags, and stores the token's meaning under its
name, or else under the tag. `?` makes it optional. Three prefixes test a token without consuming
it: `<` requires one of the tags on the previous token, `>` requires one on the next token, and `!`
requires that the next token has none of them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from skills.language.times.tokens import TimeToken

T = TypeVar("T")
Captures = dict[str, Any]
Builder = Callable[[Captures], T | None]
"""A function that returns the meaning of a match, or None to reject the match."""


@dataclass(frozen=True, slots=True)
class _Element:
    look: str
    name: str
    tags: tuple[str, ...]
    optional: bool

    @classmethod
    def parse(cls, source: str) -> "_Element":
        look = source[0] if source[0] in "<>!" else ""
        name, _, tags = source.strip("<>!?").rpartition("=")
        return cls(look, name, tuple(tags.split("|")), source.endswith("?"))


class Grammar(Generic[T]):
    """A set of rules, each a token pattern with the function that builds its meaning."""

    def __init__(self) -> None:
        self._rules: list[tuple[tuple[_Element, ...], Builder[T]]] = []
        self._by_first_tag: dict[str, set[int]] = defaultdict(set)

    @classmethod
    def of(cls, *grammars: "Grammar[T]") -> "Grammar[T]":
        whole = cls()
        for grammar in grammars:
            for elements, build in grammar._rules:
                whole._add(elements, build)
        return whole

    def rule(self, *patterns: str) -> Callable[[Builder[T]], Builder[T]]:
        def add(build: Builder[T]) -> Builder[T]:
            for pattern in patterns:
                self._add(tuple(map(_Element.parse, pattern.split())), build)
            return build

        return add

    def longest(self, tokens: Sequence[TimeToken], start: int) -> tuple[T, int] | None:
        """Return the meaning and end of the longest match at `start`. Earlier rules win ties."""
        if not (firsts := self._by_first_tag.keys() & tokens[start].tags.keys()):
            return None
        numbers = set[int]().union(*(self._by_first_tag[tag] for tag in firsts))
        best, longest = None, start
        for number in sorted(numbers):
            elements, build = self._rules[number]
            for match, end in _matches(elements, tokens, start, {}):
                if end > longest and (meaning := build(match)) is not None:
                    best, longest = (meaning, end), end
        return best

    def _add(self, elements: tuple[_Element, ...], build: Builder[T]) -> None:
        for element in (element for element in elements if not element.look):
            for tag in element.tags:
                self._by_first_tag[tag].add(len(self._rules))
            if not element.optional:
                break
        self._rules.append((elements, build))


def _matches(
    elements: Sequence[_Element], tokens: Sequence[TimeToken], at: int, match: Captures
) -> Iterator[tuple[Captures, int]]:
    for done, element in enumerate(elements, 1):
        tags = tokens[at - 1 if element.look == "<" else at].tags
        is_absent = tags.keys().isdisjoint(element.tags)
        tag = None if is_absent else next(filter(tags.__contains__, element.tags))
        if element.look:
            if is_absent != (element.look == "!"):
                return
        elif tag is None:
            if not element.optional:
                return
        elif element.optional:
            taken = match | {element.name or tag: tags[tag]}
            yield from _matches(elements[done:], tokens, at + 1, taken)
        else:
            match, at = match | {element.name or tag: tags[tag]}, at + 1
    yield match, at
