"""Splits a text into tokens and tags each with its possible meanings in a time expression."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import regex

from skills.language.times.lexicon import Tags, TimeConventions, lexicon, number_tags, numeral_tags
from skills.language.words import fold

# Commas, dots, dashes and brackets are not tokens, since they also occur inside expressions.
_TOKEN = regex.compile(
    r"""
    (?P<opaque>(?:https?://|www\.)\S++ | (?<=\w)@\S++ | (?<=\s)[„“"][^„“”"]{1,200}+[“”"])
    | (?<=[0-9])T(?=[0-9])(*SKIP)(*FAIL)
    | (?P<numeral>
        [0-9]?[½¼¾] | (?<![-./0-9])[0-9]{1,2}(?:[.:][0-9]{2})?(?=-[0-9]{1,2}(?![-/0-9]))
        | [0-9]++(?!-\p{L})(?:(?![-.,][0-9]{1,2}:)[.,:/-][0-9]++)*+\.?
    )
    | (?<=[0-9])h(?=[0-9]) | \p{L}\.\p{L}(?!\w)
    | [\p{L}\p{N}](?:[\p{L}\p{M}\p{N}]|['’_-](?=[\p{L}\p{N}]))*+
    | (?P<stop>[;:!?\n]) | [€$£%°@&\#]
    """,
    regex.VERBOSE,
)
# The letter O typed for a zero, as in "14.oo Uhr".
_TYPED_ZEROS = regex.compile(r"(?<=[0-9][.:][0-5]?)[oO]{1,2}(?!\w)")
_BEFORE_DIGIT = regex.compile(r"\p{L}{2,12}(?=[0-9])")
# Words that are cut from a number typed without a space: "um8", "Mai14", "18Uhr30".
_GLUED = frozenset({"at", "on", "half_to", "oclock", "month", "weekday", "relative", "feast"})
_HYPHENATED = regex.compile(r"(\w{1,9})-(\w+)(?:-(\w+))?")
_POSSESSIVE = ("'s", "’s")
_LONGEST_COMPOUND = 24
_DAYS = frozenset({"weekday", "short_weekday", "weekly", "relative", "holiday"})
_HOURS = frozenset({"hour", "digital", "dotted", "military"})
_PLAIN = frozenset({"event", "label", "ranked", "title", "region", "plain", "comma", "dash"}) | {
    *("alarm", "timer", "becomes", "day_noun", "frequent", "season", "short_unit", "of_day"),
    *("aside", "proviso", "roughly", "short_pm", "advance", "degree", "glued"),
    *("beforehand", "same", "shortly", "routine", "numbered", "pause"),
}
_NAMES = ("weekday", "month", "daypart", "weekend", "feast", "days")
_STOP = {"stop": True, "little": True}


@dataclass(frozen=True, slots=True)
class TimeToken:
    """A word, phrase, number or mark, with its position in the text and its tags."""

    word: str
    """The folded text."""
    start: int
    end: int
    tags: Tags
    gap: str = ""
    """The text between the previous token and this one."""

    def has(self, *tags: str) -> bool:
        return not self.tags.keys().isdisjoint(tags)

    @property
    def is_plain(self) -> bool:
        """Whether this is an ordinary word, with no meaning for the time or the grammar."""
        return self.tags.keys() <= _PLAIN


def conventions_of(words: Sequence[TimeToken]) -> TimeConventions:
    """Return the conventions of the language that most of the words are in."""
    return max(
        lexicon().conventions,
        key=lambda conventions: sum(w.word in conventions.words for w in words),
    )


def tokenise(text: str) -> list[TimeToken]:
    """Return the tagged tokens. The first and last, tagged `edge`, mark the ends of the text."""
    words = list(_words(_TYPED_ZEROS.sub(lambda match: "0" * len(match[0]), text)))
    conventions = conventions_of(words)
    edge = _STOP | {"edge": True}
    tokens = [
        TimeToken("", 0, 0, edge),
        *(part for token in _phrases(words) for part in _tagged(token, conventions)),
        TimeToken("", len(text), len(text), edge),
    ]
    for index in range(1, len(tokens) - 1):
        token = tokens[index]
        is_unknown = not token.tags or (token.has("plain") and tokens[index - 1].has("every"))
        if is_unknown and (meant := _guessed(tokens[index - 1], token.word, conventions)):
            token = tokens[index] = replace(token, tags=meant)
        if token.tags:
            tags = _in_context(tokens[index - 1], token, tokens[index + 1], text, conventions)
            tokens[index] = token if tags is token.tags else replace(token, tags=tags)
    return tokens


def _guessed(before: TimeToken, word: str, conventions: TimeConventions) -> Tags:
    """Return the tags of a word that is not in the lexicon: a typo, or a day such as "Zahltag"."""
    # After a number, "Septmber" can only be the month.
    if before.has("numeral") and (month := lexicon().misspelt(word, ("month",))):
        return month
    # After an article, "Montage" is a noun.
    if not before.has("the", "a") and (day := lexicon().corrected(word)):
        return day
    is_day = before.has("on", "every", "ordinal", "last") and word.endswith(conventions.day_endings)
    return {"day_noun": True} if is_day else {}


def _words(text: str) -> Iterator[TimeToken]:
    end = 0
    while match := _TOKEN.search(text, end):
        glued = _BEFORE_DIGIT.match(text, match.start(), match.end())
        if glued and not _GLUED.isdisjoint(lexicon().tags.get(fold(glued[0]), ())):
            match = glued
        kind, typed = match.lastgroup, match[0]
        word = "" if kind == "opaque" else fold(typed)
        tags = {"stop": _STOP, "numeral": {"numeral": True}}.get(kind or "", {})
        if typed.lower().endswith(_POSSESSIVE):
            tags = {"possessive": True}
        yield TimeToken(word, *match.span(), tags, text[end : match.start()])
        end = match.end()


def _phrases(words: Sequence[TimeToken]) -> Iterator[TimeToken]:
    """Merge the words of each phrase in the lexicon into one token."""
    known, index = lexicon(), 0
    while index < len(words):
        token, phrase, ahead = words[index], words[index].word, index + 1
        index = ahead
        while phrase in known.openings and ahead < len(words) and _adjoins(phrase, words[ahead]):
            phrase = f"{phrase} {words[ahead].word}"
            ahead += 1
            if phrase in known.tags:
                end, index = words[ahead - 1].end, ahead
                token = replace(token, word=phrase, end=end, tags={})
        # Folded, "Friday's" would be "Fridays".
        if token.has("possessive"):
            day = known.tags.get(token.word[:-1], {}).get("relative")
            token = replace(token, word="", tags={} if day is None else {"of_day": day})
        yield token


def _adjoins(opening: str, token: TimeToken) -> bool:
    """Whether only spaces, or the dot of an abbreviation such as "St.", precede the token."""
    return not token.gap.strip() or (len(opening) <= 2 and token.gap.strip() == ".")


def _tagged(token: TimeToken, conventions: TimeConventions) -> Sequence[TimeToken]:
    if "numeral" in token.tags:
        tags: Tags | None = numeral_tags(
            token.word, counts_to_24=conventions.counts_to_24, month_first=conventions.month_first
        )
    else:
        tags = lexicon().tags.get(token.word)
    if tags:
        return [TimeToken(token.word, token.start, token.end, tags, token.gap)]
    return _compound(token) or _hyphenated_length(token) or _multiple(token) or [token]


def _compound(token: TimeToken) -> list[TimeToken]:
    """Split a compound such as "Freitagabend", "Mo-Fr" or "halbacht", but not "Sonntagsbraten"."""
    known, word = lexicon().tags, token.word
    for cut in range(2, min(len(word), _LONGEST_COMPOUND) - 1):
        first = known.get(word[:cut], {})
        rest = known.get(word[cut:].removeprefix("-"), {})
        if ("middle" in first and "month" in rest) or ("half_to" in first and "hour" in rest):
            return [replace(token, tags=first), TimeToken("", token.end, token.end, rest)]
        if not _DAYS.isdisjoint(first):
            tail = word[cut:].removeprefix("-")
            gap = "-" if word[cut] == "-" else ""
            second = TimeToken(tail, token.end, token.end, known.get(tail, {}), gap)
            if second.has("daypart_adverb") and "weekday" in first:
                first = {"weekly": first["weekday"]}
            if second.has("daypart", "daypart_adverb") or (gap and second.has(*_DAYS)):
                return [replace(token, word=word[:cut], tags=first), second]
    return []


def _multiple(token: TimeToken) -> list[TimeToken]:
    """Read a frequency with a count, such as "dreiwöchentlich" or "2-monatlich"."""
    known, word = lexicon().tags, token.word
    for cut in range(1, min(len(word), _LONGEST_COMPOUND)):
        if unit := known.get(word[cut:], {}).get("frequency"):
            count = word[:cut].removesuffix("-")
            if number := int(count) if count.isdecimal() else known.get(count, {}).get("number"):
                return [replace(token, tags={"frequency": unit * number})]
    return []


def _hyphenated_length(token: TimeToken) -> list[TimeToken]:
    """Split "20-minute" or "10-Minuten-Timer" at its hyphens. "5-Minuten-Terrine" is not split."""
    if not (match := _HYPHENATED.fullmatch(token.word)):
        return []
    known, (count, unit, noun) = lexicon().tags, match.groups()
    amount = number_tags(int(count)) if count.isdecimal() else known.get(count, {})
    if "amount" not in amount or "unit" not in known.get(unit, {}):
        return []
    if noun and "timer" not in known.get(noun, {}):
        return []
    second = TimeToken(unit, token.end, token.end, known[unit])
    return [replace(token, word=count, tags=amount), second]


def _in_context(
    before: TimeToken, token: TimeToken, after: TimeToken, text: str, conventions: TimeConventions
) -> Tags:
    """Return the token's tags, minus those its neighbours rule out, plus those they imply."""
    if _is_text(before, token, after):
        return {"text": True}
    tags = token.tags
    if "needs_dot" in tags and not (
        after.gap.startswith(".") or after.has("stop", "at", "topic", *_HOURS)
    ):
        return {"little": True}
    if token.word in conventions.ordinary:
        tags = _ordinary(before, token, after, text, conventions)
    if "month" in tags and conventions.month_first:
        tags = {**tags, "leading_month": tags["month"]}
    if "oclock" in tags:
        tags = {**tags, "oclock": conventions.counts_to_24}
    if not token.gap and before.has("numeral"):
        tags = {**tags, "glued": True}
    if "," in token.gap:
        tags = {**tags, "comma": True}
    elif token.gap.strip() in ("-", "–"):
        tags = {**tags, "dash": True}
    return tags


def _is_text(before: TimeToken, token: TimeToken, after: TimeToken) -> bool:
    """Whether a time word or number is ordinary text, as in "Herrn Freitag", "Raum 12", "2 kg"."""
    if "title" in before.tags and token.has(*_NAMES):
        return "," not in token.gap
    if not token.has("numeral", "spoken") or token.has("digital"):
        return False
    if "measure" in after.tags and "," not in after.gap:
        return not (after.has("short_unit") and before.has("in", "every", "timer", "edge", "hours"))
    # "um 8 Geburtstag feiern" has an hour, but "am 8. Geburtstag" has no day.
    if "ranked" in after.tags and token.has("ordinal"):
        return True
    is_labelled = "label" in before.tags and "," not in token.gap
    return is_labelled and not after.has("oclock", "pm", "month")


def _ordinary(
    before: TimeToken, token: TimeToken, after: TimeToken, text: str, conventions: TimeConventions
) -> Tags:
    """Return the tags of a word like "so" or "am", with its time tags only if nothing else fits."""
    if "am" in token.tags:
        # If "am" were the preposition, a noun would follow.
        is_time = before.has(*_HOURS) and (not token.gap or after.has("stop", "topic", "on"))
    else:
        is_marked = after.gap[:1] == "." or (after.has("daypart") and token.has("approx"))
        is_name = text[token.start].isupper() and (is_marked or not before.has("stop"))
        others = (one for one in (before, after) if one.word not in conventions.ordinary)
        is_time = (
            is_name
            or before.has("on", "every", "next")
            or after.has("date", "loose_date", "ordinal")
            or any(one.has("short_weekday") for one in others)
        )
        if not is_time and before.has("edge") and token.has("approx") and after.has(*_HOURS):
            # "So 14 Uhr" may be Sunday or about two o'clock.
            return {"maybe_day": True, "filler": True}
    ruled_out = () if is_time else ("am", "short_weekday")
    return {tag: value for tag, value in token.tags.items() if tag not in ruled_out}
