"""Checks against misreading a time: words that only look like times, and other addressees.

`without_lookalikes` runs before the grammar and removes the time tags of such words. A doubtful
word stays in the text and is tagged `maybe_count` or `maybe_day`, which `leftovers` looks for.
"""

from collections.abc import Sequence
from dataclasses import replace

from skills.language.times.lexicon import Tags, TimeConventions
from skills.language.times.tokens import TimeToken, conventions_of

_QUARTERS = (15, 30, 45)
_MOST_WORDS_TO_VERB = 8
_DAY_LEADS = ("on", "every", "next", "this", "last", "from", "until", "except", "after_next")
_CLOCKS = ("hour", "digital", "dotted", "half", "half_to", "quarter", "three_quarters")
_DATES = ("month", "date", "weekday", "relative")
_FIRST_USUAL_HOUR = 6
_TIMES = ("numeral", "am", "pm", "oclock", "short_weekday", "weekday", "relative", "daypart")


def is_for_someone_else(tokens: Sequence[TimeToken]) -> bool:
    """Whether the request is like "Erinnere Markus morgen an das Paket"."""
    verb = next((n for n, token in enumerate(tokens) if token.has("remind")), None)
    if verb is None or any(token.has("addressee") for token in tokens[verb + 1 :]):
        return False
    person, *rest = tokens[verb + 1 :]
    is_person = person.has("someone", "title") or not person.tags
    is_first = all(token.has("edge", "filler") for token in tokens[:verb])
    return is_first and is_person and any(token.has("topic") for token in rest)


def in_request(tokens: Sequence[TimeToken]) -> list[TimeToken]:
    """Return the tokens with the tags that earlier words of a request give them or take away."""
    result, seen = list(tokens), set[str]()
    last_topic = max((n for n, token in enumerate(tokens) if token.has("topic")), default=0)
    for index in range(1, len(tokens) - 1):
        before, token, after = tokens[index - 1 : index + 2]
        is_last = after.has("stop", "comma")
        is_request = {"addressee", "topic"} <= seen
        sets_alarm = "alarm" in seen and not is_request and not before.has("quarter", "minute")
        if sets_alarm and token.has("for", "to") and after.has(*_CLOCKS):
            # "Wecker auf 6" and "an alarm for 6" name the hour.
            result[index] = replace(token, tags={"at": True, "little": True})
        elif before.has("timer") and token.has("for", "to"):
            result[index] = replace(token, tags={**token.tags, "timer": True})
        elif token.has("holiday") and "addressee" in seen and index - 1 == last_topic:
            # "Erinnere mich morgen an Muttertag" may be about that day.
            if sum(one.has("topic") for one in tokens) == 1:
                result[index] = replace(token, tags={"maybe_day": True})
        elif "becomes" in seen and token.has("number") and is_last and before.has(*_DATES):
            # "Fiete wird morgen drei" has no hour.
            result[index] = replace(token, tags={"text": True})
        seen |= token.tags.keys()
    return result


def without_lookalikes(tokens: Sequence[TimeToken], text: str) -> list[TimeToken]:
    """Return the tokens with quantities and homonyms of day or month names no longer time words."""
    conventions, result = conventions_of(tokens), list(tokens)
    marks_nouns = conventions.capital_nouns and not text[1:].islower()
    for index in range(1, len(tokens) - 1):
        token, after = tokens[index], tokens[index + 1]
        if token.word in conventions.homonyms:
            tags_of = _month_tags if token.has("month") else _weekday_tags
            result[index] = replace(token, tags=tags_of(tokens, index))
        elif _describes_noun(tokens, index) and not conventions.capital_nouns:
            result[index] = replace(token, tags={"maybe_day": True})
        elif token.has("short_title") and after.gap.startswith(".") and not after.tags:
            result[index] = replace(token, tags={"title": True})
        elif token.has("spoken") and token.has("ordinal") and marks_nouns:
            # "am Ersten Miete zahlen" has a day, but "bis zum ersten Schnee" has none.
            if text[token.start].isupper():
                result[index] = replace(token, tags={**token.tags, "nominal": True})
            elif after.is_plain and text[after.start : after.end].istitle():
                result[index] = replace(token, tags={**token.tags, "attributive": True})
        elif token.has("minute") and not after.tags and after.word and after.gap == " ":
            may_be_noun = not marks_nouns or text[after.start].isupper()
            if may_be_noun and _may_count(tokens, index, conventions):
                result[index] = replace(token, tags={"maybe_count": True})
    return result


def _describes_noun(tokens: Sequence[TimeToken], index: int) -> bool:
    """Whether a day or a frequency is an attribute: "the Sunday paper", "my daily pill"."""
    before, token, after = tokens[index - 1 : index + 2]
    is_led = before.has("the", "someone") and not tokens[index - 2].has(*_DAY_LEADS)
    is_noun = _continues_text(after) and not after.has("alarm", "timer")
    return token.has("weekday", "frequency") and is_led and is_noun


def _may_count(tokens: Sequence[TimeToken], index: int, conventions: TimeConventions) -> bool:
    before, token, after = tokens[index - 1 : index + 2]
    is_plural = after.word.endswith(conventions.plural_endings)
    if token.has("dash") and before.has("number"):
        # "morgen 2-3 Brote kaufen"
        return is_plural
    if before.has("oclock", "hour") and not token.has("comma", "ordinal"):
        minute = token.tags["minute"]
        is_zero = before.has("spoken") and before.tags.get("minute") == 0
        return not is_zero and minute in range(10, 60, 5) and (is_plural or minute not in _QUARTERS)
    if before.has("weekday", "relative") and not token.has("comma", "ordinal"):
        # "morgen 9 Zahnarzt"
        return not is_plural and token.tags["minute"] in range(_FIRST_USUAL_HOUR, 24)
    # "um 2 Brote zu kaufen" states a purpose, not a time.
    following = tokens[index + 2 : index + 2 + _MOST_WORDS_TO_VERB]
    has_purpose = any(_is_infinitive(one.word, conventions.infinitive) for one in following)
    return before.has("by") and is_plural and has_purpose and not token.word.startswith("0")


def _is_infinitive(word: str, mark: str) -> bool:
    return bool(mark) and (word == mark or mark in word[2:-3])


def _weekday_tags(tokens: Sequence[TimeToken], index: int) -> Tags:
    before, token, after = tokens[index - 1 : index + 2]
    if _continues_text(after):
        led = before.has("on") and tokens[index - 2].has("addressee", *_TIMES)
        is_day = led or before.has("addressee", "every")
    else:
        is_day = (
            before.has("addressee", "stop", "and", "or", "through", *_DAY_LEADS, *_TIMES)
            or token.has("comma", "dash")
            or after.has("numeral", "daypart", "dash")
        )
    return token.tags if is_day else {"maybe_day": True}


def _month_tags(tokens: Sequence[TimeToken], index: int) -> Tags:
    before, token, after = tokens[index - 1 : index + 2]
    if before.has("addressee", "of", "in", "th", "ordinal", "weekday", *_DAY_LEADS):
        return token.tags
    if before.has("number"):
        is_led = tokens[index - 2].has("addressee", "the", "weekday", *_DAY_LEADS)
        if tokens[index - 2].has("at") and _continues_text(after):
            return {}
        return token.tags if is_led or not _continues_text(after) else {"maybe_day": True}
    if after.has("number") and (
        _continues_text(tokens[index + 2]) or tokens[index + 2].has("times")
    ):
        return {"maybe_day": True}
    return token.tags


def _continues_text(token: TimeToken) -> bool:
    return token.is_plain and token.gap.isspace()
