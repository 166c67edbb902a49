"""Whether a text names a person or a date, and so may hold for one customer only."""

from skills.language.times.expressions import pieces_of
from skills.language.times.select import tokens_of
from skills.language.vocabulary import is_content, word_list
from skills.language.words import phrase_of, words_of

_LONGEST_CUE = 3


def has_date(text: str) -> bool:
    """Whether it names a day or period, as "vom 3. bis 10." does and "samstags" does not."""
    pieces = pieces_of(tokens_of(text, brief=True), brief=False)
    return any(
        not parts.repeats
        and (parts.without("offset").has_day or parts.says("month", "year", "start", "problem"))
        for parts in (piece.phrase.parts for piece in pieces)
    )


def has_name(text: str) -> bool:
    """Whether a word stands where a name does, as in "Herr X", "Hallo X" or "Ja, X, ..."."""
    words = words_of(text)
    for n, word in enumerate(words):
        if word.is_number or not is_content(word):
            continue
        cues = {phrase_of(words[start:n]) for start in range(max(n - _LONGEST_CUE, 0), n)}
        if cues & word_list("before_name") and (word.text[0].isupper() or text.islower()):
            return True
        is_addressed = word.text[0].isupper() and text[word.end : word.end + 1] in ",.!:"
        if is_addressed and cues & (word_list("greeting") | word_list("before_address")):
            return True
    return False
