""" "das stimmt nicht", said of an answer from the folder."""

from skills.core.message import Message
from skills.core.storage import Reader
from skills.core.text import words_of
from skills.core.vocabulary import leading_phrase, without_fillers
from skills.workflows import traces
from skills.workflows.traces import Stored

_LONGEST_OPENING = 120


def opens_dispute(text: str) -> bool:
    words = without_fillers(words_of(text[:_LONGEST_OPENING]))
    after_no = words[leading_phrase(words, "no") :]
    return any(leading_phrase(one, "repair_disputes") for one in (words, after_no))


async def disputed(database: Reader, message: Message, request: str | None) -> Stored | None:
    """The sender's own run that the message doubts. `request` is their recent one."""
    request = message.request or request
    if message.forwarded or request is None or not opens_dispute(message.text):
        return None
    run = await traces.of_request(database, message.sender, message.chat, request)
    return run if run and run.trace.finding and not run.trace.escalated_by else None
