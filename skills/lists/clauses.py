"""The parts of a sentence around its list: who is asked, the verbs, the items, what follows."""

from dataclasses import dataclass

from skills.core.text import Word, is_question
from skills.core.vocabulary import heard, is_negated
from skills.lists.mentions import Mention, introduces_items
from skills.lists.words import (
    VERBS,
    Line,
    any_is,
    is_a,
    is_asking,
    is_closing_verb,
    is_filler,
    is_joining,
    is_opening_verb,
)


@dataclass(frozen=True, slots=True)
class Clause:
    """`Kannst du` (lead) `Milch` (middle) `auf die Liste` (mention) `setzen` (trailing) `und …`."""

    mention: Mention
    lead: list[Word]
    opener: Word | None
    """The verb or question word after the lead."""
    middle: list[Word]
    object: str
    """The middle as typed, without particles."""
    trailing: list[Word]
    end: int

    @classmethod
    def around(cls, mention: Mention) -> "Clause":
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


def own_start(mention: Mention) -> int:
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
    if at + 1 >= limit or _opens(line, at) or line.words[at].folded in heard("negations"):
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
