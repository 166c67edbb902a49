"""Uploading a file, and the content of the event that shows it."""

from nio.crypto.attachments import encrypt_attachment

from bot.channels.matrix.client import Client
from bot.channels.matrix.events import Json
from skills.core.reply import File

MEDIA_TYPE = "application/json"


async def upload(client: Client, file: File, *, encrypted: bool) -> Json:
    data = file.content.encode(errors="backslashreplace")
    content: Json = {
        "msgtype": "m.file",
        "body": file.name,
        "filename": file.name,
        "info": {"mimetype": MEDIA_TYPE, "size": len(data)},
        "m.mentions": {},
    }
    if not encrypted:
        return content | {"url": await client.store_media(data, MEDIA_TYPE)}
    # The key, the name and the type travel only inside the encrypted event.
    ciphertext, keys = encrypt_attachment(data)
    address = await client.store_media(ciphertext, "application/octet-stream")
    return content | {"file": keys | {"url": address}}
