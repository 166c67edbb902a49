"""Where a text speaks of a list: "auf die Einkaufsliste", "Liste für den Urlaub"."""

from dataclasses import dataclass, replace
from itertools import islice

from skills.core.text import Word
from skills.core.vocabulary import heard, is_content
from skills.lists.names import head_of, is_well_known
from skills.lists.words import Line, is_a, is_closing_verb, is_opening_verb

MOST_NAME_WORDS = 4
_MOST_MENTIONS = 8


@dataclass(frozen=True, slots=True)
class Mention:
    """Indexes of words: `auf` (start) `meine neue` `Pack-` (first) `Liste` (noun) `Italien`."""

    line: Line
    start: int
    first: int
    noun: int
    end: int
    link: str
    """The class of its preposition: `to`, `from`, or none."""

    @property
    def name(self) -> str:
        words = self.line.words
        first = self.first - self.line.has(self.first - 1, "private")
        return self.line.text[words[first].start : words[self.end - 1].end]

    @property
    def plural(self) -> bool:
        return self.line.words[self.noun].folded.endswith(tuple(heard("list_plurals")))

    @property
    def describes(self) -> bool:
        """ "Liste der Nachrichten" may ask for an enumeration, and name no list at all."""
        bare = self.first == self.noun and self.line.has(self.noun, "nouns")
        after = self.noun + 1
        return bare and self.line.has(after, "of") and not self.line.has(after, "trailing")

    def opens_with(self, *classes: str) -> bool:
        return any(self.line.has(index, *classes) for index in range(self.start, self.first))

    def without_suffix(self) -> "Mention":
        return replace(self, end=self.noun + 1)


def find(line: Line) -> Mention | None:
    """The list that the text is about: in "Gästeliste auf die To-do-Liste", the second."""
    mentions: list[Mention] = []
    nouns = (index for index in range(len(line)) if _is_noun(line, index))
    for noun in islice(nouns, _MOST_MENTIONS):
        mention = _around(line, noun)
        if mention.link or introduces_items(line, mention.end):
            return mention
        mentions.append(mention)
    # "Liste meine Listen auf"
    if len(mentions) > 1 and line.has(mentions[0].start, "show"):
        return mentions[1]
    return next(iter(mentions), None)


def introduces_items(line: Line, index: int) -> bool:
    gap = line.gap(index)
    return bool((":" in gap or "\n" in gap) and line.between(index, len(line)).strip(":) \n"))


def _is_noun(line: Line, index: int) -> bool:
    if head_of(line.words[index]) is None:
        return False
    # "Listen" is an English verb too.
    after = line.words[index + 1 : index + 2]
    if line.has(index, "plurals") and after and not is_closing_verb(after[0]):
        return index > line.skip(0, "lead") and not line.has(index + 1, "listening")
    return True


def _around(line: Line, noun: int) -> Mention:
    first = _name_start(line, noun)
    start = first
    while line.has(start - 1, "determiners", "modifiers", "private"):
        start -= 1
    link = next((name for name in ("to", "from") if line.has(start - 1, name)), "")
    link = "" if line.has(start - 2, "rid") else link
    named = first < noun or not line.has(noun, "nouns", "plurals")
    return Mention(line, start - bool(link), first, noun, _name_end(line, noun, named), link)


def _name_start(line: Line, noun: int) -> int:
    first = noun
    while first and line.gap(first) == "-":
        first -= 1
    if first < noun - 1 or not line.has(noun, "nouns", "plurals"):
        return first
    if noun >= 2 and is_well_known(line.words[noun - 2 : noun]):
        return noun - 2
    while first > max(noun - MOST_NAME_WORDS, 0) and not line.breaks_at(first):
        word = line.words[first - 1]
        # In "the check list" it is no verb.
        nominal = line.has(first - 2, "determiners") and is_a(word, "noun_like")
        if not (_may_name(word) and (nominal or not is_opening_verb(word))):
            break
        first -= 1
    return first


def _name_end(line: Line, noun: int, named: bool) -> int:
    start = noun + 1
    if line.has(start, "naming", "of") or line.has(start + 1, "called"):
        start = line.skip(start + 1, "naming", "called", "determiners")
    elif named and start < len(line) and line.words[start].text.islower():
        return start
    if is_well_known(line.words[start : start + 2]):
        end = min(start + 2, len(line))
    else:
        end = start
        while end < min(len(line), start + MOST_NAME_WORDS) and _continues_name(line, end):
            end += 1
    if end == start or any(map(line.breaks_at, range(noun + 1, start + 1))):
        return noun + 1
    # "Liste Urlaub der Familie"
    return _name_end(line, end - 1, named) if start == noun + 1 and line.has(end, "of") else end


def _continues_name(line: Line, index: int) -> bool:
    word = line.words[index]
    verb = word.text.islower() and is_opening_verb(word)
    return _may_name(word) and not (line.breaks_at(index) or verb or is_closing_verb(word))


def _may_name(word: Word) -> bool:
    little = ("determiners", "modifiers", "private", "lead", "trailing", "to", "from", "asking")
    return (
        is_content(word)
        and not is_a(word, *little, "with", "things", "clause", "reported", "nouns", "plurals")
        and word.folded not in heard("joining")
    )
