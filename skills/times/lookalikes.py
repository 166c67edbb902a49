"""Words that look like a time and may be none: "18 Uhr *10* Brötchen", "*sun* cream".

Where that stays open, the word is left in the text and tagged `maybe_count` or `maybe_day`.
"""

from collections.abc import Sequence
from dataclasses import replace

from skills.times.lexicon import Habits, Tags
from skills.times.tokens import Token, habits_of

_QUARTERS = (15, 30, 45)
_MOST_WORDS_TO_VERB = 8
_DAY_LEADS = ("on", "every", "next", "this", "last", "from", "until", "except", "after_next")
_TIMES = ("numeral", "am", "pm", "oclock", "short_weekday", "weekday", "relative", "daypart")


def without_lookalikes(tokens: Sequence[Token], text: str) -> list[Token]:
    habits, result = habits_of(tokens), list(tokens)
    marks_nouns = habits.capital_nouns and not text[1:].islower()
    for index in range(1, len(tokens) - 1):
        token, after = tokens[index], tokens[index + 1]
        if token.word in habits.homonyms:
            judge = _month if token.has("month") else _weekday
            result[index] = replace(token, tags=judge(tokens, index))
        elif token.has("minute") and not after.tags and after.word and after.gap == " ":
            may_be_noun = not marks_nouns or text[after.start].isupper()
            if may_be_noun and _may_count(tokens, index, habits):
                result[index] = replace(token, tags={"maybe_count": True})
    return result


def _may_count(tokens: Sequence[Token], index: int, habits: Habits) -> bool:
    before, token, after = tokens[index - 1 : index + 2]
    is_plural = after.word.endswith(habits.plural_endings)
    if before.has("oclock", "hour") and not token.has("comma", "ordinal"):
        minute = token.tags["minute"]
        is_zero = before.has("spoken") and before.tags.get("minute") == 0
        return not is_zero and minute in range(10, 60, 5) and (is_plural or minute not in _QUARTERS)
    # "um 2 Brote zu kaufen" says what for.
    following = tokens[index + 2 : index + 2 + _MOST_WORDS_TO_VERB]
    has_purpose = any(_is_infinitive(one.word, habits.infinitive) for one in following)
    return before.has("by") and is_plural and has_purpose and not token.word.startswith("0")


def _is_infinitive(word: str, mark: str) -> bool:
    return bool(mark) and (word == mark or mark in word[2:-3])


def _weekday(tokens: Sequence[Token], index: int) -> Tags:
    before, token, after = tokens[index - 1 : index + 2]
    if _runs_on(after):
        led = before.has("on") and tokens[index - 2].has("addressee", *_TIMES)
        is_day = led or before.has("addressee", "every")
    else:
        is_day = (
            before.has("addressee", "stop", "and", "or", "through", *_DAY_LEADS, *_TIMES)
            or token.has("comma", "dash")
            or after.has("numeral", "daypart", "dash")
        )
    return token.tags if is_day else {"maybe_day": True}


def _month(tokens: Sequence[Token], index: int) -> Tags:
    before, token, after = tokens[index - 1 : index + 2]
    if before.has("addressee", "of", "in", "th", "ordinal", "weekday", *_DAY_LEADS):
        return token.tags
    if before.has("number"):
        is_led = tokens[index - 2].has("addressee", "the", "weekday", *_DAY_LEADS)
        if tokens[index - 2].has("at") and _runs_on(after):
            return {}
        return token.tags if is_led or not _runs_on(after) else {"maybe_day": True}
    if after.has("number") and (_runs_on(tokens[index + 2]) or tokens[index + 2].has("times")):
        return {"maybe_day": True}
    return token.tags


def _runs_on(token: Token) -> bool:
    return token.is_plain and token.gap.isspace()
