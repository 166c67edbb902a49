"""Splits a text into sentences."""

import regex

from skills.language.calendar import short_weekdays
from skills.language.vocabulary import word_list
from skills.language.words import fold

_MARK = regex.compile(r"""(?P<mark>[.!?])["“”»«)\]]*+[^\S\n]++(?=["„“»«(]?(?P<next>.))|\n""")
_BEFORE = regex.compile(r"(?r)(?P<ordinal>(?<![\w,:])\d\d?)|[\p{L}\p{M}]*+")
_AFTER = regex.compile(r"""[\s"„“”»«()*_]{0,8}+(?P<word>\w{0,30}+)(?P<dot>\.?)""")


def split_sentences(text: str, *, any_case: bool = False) -> list[str]:
    """Return the sentences, each a substring of the text. A line break also ends a sentence.

    With `any_case`, as for chat messages, a sentence need not begin with a capital or a digit.
    """
    ends = [found.end() for found in _MARK.finditer(text) if _is_end(found, any_case=any_case)]
    pieces = (text[a:b].strip() for a, b in zip([0, *ends], [*ends, None], strict=True))
    return list(filter(None, pieces))


def is_full_stop(text: str, at: int, *, in_doubt: bool = False) -> bool:
    """Whether the dot at this index ends a sentence, not an abbreviation, initial or ordinal.

    Returns `in_doubt` where either may be meant, as in "Vitamin D. Morgen" or "um 8. Dann".
    """
    before, after = _BEFORE.match(text, 0, at), _AFTER.match(text, at + 1)
    assert before
    assert after
    word, following = fold(before[0]), after["word"]
    is_capital = following[:1].isupper()
    is_initial = len(following) == 1 and after["dot"]
    if is_capital and not is_initial and fold(following) in word_list("function_words"):
        return True
    if word in word_list("abbreviations"):
        return False
    if word in short_weekdays() and (before[0].istitle() or not is_capital):
        return in_doubt and is_capital
    if word in word_list("doubtful_abbreviations"):
        return in_doubt and is_capital
    return in_doubt if before["ordinal"] or len(before[0]) == 1 else True


def _is_end(found: regex.Match[str], *, any_case: bool) -> bool:
    if not found["mark"]:
        return True
    if not (any_case or found["next"].isupper() or found["next"].isdigit()):
        return False
    return found["mark"] != "." or is_full_stop(found.string, found.start())
