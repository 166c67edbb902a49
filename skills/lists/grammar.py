"""Finds the mention of a list in a sentence, and splits up the words around it.

The parts are the form of address, the verbs, the items and any further request.
"""

from dataclasses import dataclass, replace
from itertools import islice

from skills.language.vocabulary import is_content, is_negated, word_list
from skills.language.words import Word, is_question
from skills.lists.words import (
    VERBS,
    Line,
    any_is,
    head_of,
    is_a,
    is_asking,
    is_closing_verb,
    is_filler,
    is_joining,
    is_opening_verb,
    is_well_known,
)

MOST_NAME_WORDS = 4
_MOST_MENTIONS = 8


@dataclass(frozen=True, slots=True)
class ListMention:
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
        return self.line.words[self.noun].folded.endswith(tuple(word_list("list_plurals")))

    @property
    def describes(self) -> bool:
        """ "Liste der Nachrichten" may ask for an enumeration, and name no list at all."""
        bare = self.first == self.noun and self.line.has(self.noun, "nouns")
        after = self.noun + 1
        return bare and self.line.has(after, "of") and not self.line.has(after, "trailing")

    def opens_with(self, *classes: str) -> bool:
        return any(self.line.has(index, *classes) for index in range(self.start, self.first))

    def without_suffix(self) -> "ListMention":
        return replace(self, end=self.noun + 1)


def find(line: Line) -> ListMention | None:
    """The list that the text is about: in "Gästeliste auf die To-do-Liste", the second."""
    mentions: list[ListMention] = []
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


def _around(line: Line, noun: int) -> ListMention:
    first = _name_start(line, noun)
    start = first
    while line.has(start - 1, "determiners", "modifiers", "private"):
        start -= 1
    link = next((name for name in ("to", "from") if line.has(start - 1, name)), "")
    link = "" if line.has(start - 2, "rid") else link
    named = first < noun or not line.has(noun, "nouns", "plurals")
    return ListMention(line, start - bool(link), first, noun, _name_end(line, noun, named), link)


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
        and word.folded not in word_list("joining")
    )


@dataclass(frozen=True, slots=True)
class ListClause:
    """`Kannst du` (lead) `Milch` (middle) `auf die Liste` (mention) `setzen` (trailing) `und …`."""

    mention: ListMention
    lead: list[Word]
    opener: Word | None
    """The verb or question word after the lead."""
    middle: list[Word]
    object: str
    """The middle as typed, without particles."""
    trailing: list[Word]
    end: int

    @classmethod
    def around(cls, mention: ListMention) -> "ListClause":
        line = mention.line
        at = min(_opening(line, mention.start), mention.start)
        opens = at < mention.start and _opens(line, at)
        start = min(line.skip(at + opens, "particles"), mention.start)
        stop = line.skip_back(start, mention.start, "particles", "helping")
        end = mention.end
        while end < len(line) and _trails(line, end):
            end += 1
        return cls(
            mention=mention,
            lead=line.words[:at],
            opener=line.words[at] if opens else None,
            middle=line.words[at + opens : mention.start],
            object=line.between(start, stop).strip(" ,:\n"),
            trailing=line.words[mention.end : end],
            end=end,
        )

    @property
    def line(self) -> Line:
        return self.mention.line

    @property
    def verbs(self) -> set[str]:
        """The last word decides: "mach die Liste leer" makes none."""
        opening = {verb for verb in VERBS if self.opener and is_a(self.opener, verb)}
        # A clause may stand between the list and its verb: "die Liste, die ich … habe, löschen".
        distant = self.line.words[-1:] if self.runs_on and not self.opener else []
        return _closing(self.trailing) or opening or _closing(distant)

    @property
    def asks(self) -> bool:
        """A polite question is a request."""
        if self.opener and is_asking(self.opener):
            return not any_is(self.lead[-1:], "persons") or any_is(self.lead, "polite")
        marked = is_question(self.line.between(0, self.end))
        return not any_is(self.lead, "polite") and (marked or any_is(self.lead[:1], "wondering"))

    @property
    def is_hedged(self) -> bool:
        """It is negated, or tells of what was done or is yet to do."""
        reports = any_is(self.trailing, "reported") and not any_is(self.trailing, "passive")
        words = self.line.words[: self.end]
        # "muss erledigt werden" asks for nothing, while "soll gestrichen werden" does.
        is_done = any(is_a(w, "done") and not is_a(w, "reported", "ticking") for w in self.trailing)
        is_pending = is_done and not self.opener and any_is(words, "pending")
        return reports or is_pending or is_negated(words)

    @property
    def listed(self) -> str:
        """What follows a colon, or stands on the next lines."""
        if not introduces_items(self.line, self.end):
            return ""
        return self.line.between(self.end, len(self.line)).lstrip(" :.!\n")

    @property
    def runs_on(self) -> bool:
        """Words follow that belong to this clause, and that it has no place for."""
        line, end = self.line, self.end
        return end < len(line) and not (line.breaks_at(end) or is_joining(line.words[end]))

    @property
    def after(self) -> str:
        line = self.line
        return line.text[line.words[self.end].start :] if self.end < len(line) else ""

    @property
    def form(self) -> str:
        """The words that decided it, for "warum?"."""
        opener = [self.opener.text] if self.opener else []
        mention = self.line.between(self.mention.start, self.mention.end).strip(" ,:.!?\n")
        closers = [word.text for word in self.trailing if is_closing_verb(word)]
        return " ".join([*opener, *(["…"] if self.object else []), mention, *closers[:1]])


