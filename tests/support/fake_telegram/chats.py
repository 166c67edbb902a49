"""The fake's chats, the people in them, and what they see of the bot."""

import asyncio
import itertools
import re
import time
from dataclasses import dataclass

from tests.support.fake_telegram.rules import utf16_length

PATIENCE = 20

_COMMAND_OR_MENTION = re.compile(r"(?<![\w/@])(?:(?P<command>/\w+(?:@\w+)?)|@\w+)", re.ASCII)


@dataclass(frozen=True)
class Sent:
    """A message from the bot."""

    chat: "Chat"
    message: dict
    parameters: dict

    @property
    def text(self):
        return self.message.get("text") or self.message["caption"]

    @property
    def file(self):
        """With `name` and `content`, if the message is a document."""
        return self.parameters.get("document")

    @property
    def rows(self):
        return self.message.get("reply_markup", {}).get("inline_keyboard", [])

    @property
    def buttons(self):
        return {button["text"]: button["callback_data"] for row in self.rows for button in row}

    @property
    def styled(self):
        """(style, text) for each entity."""
        units = self.text.encode("utf-16-le")
        return [
            (e["type"], units[2 * e["offset"] :][: 2 * e["length"]].decode("utf-16-le"))
            for e in self.message.get("entities") or self.message.get("caption_entities", ())
        ]


class Chat:
    def __init__(self, number, kind):
        self.number = number
        self.kind = kind
        self.id = f"telegram:{number}"
        self.messages = {}
        self.topics = set()
        self.closed_topics = set()
        self.members = set()
        self.sent = []
        self.blocked = False
        self.moved_to = None
        self._unread = asyncio.Queue()

    async def reply(self):
        """The bot's next message that has not been read yet."""
        return await asyncio.wait_for(self._unread.get(), PATIENCE)

    def open_topic(self, user):
        opening = self.post(user, forum_topic_created={"name": "Lager", "icon_color": 7322096})
        self.topics.add(opening["message_id"])
        return opening["message_id"]

    def post(self, user, *, reply_to=None, topic=None, **fields):
        message = {
            "message_id": len(self.messages) + 1,
            "date": int(time.time()),
            "chat": {"id": self.number, "type": self.kind},
            "from": user,
        }
        if parent := reply_to or self.messages.get(topic):
            message["reply_to_message"] = {
                key: value for key, value in parent.items() if key != "reply_to_message"
            }
        if topic:
            message |= {"message_thread_id": topic, "is_topic_message": True}
        elif parent and self.kind == "supergroup":
            message["message_thread_id"] = parent["message_id"]
        message |= fields
        self.messages[message["message_id"]] = message
        return message

    def show(self, message, parameters):
        self.sent.append(Sent(self, message, parameters))
        self._unread.put_nowait(self.sent[-1])


class Person:
    def __init__(self, telegram, chat):
        self.chat = chat
        """The private chat with the bot."""
        self.id = chat.id
        self.user = {"id": chat.number, "is_bot": False, "first_name": f"Person {chat.number}"}
        self._telegram = telegram
        self._presses = itertools.count(1)

    def say(self, text=None, *, chat=None, reply_to=None, **fields):
        """Returns the message. `fields` are `topic` or the Bot API's own, such as `photo`."""
        if text is not None:
            fields = {"text": text, "entities": _entities(text)} | fields
        if "caption" in fields:
            fields["caption_entities"] = _entities(fields["caption"])
        parent = reply_to.message if isinstance(reply_to, Sent) else reply_to
        message = (chat or self.chat).post(self.user, reply_to=parent, **fields)
        if self._telegram.lets_bot_see(message):
            self._telegram.push(message=message)
        return message

    async def ask(self, text=None, *, chat=None, **fields):
        """Say it, and wait for the bot's reply."""
        self.say(text, chat=chat, **fields)
        return await (chat or self.chat).reply()

    def press(self, sent, label, **fields):
        """Press the first button whose label holds `label`; returns the callback query's id."""
        query = {
            "id": f"{self.chat.number}{next(self._presses):06}",
            "from": self.user,
            "chat_instance": str(sent.chat.number),
            "message": sent.message,
            "data": next(data for text, data in sent.buttons.items() if label in text),
        }
        self._telegram.open_presses.add(query["id"])
        self._telegram.push(callback_query=query | fields)
        return query["id"]


def _entities(text):
    return [
        {
            "type": "bot_command" if match["command"] else "mention",
            "offset": utf16_length(text[: match.start()]),
            "length": len(match[0]),
        }
        for match in _COMMAND_OR_MENTION.finditer(text)
    ]
