"""The oracle's tokenizer, and the word tables that it builds from the locale files.

A token is a figure, a word, a phrase or a sign, with tags for its word classes.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

import regex

from skills.language.locale import LANGUAGES, load_locale
from skills.language.numbers import SCALES, numerals
from skills.language.sentences import is_full_stop
from skills.language.vocabulary import word_list
from skills.language.words import fold

Tags = Mapping[str, Any]
"""A word's classes, each with what the word means in it."""
_PIECE = regex.compile(r"[\p{L}\p{M}]+|[^\s.]")
_DAYS = {"workdays": range(5), "weekend": range(5, 7), "all": range(7)}
_LENGTHS = ("quarter_hour", "three_quarter_hour")
_TIME_WORDS = ("a", "am", "pm", "half_to", "quarter", "three_quarters", "past", "before", "for")
_TOKEN = regex.compile(
    r"""
    (?P<date>\d{4}-\d\d-\d\d(?!\d) | \d\d?(?P<by>[./-])\d\d?(?P=by)(?:\d{4}|\d\d)(?![\d:]|[.,]\d)
        (?<=\d{4}|[./]\d\d) | \d\d?\.[ ]\d\d?\.[ ]\d{4})
    | (?P<phone>(?:\+[ ]?[1-9]|\(?0(?=\d\d))(?:[ \u00a0\u202f/()–-]{0,3}\d){6,15}(?![\d:]|[.,]\d))
    | (?P<digits>[1-9]\d{0,2}(?:[ \u00a0\u202f'’]\d{3}){1,3}(?:,\d\d)?(?!\d)
        | \d++(?:[.,:]\d++)*+(?:[.,][-–—]{1,2}(?!\d))? | \p{N})
    | (?P<word>\p{L}(?:[\p{L}\p{M}]|['’](?=\p{L}))*+)
    | \n | [^\s*_`\p{Cf}]
    """,
    regex.VERBOSE,
)
# "5W-30", "R134a", "B12"
_CODE = regex.compile(r"[\p{L}\d]++(?:-\d++\p{L}*+)?")
_LIST_NUMBER = regex.compile(r"^[ \t]*+\d\d?[.)](?=[ \t]++([^\s.,]*))", regex.MULTILINE)
_LONGEST_PHRASE = 5
_LONGEST_SPLIT = 60


def _entries(spellings: str) -> list[tuple[str, ...]]:
    return [key for entry in spellings.split(",") if (key := tuple(_PIECE.findall(fold(entry))))]


@cache
def listed(key: str) -> frozenset[str]:
    """Return the entries of the oracle's word list `key` in all languages."""
    lines = (load_locale(code).data["oracle"][key] for code in LANGUAGES)
    return frozenset("".join(entry) for line in lines for entry in _entries(line))


@cache
def phrases() -> Mapping[tuple[str, ...], Tags]:
    """Return the tags of every known phrase, keyed by its folded words and signs."""
    table: dict[tuple[str, ...], dict[str, Any]] = defaultdict(dict)
    for code in LANGUAGES:
        data = load_locale(code).data
        numbers = ((data["numbers"][tag], {tag: True}) for tag in (*SCALES, "and_a_half"))
        for spellings, tags in (
            *_oracle_entries(data["oracle"]),
            *_time_entries(data["times"]),
            *numbers,
        ):
            for key in _entries(spellings):
                table[key].update(tags)
    for word in word_list("negations"):
        table[word,]["negation"] = True
    return dict(table)


def _oracle_entries(table: Mapping[str, Any]) -> Iterator[tuple[str, Tags]]:
    yield from ((words, {tag: True}) for tag, words in table["words"].items())
    yield from ((words, {"days": frozenset(_DAYS[name])}) for name, words in table["days"].items())
    for section, tag in (("units", "unit"), ("rates", "rate"), ("concepts", "concept")):
        yield from ((words, {tag: name}) for name, words in table[section].items())


def _time_entries(table: Mapping[str, Any]) -> Iterator[tuple[str, Tags]]:
    for key in ("weekdays", "weekly"):
        yield from ((words, {"days": frozenset({day})}) for day, words in enumerate(table[key]))
    for day, words in enumerate(table["short_weekdays"]):
        yield words, {"days": frozenset({day}), "short": True}
    for key in ("months", "short_months"):
        yield from ((words, {"month": month}) for month, words in enumerate(table[key], 1))
    yield from ((words, {"unit": name}) for name, words in table["units"].items())
    yield from ((table["lengths"][name], {"length": name}) for name in _LENGTHS)
    yield from ((table["words"][tag], {tag: True}) for tag in _TIME_WORDS)


