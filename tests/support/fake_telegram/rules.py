"""What Telegram refuses, in its words."""

import re


class RefusedError(Exception):
    def __init__(self, description, status=400, **parameters):
        super().__init__(description)
        self.status = status
        self.body = {"ok": False, "error_code": status, "description": description}
        if parameters:
            self.body["parameters"] = parameters


def require(condition, otherwise):
    if not condition:
        raise RefusedError(f"Bad Request: {otherwise}")


def utf16_length(text):
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def check_text(text, entities):
    require(text.strip(), "message text is empty")
    require(utf16_length(text) <= 4096, "message is too long")
    _check_entities(text, entities)


def check_document(upload, caption, entities):
    require(upload.content, "file must be non-empty")
    require(utf16_length(caption) <= 1024, "message caption is too long")
    _check_entities(caption, entities)


def _check_entities(text, entities):
    # Stricter than Telegram, which drops the formatting without a word in the next two cases.
    require(len(entities) <= 100, "ENTITIES_TOO_LONG")
    code = {entity["offset"] for entity in entities if entity["type"] == "code"}
    require(all(e["type"] == "code" or e["offset"] not in code for e in entities), "nested code")
    boundaries, position = {0}, 0
    for character in text:
        position += utf16_length(character)
        boundaries.add(position)
    for entity in entities:
        start, end = entity["offset"], entity["offset"] + entity["length"]
        require(start < end and {start, end} <= boundaries, "can't parse entities")


def check_keyboard(rows):
    for row in rows:
        require(len(row) <= 8, "too many buttons in a row")
        for button in row:
            require(button["text"].strip(), "text buttons must not be empty")
            require(1 <= len(button.get("callback_data", "").encode()) <= 64, "BUTTON_DATA_INVALID")


def check_commands(commands, language_code):
    require(re.fullmatch(r"([a-z]{2})?", language_code), "invalid language code specified")
    require(len(commands) <= 100, "BOT_COMMANDS_TOO_MUCH")
    for command in commands:
        require(re.fullmatch(r"[a-z0-9_]{1,32}", command["command"]), "BOT_COMMAND_INVALID")
        require(1 <= len(command["description"]) <= 256, "BOT_COMMAND_DESCRIPTION_INVALID")
