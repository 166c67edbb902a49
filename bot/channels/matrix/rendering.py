"""From a reply to the content of a room event."""

import html
import json

from bot.channels.base import Outgoing
from bot.channels.matrix.events import PREFIX, Json
from skills.core.reply import Span, Text

# An event holds 65,536 bytes. Encryption adds a third, and the envelope takes its share.
MOST_CONTENT_BYTES = 44_000


def content_of(outgoing: Outgoing) -> Json:
    content = _notice(outgoing.reply.text) | placement_of(outgoing)
    if outgoing.notify:
        # A notice never notifies.
        mention = {"user_ids": [outgoing.notify.removeprefix(PREFIX)]}
        content |= {"msgtype": "m.text", "m.mentions": mention}
    return content


def placement_of(outgoing: Outgoing) -> Json:
    """The part of the content that puts it in its thread, and under what it replies to."""
    relation = _relation(outgoing.thread, outgoing.reply_to)
    return {"m.relates_to": relation} if relation else {}


def fits(text: Text) -> bool:
    """What gets encrypted is JSON in ASCII, where `ü` takes six bytes."""
    return len(json.dumps(_notice(text))) <= MOST_CONTENT_BYTES


def _notice(text: Text) -> Json:
    return {
        "msgtype": "m.notice",
        "body": text.plain,
        "format": "org.matrix.custom.html",
        "formatted_body": "".join(map(_html, text.spans)),
        # Without it, an echoed "@room" or a name in the text notifies people.
        "m.mentions": {},
    }


def _html(span: Span) -> str:
    markup = html.escape(span.text, quote=False).replace("\n", "<br>")
    for tag, wanted in (("code", span.code), ("em", span.italic), ("strong", span.bold)):
        if wanted:
            markup = f"<{tag}>{markup}</{tag}>"
    return markup


def _relation(thread: str, reply_to: str | None) -> Json:
    if thread:
        return {
            "rel_type": "m.thread",
            "event_id": thread,
            "is_falling_back": not reply_to,
            "m.in_reply_to": {"event_id": reply_to or thread},
        }
    return {"m.in_reply_to": {"event_id": reply_to}} if reply_to else {}