@lru_cache(maxsize=4096)
def last_concept(word: str) -> str:
    """Return the concept that a compound ends in, or "". A "Vorderachse" is an axle."""
    # A shorter ending would match by chance.
    endings = (phrases().get((word[at:],), {}) for at in range(3, min(len(word) - 3, 40)))
    return next((str(tags["concept"]) for tags in endings if "concept" in tags), "")


@cache
def contrasts() -> Mapping[str, tuple[str, str]]:
    """Return the group and the side of each word that has an opposite, such as "vorne"."""
    return {
        "".join(entry): (group, side)
        for code in LANGUAGES
        for group, sides in load_locale(code).data["oracle"]["contrasts"].items()
        for side, words in sides.items()
        for entry in _entries(words)
    }


# Not frozen, since that would make each token several times slower to build.
@dataclass(slots=True)
class OracleToken:
    """A figure, word, phrase or sign, with its position in the text and its tags."""

    text: str
    folded: str
    start: int
    end: int
    tags: Tags

    def __contains__(self, tag: str) -> bool:
        return tag in self.tags

    def any(self, *tags: str) -> bool:
        return not self.tags.keys().isdisjoint(tags)

    @property
    def is_little(self) -> bool:
        """Whether it is a function word or a filler."""
        return self.folded in word_list("function_words") or self.folded in word_list("fillers")


_EMPTY_TOKEN = OracleToken("", "", -1, -1, {})


class Tokens(list[OracleToken]):
    """A list of tokens that can be read beyond its ends."""

    def at(self, index: int) -> OracleToken:
        """Return the token at `index`, or an empty token without tags if there is none."""
        return self[index] if 0 <= index < len(self) else _EMPTY_TOKEN


def tokens_of(text: str) -> Tokens:
    pieces = Tokens(_pieces(_LIST_NUMBER.sub(_blank_numbering, text)))
    kept = Tokens(
        piece for at, piece in enumerate(pieces) if not _is_ignored_sign(text, pieces, at)
    )
    tokens = Tokens(_join_phrases(kept))
    return Tokens(_without_homonyms(tokens, at) for at in range(len(tokens)))


def _blank_numbering(match: regex.Match[str]) -> str:
    is_date = "month" in phrases().get((fold(match[1]),), {})
    return match[0] if is_date else " " * len(match[0])


def _pieces(text: str) -> Iterator[OracleToken]:
    at = 0
    while match := _TOKEN.search(text, at):
        start, at = match.span()
        kind = match.lastgroup or "sign"
        if kind in ("digits", "word") and (code := _code(text, match)):
            at = code.end()
            yield OracleToken(code[0], fold(code[0]).replace("-", ""), start, at, {"code": True})
        elif kind == "word":
            yield from _split(OracleToken(match[0], fold(match[0]), start, at, {kind: True}))
        else:
            yield OracleToken(
                match[0], match[0].replace("–", "-").replace("—", "-"), start, at, {kind: 1}
            )


def _code(text: str, match: regex.Match[str]) -> regex.Match[str] | None:
    """Match letters and digits in one word, such as "R134a", unless the letters are a unit."""
    if not text[match.end() : match.end() + 1].isalnum():
        return None
    neighbour = _TOKEN.match(text, match.end())
    letters = fold(match["word"] or (neighbour and neighbour["word"]) or "")
    tags = phrases().get((letters,), {})
    if not letters or letters in listed("endings") or {"unit", "oclock", "am", "pm"} & set(tags):
        return None
    code = _CODE.match(text, match.start())
    return code if code and code.end() >= match.end() else None


def _split(word: OracleToken) -> Iterator[OracleToken]:
    """Split words such as "zweimal", "dreitägig" and "Mittwochnachmittag" into two tokens."""
    parts = _halves(word.folded) if len(word.folded) <= _LONGEST_SPLIT else ()
    if not parts or (word.folded,) in phrases() or word.is_little:
        yield word
    else:
        yield from (replace(word, folded=part) for part in parts)


