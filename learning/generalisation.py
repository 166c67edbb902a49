"""Makes a lesson's template: what the first message shares with its actions becomes a slot.

"Dübel vom Eisenkarl", explained as "setz Dübel auf die Baumarktliste", gives the template
`{items} vom Eisenkarl` and an action with the constant list Baumarktliste.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from learning.actions import Action
from learning.patterns import DAY, MONTH, NUMBER, PERIOD, tokens_of
from skills.core.call import Value
from skills.core.skill import Argument, Skill
from skills.language.templates import Template, is_same, words_and_symbols
from skills.language.vocabulary import is_content, word_list
from skills.language.words import Word, as_typed, is_question

TIME_ARGUMENT = "when"
_LEAST_OWN_WORDS = 2
_APOSTROPHES = "'’´`"


class Kind(StrEnum):
    """What a slot takes."""

    TEXT = "text"
    TIME = "time"
    NUMBER = NUMBER
    DAY = DAY
    MONTH = MONTH
    PERIOD = PERIOD


@dataclass(frozen=True, slots=True)
class LessonSlot:
    kind: Kind
    taught: str
    """Its value in the message that was taught."""


@dataclass(frozen=True, slots=True)
class Meaning:
    """A template, and the actions that a message which fits it stands for."""

    template: str
    actions: tuple[Action, ...] = ()
    slots: dict[str, LessonSlot] = field(default_factory=dict)

    @property
    def parsed(self) -> Template:
        return Template.of(self.template, symbols=True)

    @property
    def free_slot(self) -> str | None:
        return next((name for name, slot in self.slots.items() if slot.kind is Kind.TEXT), None)

    @property
    def is_distinctive(self) -> bool:
        """Whether its own words carry meaning. Those of "Und …?" and "… hab ich" do not."""
        return any(map(is_content, self.parsed.words))

    @property
    def has_constants(self) -> bool:
        """Whether it says more than which skill is meant."""
        fields = {f"{{{name}}}" for name in self.slots}
        return any(a.text or set(a.args.values()) - fields for a in self.actions)


@dataclass(frozen=True, slots=True)
class _Stretch:
    name: str
    kind: Kind
    words: tuple[Word, ...]


def generalise(
    text: str, actions: Sequence[Action], skill: Skill | None, *, with_text_slot: bool = True
) -> Meaning:
    """Return the lesson for a text. `skill` is that of the first action."""
    words = words_and_symbols(text)
    first = actions[0] if actions else Action("")
    stretches = list(_shared(words, first, skill.arguments if skill else ()))
    typed = [one for one in stretches if one.kind is not Kind.TEXT]
    free = [one for one in stretches if one.kind is Kind.TEXT][:1] if with_text_slot else []
    # An explanation is read in place of the message, so only a pick can follow its day or number.
    options = [
        [*some, *([] if first.text else _wildcards(text, [w for one in some for w in one.words]))]
        for some in ([*typed, *free], typed)
    ]
    is_name = bool(skill and skill.name_argument and free)
    chosen = next((some for some in options if _leaves_enough(words, some, is_name=is_name)), [])
    slots = {one.name: LessonSlot(one.kind, as_typed(text, one.words)) for one in chosen}
    general = tuple(_with_fields(action, chosen, words) for action in actions)
    return Meaning(_template(text, words, chosen), general, slots)


def _shared(
    words: Sequence[Word], action: Action, arguments: Sequence[Argument]
) -> Iterator[_Stretch]:
    """Yield the stretches of the message that an argument's value holds, texts last."""
    taken: set[Word] = set()
    for argument in sorted(arguments, key=lambda one: _kind_of(one) is Kind.TEXT):
        value, kind = action.args.get(argument.name), _kind_of(argument)
        if value is None:
            continue
        own = words_and_symbols(f"{value:g}" if isinstance(value, float) else str(value))
        found = [
            word
            for word in words
            if any(_stands_for(word, one) for one in own)
            if word not in taken and (kind is Kind.TIME or is_content(word))
        ]
        if kind is Kind.TIME and not _has_all(found, own):
            # The 12 of "Pizza 12" is that of "in 12 Minuten".
            found, kind = [word for word in found if word.is_number][:1], Kind.NUMBER
        stretch = tuple(w for w in words if found and found[0].start <= w.start <= found[-1].start)
        is_unbroken = all(word in found or not is_content(word) for word in stretch)
        if stretch and is_unbroken:
            taken.update(stretch)
            yield _Stretch(argument.name, kind, stretch)


