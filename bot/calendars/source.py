"""Fetches a feed from its file or URL. No error quotes the address, which is often its password."""

import asyncio
import os.path
import re
from pathlib import Path

from bot.config.calendar_schema import FeedSettings
from skills.documents.text import DocumentError, read_bytes
from skills.reminders.ics_reader import MAX_BYTES, TOO_LARGE

DOWNLOAD_SECONDS = 20
_MOST_REDIRECTS = 5


async def fetch(feed: FeedSettings, folder: Path) -> bytes:
    """Return the feed's content. A file is relative to `folder`. Raises `DocumentError`."""
    source = feed.source.get_secret_value()
    if feed.is_url:
        return await _download(re.sub(r"(?i)^webcals?:", "https:", source))
    return await asyncio.to_thread(_read, source, folder)


def _read(name: str, folder: Path) -> bytes:
    # Unlike Path.expanduser, this leaves an unknown "~name" alone instead of raising.
    path = folder / os.path.expanduser(name)  # noqa: PTH111
    if not os.path.isfile(path):  # noqa: PTH113
        raise DocumentError("is no file; a path counts from the folder of the config")
    return read_bytes(path)


async def _download(url: str) -> bytes:
    import httpx2

    from skills.external.response_limit import ResponseTooLargeError, response_limit

    try:
        client = await asyncio.to_thread(
            httpx2.AsyncClient,
            timeout=None,
            trust_env=False,
            follow_redirects=True,
            max_redirects=_MOST_REDIRECTS,
            event_hooks={"response": [response_limit(MAX_BYTES)]},
        )
        async with client, asyncio.timeout(DOWNLOAD_SECONDS):
            response = await client.get(url)
    except TimeoutError:
        raise DocumentError(f"did not arrive within {DOWNLOAD_SECONDS} seconds") from None
    except ResponseTooLargeError:
        raise DocumentError(TOO_LARGE) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, OSError) as error:
        raise DocumentError(f"cannot be fetched ({type(error).__name__})") from None
    if not response.is_success:
        raise DocumentError(f"cannot be fetched (HTTP status {response.status_code})")
    return bytes(response.content)
