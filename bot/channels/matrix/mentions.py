"""Whether a message mentions the bot, and its text without the mention."""

import html
import re
from urllib.parse import unquote

from bot.channels.matrix.events import Json, object_at, text_at

_PILL = re.compile(
    r"""<a\s[^<>]*?href=["']https://matrix\.to/#/([^"'?<>]+)[^<>]*>([^<]*)</a>""", re.IGNORECASE
)
_MARKDOWN_PILL = re.compile(r"\[[^\[\]\n]*\]\(https://matrix\.to/#/([^\s()?]+)[^\s()]*\)")
# A name ends where no longer word, and no longer server name, goes on.
_END = r"(?![\w-]|[.:'’]\w)"


def without_mention(text: str, content: Json, user: str, name: str, *, group: bool) -> str | None:
    """The text less the mention of this user, or None if it does not mention them."""
    for link in _MARKDOWN_PILL.finditer(text):
        if unquote(link[1]) == user:
            return _cut(text, link)
    label = _pill_label(content, user)
    listed = object_at(content, "m.mentions").get("user_ids")
    marked = label is not None or (isinstance(listed, list) and user in listed)

    names = "|".join(re.escape(each) for each in (user, label, name) if each)
    # In a private chat nobody needs to call the bot, so there its name may just be a word.
    end = _END if marked or group else _END + r"(?=[:,])"
    if leading := re.match(rf"\s*@?(?:{names}){end}", text, re.IGNORECASE):
        return _cut(text, leading)
    if not marked:
        return None
    spellings = "|".join(re.escape(each) for each in (user, label, name and f"@{name}") if each)
    inside = re.search(rf"(?<!\w)@?(?:{spellings}){_END}", text)
    return _cut(text, inside) if inside else text


def _pill_label(content: Json, user: str) -> str | None:
    own_words = text_at(content, "formatted_body").rpartition("</mx-reply>")[2]
    for target, label in _PILL.findall(own_words):
        if unquote(target) == user:
            return html.unescape(label).strip()
    return None


def _cut(text: str, mention: re.Match[str]) -> str:
    before, after = text[: mention.start()].rstrip(" ,"), text[mention.end() :]
    if after.startswith((":", ",")):
        after = after[1:]
    return (before + after).strip()