def _has_all(found: Sequence[Word], wanted: Sequence[Word]) -> bool:
    needed = (word for word in wanted if is_content(word) or word.is_number)
    return all(any(_stands_for(word, one) for word in found) for one in needed)


def _stands_for(said: Word, explained: Word) -> bool:
    """Whether the explanation repeats the word: "Eiern" as "Eier", "Büro" as "Büroliste"."""
    if said.is_number:
        return said.folded.replace(",", ".") == explained.folded.replace(",", ".")
    rest = explained.folded.removeprefix(said.folded)
    # A letter or two may join the parts: "Apothekenliste".
    is_list = rest != explained.folded and not word_list("list_nouns").isdisjoint(
        (rest, rest[1:], rest[2:])
    )
    return is_list or is_same(said, explained)


def _kind_of(argument: Argument) -> Kind:
    if argument.name == TIME_ARGUMENT and argument.accepts:
        return Kind.TIME
    return Kind.TEXT if argument.kind is str else Kind.NUMBER


def _wildcards(text: str, taken: Sequence[Word]) -> list[_Stretch]:
    tokens = (t for t in tokens_of(text) if t.placeholder and set(t.words).isdisjoint(taken))
    return [_Stretch(f"_{n}", Kind(str(t.placeholder)), t.words) for n, t in enumerate(tokens)]


def _leaves_enough(words: Sequence[Word], stretches: Sequence[_Stretch], *, is_name: bool) -> bool:
    """Whether the words outside the slots can tell this lesson's messages from others."""
    own = [word for word in words if not any(word in one.words for one in stretches)]
    if is_name or all(one.kind is not Kind.TEXT for one in stretches):
        return bool(own)
    return any(map(is_content, own)) or len(own) >= _LEAST_OWN_WORDS


def _template(text: str, words: Sequence[Word], stretches: Sequence[_Stretch]) -> str:
    parts: list[str] = []
    for word in words:
        stretch = next((one for one in stretches if word in one.words), None)
        if stretch and word != stretch.words[0]:
            continue
        end = (stretch.words[-1] if stretch else word).end
        part = f"{{{stretch.name}}}" if stretch else word.text
        if text[word.start] in _APOSTROPHES and parts:
            if parts[-1].endswith("}"):
                continue
            part = parts.pop() + as_typed(text, [word])
        parts.append(part + ":" * text[end:].lstrip(" ").startswith(":"))
    return " ".join(parts) + "?" * is_question(text)


def _with_fields(action: Action, stretches: Sequence[_Stretch], said: Sequence[Word]) -> Action:
    folded = {word.folded for word in said}
    args: dict[str, Value] = {}
    # A skill that is given a time of the lesson's own no longer reads the message.
    is_told = TIME_ARGUMENT in action.args and not _is_among(action.args[TIME_ARGUMENT], folded)
    for name, value in action.args.items():
        general = _with_field(str(value), stretches)
        # What a picked skill found in the message, it will find in the next one.
        is_found = _is_among(value, folded)
        if any(one.name == name and one.kind is Kind.TIME for one in stretches):
            args[name] = f"{{{name}}}"
        elif general != _escaped(str(value)):
            args[name] = general
        elif action.text or is_told or not (is_found and value):
            args[name] = general if isinstance(value, str) else value
    return replace(action, args=args, text=_with_field(action.text, stretches))


def _is_among(value: Value, folded: set[str]) -> bool:
    return all(word.folded in folded for word in words_and_symbols(str(value)))


def _with_field(text: str, stretches: Sequence[_Stretch]) -> str:
    """Return the text as a format string, with a field where it has a stretch's words."""
    words, found = words_and_symbols(text), []
    for stretch in stretches:
        first = next((word for word in words if _stands_for(stretch.words[0], word)), None)
        lasts = (word for word in words if _stands_for(stretch.words[-1], word))
        last = next((word for word in lasts if first and word.start >= first.start), None)
        if first and last and not stretch.name.startswith("_"):
            found.append((first.start, last.end, stretch.name))
    result, position = "", 0
    for start, end, name in sorted(found):
        if start >= position:
            result, position = f"{result}{_escaped(text[position:start])}{{{name}}}", end
    return result + _escaped(text[position:])


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
