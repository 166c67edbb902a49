"""The real assistant on a real database file, in-process, with a clock that the test moves."""

import contextlib
from datetime import UTC, datetime, timedelta

from bot.app import open_app
from bot.config.loader import Config
from bot.config.schema import Settings
from bot.delivery.reminders import ReminderQueue
from bot.people.access import Access
from bot.repair.round import RepairRounds
from skills.core.message import Attachment, FileReference, Message

START = datetime(2026, 3, 25, 13, 0, tzinfo=UTC)


def config_for(folder, **settings):
    learning = {"encoder": "none"} | settings.pop("learning", {})
    return Config(Settings.model_validate(settings | {"learning": learning}), folder)


class ScriptedTranscriber:
    """Hears the text that the "audio" holds."""

    is_installed = True
    words = ()

    async def download(self, file, most_bytes):
        return file.source.encode()

    async def transcribe(self, audio, media_type, language, words):
        self.words = words
        return audio.decode()


class Talk:
    """`admin` is an admin, `anna`, `anna2` and `ben` are let in, each `guest...` is a guest."""

    def __init__(self, folder, skills=(), encoder=None, staff=(), **settings):
        self.encoder = encoder
        self.config = config_for(folder, **settings)
        self.now = START
        self.staff = staff
        self._skills = skills
        self._running = contextlib.AsyncExitStack()

    async def __aenter__(self):
        access = Access(
            ["test:admin"],
            ["test:anna", "test:anna2", "test:ben", "test:anonymous"],
            ["test:guest", "test:guest*"],
            self.staff,
        )
        self.app = await self._running.enter_async_context(
            open_app(self.config, access, self._skills)
        )
        self.reminder_queue = ReminderQueue(self.app.services)
        if self.encoder:
            await self.app.use(self.encoder)
        if self.app.folder:
            await self.app.folder.settled()
        return self

    async def __aexit__(self, *_):
        await self._running.aclose()

    async def restart(self):
        await self.__aexit__()
        await self.__aenter__()

    async def say(self, text, sender="anna", group=None, **fields):
        self.now += timedelta(seconds=5)
        message = Message(
            sender=f"test:{sender}",
            chat=f"test:{group or sender}",
            group=bool(group),
            title=(group or "").title(),
            text=text,
            **{"at": self.now, "name": sender.title()} | fields,
        )
        return await self.app.assistant.answer(message)

    async def speak(self, text, *where, **fields):
        """A voice message in which a scripted transcriber hears this text."""
        services = self.app.services
        services.transcriber = ScriptedTranscriber()
        services.downloads.messengers["test"] = services.transcriber.download
        voice = {"attachment": Attachment.VOICE, "file": FileReference(source=text)}
        return await self.say(fields.pop("caption", ""), *where, **voice | fields)

    async def repair(self):
        """One round of the repair loop. Returns its reports."""
        return [report for _, report in await RepairRounds(self.app.assistant).run()]

    async def due(self):
        """The reminders that have fallen due, as if a messenger had accepted each."""
        return await self.reminder_queue.take_all("test", self.now)

    async def leave(self, sender, group):
        async with self.app.database.transaction() as writer:
            sql = "DELETE FROM members WHERE sender = ? AND chat = ?"
            await writer.execute(sql, f"test:{sender}", f"test:{group}")

    async def column(self, sql):
        return [row[0] for row in await self.app.database.rows(sql)]
