"""`Declaration`, the operator's description of a skill, and the validators of its fields.

HTTP calls, plug-ins and MCP tools share it.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from skills.core.skill import Risk, Wording
from skills.language.locale import LANGUAGES
from skills.language.templates import SLOT, Template
from skills.language.words import words_of

T = TypeVar("T")

_KEY = re.compile(r"[\w.-]{1,100}")
_SENDER = re.compile(r"admins|terminal(:[^#].*)?|telegram:[\d*]+|matrix:(\*|@\S+:\S+)")


@dataclass(frozen=True, slots=True, kw_only=True)
class Declaration:
    """A skill's name, phrases, questions, risk and allowed senders, with texts by language code.

    A mistake raises a `ValueError` that the operator can act on.
    """

    key: str
    name: Mapping[str, str] = field(default_factory=dict)
    description: Mapping[str, str] = field(default_factory=dict)
    examples: Mapping[str, Sequence[str]] = field(default_factory=dict)
    rules: Mapping[str, Sequence[str]] = field(default_factory=dict)
    questions: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The question that asks for a missing value, by argument and then by language."""
    risk: Risk = Risk.DESTROYS
    only_for: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if not _KEY.fullmatch(self.key):
            raise ValueError("a skill's key may hold only letters, digits, '_', '-' and '.'")
        if not all(words_of(name) and ":" not in name for name in self.names):
            raise ValueError("a skill's name needs a word, and must hold no colon")
        for phrase in self.phrases:
            if not phrase.words:
                raise ValueError(f'"{phrase.shown}" needs a word of its own, or it fits anything')

    @property
    def names(self) -> list[str]:
        return [self._name(code) for code in LANGUAGES]

    @property
    def phrases(self) -> list[Template]:
        lists = (*self.rules.values(), *self.examples.values())
        return [Template.of(text) for text in dict.fromkeys(t for texts in lists for t in texts)]

    @property
    def long_rules(self) -> list[Template]:
        """The rules with several slots, which the skill registry cannot match."""
        rules = (Template.of(text) for texts in self.rules.values() for text in texts)
        return [rule for rule in rules if len(rule.slots) > 1]

    def check_arguments(self, arguments: Sequence[str]) -> None:
        """Raise `ValueError` if a phrase or a question needs an argument that is not given here."""
        named = [slot.name for phrase in self.phrases for slot in phrase.slots if slot.name]
        for name in (*named, *self.questions):
            if name not in arguments:
                raise ValueError(no_such_argument(name, arguments))
        for phrase in self.phrases:
            if len(phrase.slots) > len(arguments):
                raise ValueError(f'"{phrase.shown}" has more slots than the skill has arguments')

    def wording(self, code: str) -> Wording:
        rules = [Template.of(text) for text in in_language(self.rules, code, ())]
        examples = [*map(Template.of, in_language(self.examples, code, ())), *rules]
        return Wording(
            names=(self._name(code),),
            description=in_language(self.description, code, self._name(code)),
            examples=(*(phrase.shown for phrase in examples), self._name(code)),
            rules=tuple(rule.shown for rule in rules if rule.shown.count(SLOT) < 2),
            questions={
                name: in_language(texts, code, "") for name, texts in self.questions.items()
            },
        )

    def _name(self, code: str) -> str:
        name = in_language(self.name, code, re.sub(r"[_.-]+", " ", self.key))
        return " ".join(name.split())


def no_such_argument(name: str, arguments: Sequence[str]) -> str:
    known = f"the arguments are: {', '.join(arguments)}" if arguments else "the skill has none"
    return f'"{name}" is no argument; {known}'


def in_language(texts: Mapping[str, T], code: str, otherwise: T) -> T:
    """Return the entry for the language, or else the first entry, or else `otherwise`."""
    return texts[code] if code in texts else next(iter(texts.values()), otherwise)


def text_by_language(value: object) -> dict[str, str]:
    texts = _by_language(value)
    if not all(isinstance(text, str) and text.strip() for text in texts.values()):
        raise ValueError('must be text in quotes, or one for each language: { de = "…", en = "…" }')
    return {code: str(text).strip() for code, text in texts.items()}


def phrases_by_language(value: object) -> dict[str, list[str]]:
    lists = {}
    for code, given in _by_language(value).items():
        texts = [given] if isinstance(given, str) else given
        if not isinstance(texts, list | tuple) or not all(isinstance(t, str) for t in texts):
            raise ValueError('must be a list of sentences, like ["one", "two"]')
        lists[code] = list(texts)
    return lists


def _by_language(value: object) -> dict[str, object]:
    if not isinstance(value, Mapping):
        return {LANGUAGES[0]: value}
    if unknown := [code for code in value if code not in LANGUAGES]:
        raise ValueError(f'"{unknown[0]}" is no language; known: {", ".join(LANGUAGES)}')
    return dict(value)


def risk_of(value: object) -> Risk:
    if isinstance(value, bool) or not isinstance(value, int) or value not in tuple(Risk):
        raise ValueError("must be 0 (only reads), 1 (acts at once) or 2 (asks first)")
    return Risk(value)


def senders_of(value: object) -> tuple[str, ...]:
    entries = [value] if isinstance(value, str) else value
    if not isinstance(entries, list | tuple) or not entries:
        raise ValueError('must name somebody, like ["admins"]; leave it out for everyone')
    for number, entry in enumerate(entries, 1):
        if not (isinstance(entry, str) and _SENDER.fullmatch(entry)):
            raise ValueError(
                f'entry {number} must be "admins", a person like "telegram:4711" or a pattern '
                'like "matrix:@*:example.org", and not a chat'
            )
    return tuple(entries)
