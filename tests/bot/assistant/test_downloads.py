from dataclasses import replace
from datetime import UTC, datetime

import pytest

from bot.assistant.downloads import Downloads
from bot.channels.base import DownloadError, FileTooLargeError, RetryLaterError
from bot.people.access import Access
from skills.core.message import FileReference, Message

FILE = FileReference(source="1", size=4)
MESSAGE = Message(chat="test:anna", sender="test:anna", text="", at=datetime.now(UTC), file=FILE)


def downloads_with(outcomes):
    async def download(file, most_bytes):
        if isinstance(outcome := outcomes.pop(0), Exception):
            raise outcome
        return outcome

    downloads = Downloads(Access([], ["test:anna"]))
    downloads.messengers["test"] = download
    return downloads


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"sender": "test:stranger", "chat": "test:stranger"}, DownloadError),
        ({"group": True, "addressed": False}, DownloadError),
        ({"file": replace(FILE, size=5)}, FileTooLargeError),
    ],
)
async def test_what_is_refused_is_never_requested(changes, error):
    outcomes = [b"Text"]
    with pytest.raises(error):
        await downloads_with(outcomes).fetch(replace(MESSAGE, **changes), 4)
    assert outcomes == [b"Text"]


async def test_a_short_outage_is_waited_out():
    assert await downloads_with([RetryLaterError("HTTP 502"), b"Text"]).fetch(MESSAGE, 4) == b"Text"