@lru_cache(maxsize=4096)
def _halves(word: str) -> tuple[str, ...]:
    match = _compound().fullmatch(word)
    return tuple(filter(None, match.groups())) if match else ()


@cache
def _compound() -> regex.Pattern[str]:
    def words(*tags: str) -> list[str]:
        table = phrases().items()
        return [key[0] for key, has in table if len(key) == 1 and has.keys() & tags]

    endings = [word for word in (*listed("endings"), *words("unit")) if len(word) > 2]
    return regex.compile(
        r"(\L<numerals>+)(\L<endings>)(?<!\L<uncut>)|(\L<days>)(\L<parts>)",
        numerals=list(numerals()),
        endings=endings,
        uncut=listed("uncut_endings"),
        days=words("days"),
        parts=words("early", "late"),
    )


def _is_ignored_sign(text: str, pieces: Tokens, at: int) -> bool:
    return "sign" in pieces[at] and (
        _is_line_wrap(pieces, at) or _is_abbreviation_dot(text, pieces, at)
    )


def _is_line_wrap(pieces: Tokens, at: int) -> bool:
    """Whether this is a line break in the middle of a sentence."""
    before, after = pieces.at(at - 1), pieces.at(at + 1)
    if pieces[at].text != "\n" or "sign" in after:
        return False
    return before.text[:1].islower() or not after.text[:1].isupper()


def _is_abbreviation_dot(text: str, pieces: Tokens, at: int) -> bool:
    """Whether this is the dot of an abbreviation, and no sentence's end as well."""
    before, after = pieces.at(at - 1), pieces.at(at + 1)
    if pieces[at].text != "." or "word" not in before:
        return False
    is_date = "month" in phrases().get((before.folded,), {}) and "digits" in after
    return is_date or not is_full_stop(text, pieces[at].start)


def _join_phrases(pieces: Tokens) -> Iterator[OracleToken]:
    at = 0
    while at < len(pieces):
        if pieces[at].folded not in _first_words():
            yield pieces[at]
            at += 1
            continue
        ahead = tuple(piece.folded for piece in pieces[at : at + _LONGEST_PHRASE])
        length = next((n for n in range(len(ahead), 1, -1) if ahead[:n] in phrases()), 1)
        first, last = pieces[at], pieces[at + length - 1]
        tags = {**first.tags, **phrases().get(ahead[:length], {})}
        yield OracleToken(first.text, " ".join(ahead[:length]), first.start, last.end, tags)
        at += length


@cache
def _first_words() -> frozenset[str]:
    return frozenset(key[0] for key in phrases())


def _without_homonyms(tokens: Tokens, at: int) -> OracleToken:
    """Return the token without the tags that its context rules out.

    "So kommen Sie" names no Sunday, and "you may" no month.
    """
    token, after = tokens[at], tokens.at(at + 1)
    if "word" not in token and "excluding" not in token:
        return token
    if "closed_at_end" in token and (not after.text or after.text in ".,;!" or "clause" in after):
        return replace(token, tags={"closed": True})
    if "excluding" in token and _ends_a_name(tokens, at):
        return replace(token, tags={"word": "noun"})
    if not token.any("short", "month"):
        return _as_noun(tokens, at)
    goes_on = "word" in after and not after.any("through", "and", "closed", "days", "from")
    if token.text[:1].isupper() and not (token.is_little and goes_on):
        return token
    if "month" in token and any("digits" in tokens.at(at + step) for step in (-2, -1, 1)):
        return token
    return replace(token, tags={"word": True})


def _ends_a_name(tokens: Tokens, at: int) -> bool:
    """Whether the word ends a name. The "Plus" of "Tarif Plus" adds nothing to a price."""
    token, before, after = tokens[at], tokens.at(at - 1), tokens.at(at + 1)
    placed = "word" in before and "unit" not in before and token.text.istitle()
    has_object = after.text[:1].isupper() or "tax" in after
    return placed and token.folded in listed("name_endings") and not has_object


def _as_noun(tokens: Tokens, at: int) -> OracleToken:
    """Return the token, tagged as a noun if it has a capital inside a sentence or in a label."""
    token = tokens[at]
    if not token.text[0].isupper():
        return token
    placed = "word" in tokens.at(at - 1) or tokens.at(at + 1).text == ":"
    if not placed or "word" not in token:
        return token
    return OracleToken(
        token.text, token.folded, token.start, token.end, {**token.tags, "word": "noun"}
    )