def own_start(mention: ListMention) -> int:
    """Where the list's request begins, if another comes first: "Licht aus und setz …"."""
    line = mention.line
    for index in range(mention.start - 1, _opening(line, mention.start) + 1, -1):
        word, gap = line.words[index], line.gap(index)
        if not is_a(word, *VERBS) or (is_a(word, "noun_like") and not word.text.islower()):
            continue
        if is_joining(line.words[index - 1]) and word.text.islower():
            return line.words[index - 1].start
        if line.breaks_at(index) and gap[-1] == " " and not is_a(word, "noun_like"):
            return word.start
    return 0


def _further_request(line: Line) -> int | None:
    """Where another request begins: "… und mach das Licht aus"."""
    for index in range(1, len(line) - 1):
        if is_joining(line.words[index]):
            verb = line.words[index + 1]
            opens = is_opening_verb(verb) or is_asking(verb) or is_a(verb, "polite")
            if opens and verb.text.islower() and not is_a(verb, "noun_like"):
                return index
    return None


def without_further_request(text: str) -> tuple[str, str]:
    line = Line.of(text)
    seam = None if "\n" in text else _further_request(line)
    cut = len(text) if seam is None else line.words[seam].start
    return text[:cut].rstrip(" ,"), text[cut:]


def _closing(words: list[Word]) -> set[str]:
    return {verb for verb in VERBS if any_is(words, f"{verb}_last")}


def _opening(line: Line, limit: int) -> int:
    at = line.skip(0, "lead", "polite", "wondering")
    if at + 1 >= limit or _opens(line, at) or line.words[at].folded in word_list("negations"):
        return at
    # One unknown word before the verb is a form of address, but not in "USB Stick".
    after = line.skip(at + 1, "lead", "polite")
    polite = any_is(line.words[at + 1 : after], "polite") and line.has(after - 1, "persons")
    verb = after < limit and _opens(line, after) and not line.has(after, "noun_like", "clause")
    return after if polite or verb else at


def _opens(line: Line, index: int) -> bool:
    word = line.words[index]
    return is_opening_verb(word) or is_asking(word)


def _trails(line: Line, index: int) -> bool:
    word = line.words[index]
    if introduces_items(line, index):
        return False
    if line.breaks_at(index):
        return is_filler(word) or is_a(word, "thanks")
    return is_filler(word) or is_closing_verb(word) or is_a(word, "trailing", "reported", "thanks")
