"""The words that a sender is likely to say: their lessons, lists, and the names in their texts."""

from itertools import accumulate, chain, zip_longest

from skills.core.message import Message
from skills.core.storage import Reader
from skills.language.vocabulary import is_content
from skills.language.words import fold, shorten, words_of

# Whisper reads about 220 tokens of a prompt, and a rare word takes one for every two letters.
_MOST_CHARACTERS = 400
_LONGEST = 40
_NEWEST = "ORDER BY id DESC LIMIT 40"
# A word of the prompt may turn up in the reply, so a group gets only what was written there.
_LESSONS = (
    "SELECT iif(kind = 'heard', says, text) FROM lessons"
    f" WHERE active AND sender = ?1 AND (chat = ?2 OR NOT ?3) {_NEWEST}"
)
_LISTS = f"SELECT name FROM lists WHERE chat = ? AND removed_at IS NULL {_NEWEST}"
_ITEMS = (
    "SELECT text FROM list_items"
    f" WHERE list IN (SELECT id FROM lists WHERE chat = ? AND removed_at IS NULL) {_NEWEST}"
)
_TEXTS = [
    f"SELECT substr(text, 1, 200) FROM {table} WHERE chat = ? {_NEWEST}"
    for table in ("notes", "reminders")
]


async def of(database: Reader, message: Message) -> list[str]:
    """Return the newest words of each kind in turn, as many as a prompt can hold."""

    async def column(sql: str, *parameters: object) -> list[str]:
        return [row[0] for row in await database.rows(sql, *parameters)]

    chat = message.chat
    kinds = [await column(_LESSONS, message.sender, chat, message.group)]
    kinds += [await column(sql, chat) for sql in (_LISTS, _ITEMS)]
    kinds += [_names_in(await column(sql, chat)) for sql in _TEXTS]
    in_turn = filter(None, chain.from_iterable(zip_longest(*kinds)))
    words = list({fold(word): shorten(word) for word in in_turn if len(word) <= _LONGEST}.values())
    ends = accumulate(len(word) + 2 for word in words)
    return [word for word, end in zip(words, ends, strict=True) if end <= _MOST_CHARACTERS]


def _names_in(texts: list[str]) -> list[str]:
    words = (word for text in texts for word in words_of(text) if is_content(word))
    return [word.text for word in words if word.text.isalpha() and word.text.istitle()]
