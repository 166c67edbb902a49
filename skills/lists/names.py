"""List names: when two spellings name one list, and the word classes in `locales/*/lists.toml`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

from skills.language.locale import LANGUAGES, load_locale
from skills.language.vocabulary import word_list
from skills.language.words import Word, words_of

LONGEST_NAME = 50
# Shorter words differ by their last letter: "Eisliste" is not "Liste Ei".
_STEM = 4
_NO_QUOTES = str.maketrans("", "", '"„“”«»')


@cache
def words_in(*classes: str) -> frozenset[str]:
    return frozenset().union(*(word_list(f"list_{name}") for name in classes))


def is_a(word: Word, *classes: str) -> bool:
    return word.folded in words_in(*classes)


def any_is(words: Iterable[Word], *classes: str) -> bool:
    return any(is_a(word, *classes) for word in words)


def is_filler(word: Word) -> bool:
    return word.folded in word_list("fillers")


@dataclass(frozen=True, slots=True)
class Line:
    """A text and its words, with lookups by word index."""

    text: str
    words: list[Word]

    @classmethod
    def of(cls, text: str) -> "Line":
        return cls(text, words_of(text))

    def __len__(self) -> int:
        return len(self.words)

    def has(self, index: int, *classes: str) -> bool:
        return 0 <= index < len(self) and is_a(self.words[index], *classes)

    def between(self, start: int, end: int) -> str:
        """Return these words as typed, with the quotes, brackets and emoji around them."""
        left = self.words[start - 1].end if start else 0
        return self.text[left : self.words[end].start if end < len(self) else None]

    def skip(self, index: int, *classes: str) -> int:
        """Return the first index from `index` on whose word is no filler and not in `classes`."""
        while self.has(index, *classes) or (index < len(self) and is_filler(self.words[index])):
            index += 1
        return index

    def skip_back(self, start: int, end: int, *classes: str) -> int:
        while end > start and (self.has(end - 1, *classes) or is_filler(self.words[end - 1])):
            end -= 1
        return end


@dataclass(frozen=True, slots=True)
class Name:
    """A list's name: the form that is shown, and the keys by which names are compared."""

    shown: str
    key: str
    """Empty for a bare "die Liste"."""
    unlinked: frozenset[str]
    """The key without the letters that may only link a compound, as in "Geburtstag-s-liste"."""
    private: bool
    foreign: bool
    """It is more likely some other program's list, such as a playlist."""

    @property
    def stem(self) -> str:
        return self.key[:_STEM]

    def fits(self, other: "Name") -> bool:
        return self.key == other.key or self.key in other.unlinked or other.key in self.unlinked


# Finding a list reads the name of each that starts alike, and most are called the same.
@lru_cache(maxsize=256)
def name_of(text: str) -> Name:
    line = Line.of(text)
    start = _after_article(line)
    noun = next((n for n in range(start, len(line)) if head_of(line.words[n]) is not None), None)
    if noun is None:
        head, tail = "", _key(line.words[start:])
    else:
        head = _key(line.words[start:noun]) + (head_of(line.words[noun]) or "")
        tail = _key(line.words[noun + 1 :])
    if noun is not None and not head:
        start = line.skip(noun + 1, "naming", "of", "determiners")
    shown = " ".join(line.between(start, len(line)).translate(_NO_QUOTES).split()).strip(" ,:.!?'")
    unlinked = {head.removesuffix(link) for link in word_list("list_linking")}
    return Name(
        shown=shown[:1].upper() + shown[1:],
        key=_synonyms().get(head, head) + _synonyms().get(tail, tail),
        unlinked=frozenset(part + tail for part in unlinked if len(part) >= _STEM),
        private=any(is_a(word, "private") for word in line.words[:start]),
        foreign=(head or tail) in word_list("list_foreign"),
    )


def head_of(word: Word) -> str | None:
    """Return the first part of a list noun, or None if the word is not a list noun.

    That is "einkaufs" for "Einkaufsliste", and the empty string for "Liste".
    """
    if is_a(word, "nouns", "plurals"):
        return ""
    for ending in words_in("nouns", "plurals"):
        head = word.folded.removesuffix(ending)
        # Not every word in -list or -listen is one: Journalist, Finalisten.
        known = head in _synonyms() or head in words_in("heads", "foreign")
        if head != word.folded and (known or ending in word_list("list_endings")):
            return head
    return None


def is_name(text: str) -> bool:
    """Whether the text has the form of a name: "die Packliste", "Liste Urlaub", "to-do list"."""
    line, name = Line.of(text), name_of(text)
    words = line.words[_after_article(line) :]
    if not (words and name.key) or name.foreign or any_is(words, "plurals"):
        return False
    if head_of(words[-1]) is not None:
        is_one_word = " " not in text[words[0].start : words[-1].end]
        return (
            is_one_word
            or is_well_known(words[:-1])
            or (len(words) == 2 and is_a(words[0], "heads"))
        )
    # Not "Liste anlegen".
    return len(words) == 2 and is_a(words[0], "nouns") and words[1].text[0].isupper()


def is_well_known(words: list[Word]) -> bool:
    return "".join(word.folded for word in words) in _synonyms()


def with_group(text: str) -> tuple[Name, str] | None:
    """Split a text like "Einkaufsliste der Familie" into a list name and a possible group title."""
    line = Line.of(text)
    for index in range(_after_article(line) + 1, len(line)):
        if line.has(index, "of"):
            title = line.skip(index, "of", "determiners", "group")
            return name_of(line.between(0, index)), line.between(title, len(line))
    return None


def names_group(text: str, title: str) -> bool:
    words = {w.folded for w in words_of(text) if not is_a(w, "of", "determiners", "group")}
    return bool(words) and words <= {word.folded for word in words_of(title)}


def _after_article(line: Line) -> int:
    # The "to" of "to-do" is no preposition.
    preposition = line.has(0, "to", "from") and not is_well_known(line.words[:2])
    return line.skip(int(preposition), "determiners", "private")


def _key(words: list[Word]) -> str:
    return "".join(w.folded for w in words if not is_a(w, "determiners", "naming", "of"))


@cache
def _synonyms() -> Mapping[str, str]:
    synonyms: dict[str, str] = {}
    for lines in zip(*(load_locale(c).data["hear"]["list_same"] for c in LANGUAGES), strict=True):
        entries = ",".join(lines).split(",")
        keys = ["".join(word.folded for word in words_of(entry)) for entry in entries]
        synonyms |= dict.fromkeys(keys, keys[0])
    return synonyms
