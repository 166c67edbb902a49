"""Turns an admitted voice message into a message with text, before it is routed."""

import logging
from dataclasses import replace
from functools import partial

from bot.assistant import own_words
from bot.assistant.response import Response, Status
from bot.assistant.services import Services
from bot.assistant.turn import Turn
from bot.channels.base import DownloadError, FileTooLargeError
from bot.people.limits import RateLimit, RateStatus
from bot.speech.transcriber import (
    MOST_MEGABYTES,
    MOST_PER_MINUTE,
    MOST_SECONDS,
    MOST_WAITING,
    Problem,
    SpeechError,
    Transcriber,
)
from learning.utterances import swap_in
from skills.core.message import MAX_TEXT_LENGTH, Attachment, FileReference
from skills.language.dictation import as_written
from skills.language.words import storable, with_replaced, words_of

log = logging.getLogger(__name__)


class Hearing:
    """Checks the limits on voice messages, downloads them and has them transcribed."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._rate = RateLimit(MOST_PER_MINUTE)
        self._waiting = 0

    async def hear(self, turn: Turn, *, limited: bool) -> Response | None:
        """Put a voice message's words into `turn.message`, or return the reply that says why not.

        Any other message stays as it is.
        """
        message, transcriber = turn.message, self._services.transcriber
        is_unheard = message.attachment is Attachment.VOICE and message.transcript is None
        is_wanted = message.addressed and not message.text.startswith(("/", "!"))
        is_admitted = self._services.access.allows(message.origin.sender, message.origin.chat)
        if not (transcriber and message.file and is_unheard and is_wanted and is_admitted):
            return None
        try:
            self._check(turn, transcriber, message.file, limited=limited)
            heard = await self._transcript(turn, transcriber, message.file)
        except SpeechError as error:
            if str(error):
                log.warning("Could not hear a voice message in %s: %s", message.chat, error)
            # The staff can listen to it instead.
            is_deaf = error.problem in (Problem.NOT_INSTALLED, Problem.UNAVAILABLE)
            return None if turn.guest and is_deaf else _refusal(turn, error.problem)
        turn.message = replace(message, text=f"{message.text} {heard}".strip(), transcript=heard)
        return None

    def _check(
        self, turn: Turn, transcriber: Transcriber, file: FileReference, *, limited: bool
    ) -> None:
        if not transcriber.is_installed:
            raise SpeechError(Problem.NOT_INSTALLED, "the extra `voice` is not installed")
        if (file.seconds or 0) > MOST_SECONDS:
            raise SpeechError(Problem.TOO_LONG)
        if limited and self._rate.take(turn.message) is not RateStatus.FINE:
            raise SpeechError(Problem.TOO_FAST)
        if self._waiting >= MOST_WAITING:
            raise SpeechError(Problem.BUSY)

    async def _transcript(self, turn: Turn, transcriber: Transcriber, file: FileReference) -> str:
        services, message, language = self._services, turn.message, turn.language.code
        self._waiting += 1
        try:
            audio = await services.downloads.fetch(message, MOST_MEGABYTES * 1_000_000)
            misheard = await services.lessons.mishearings(message.sender)
            words = await own_words.of(services.database, message)
            heard = await transcriber.transcribe(audio, file.media_type, language, words)
        except FileTooLargeError:
            raise SpeechError(Problem.TOO_LONG) from None
        except DownloadError:
            raise SpeechError(Problem.NOT_DOWNLOADED) from None
        finally:
            self._waiting -= 1
        # Nobody can say a slash, so what an endpoint heard is never a command.
        text = as_written(storable(heard[: MAX_TEXT_LENGTH + 1]), language).lstrip("/! ")
        if not words_of(text):
            raise SpeechError(Problem.NO_SPEECH)
        # A correction names the misheard word on purpose.
        if message.forwarded or swap_in(text):
            return text
        for lesson in misheard:
            if with_replaced(text, {lesson.text: lesson.says}) != text:
                turn.writes.append(partial(services.lessons.count_hit, number=lesson.id))
        return with_replaced(text, {lesson.text: lesson.says for lesson in misheard})


def _refusal(turn: Turn, problem: Problem) -> Response:
    limits = {"minutes": MOST_SECONDS // 60, "megabytes": MOST_MEGABYTES, "most": MOST_PER_MINUTE}
    return Response(turn.say(f"voice.{problem}", **limits), Status.ERROR)
