"""Renders a reply as text, entities and a keyboard. No markup is parsed, so none is escaped."""

from telegram import InlineKeyboardButton, InlineKeyboardMarkup, InputFile, MessageEntity
from telegram.constants import InlineKeyboardButtonLimit, MessageLimit

from skills.language.reply import File, Reply, Span, Text

# About what a phone shows in one row of buttons without cutting a label.
_ROW_CHARACTERS = 30


def fits(text: Text, *, caption: bool) -> bool:
    limit = MessageLimit.CAPTION_LENGTH if caption else MessageLimit.MAX_TEXT_LENGTH
    # Beyond its limit for entities, Telegram silently drops the formatting.
    return (
        _utf16_length(text.plain) <= limit
        and sum(len(_styles(span)) for span in text.spans) <= MessageLimit.MESSAGE_ENTITIES
    )


def entities_of(text: Text) -> list[MessageEntity]:
    entities = []
    offset = 0
    for span in text.spans:
        if length := _utf16_length(span.text):
            entities += [MessageEntity(style, offset, length) for style in _styles(span)]
        offset += length
    return entities


def keyboard_of(reply: Reply) -> InlineKeyboardMarkup | None:
    buttons = [
        InlineKeyboardButton(button.label, callback_data=data)
        for button in reply.buttons
        # The text stands alone, so a button that Telegram would refuse must not cost the reply.
        if len((data := f"{reply.question or ''}:{button.answer}").encode())
        <= InlineKeyboardButtonLimit.MAX_CALLBACK_DATA
    ]
    if not buttons:
        return None
    if len(buttons) * max(len(button.text) + 3 for button in buttons) <= _ROW_CHARACTERS:
        return InlineKeyboardMarkup.from_row(buttons)
    return InlineKeyboardMarkup.from_column(buttons)


def document_of(file: File) -> InputFile:
    document = InputFile(file.content.encode(errors="backslashreplace"), file.name)
    # The library's own guess depends on the machine's list of types.
    document.mimetype = file.media_type
    return document


def _styles(span: Span) -> list[str]:
    if span.code:
        # Telegram combines code with no other style.
        return [MessageEntity.CODE]
    wanted = {MessageEntity.BOLD: span.bold, MessageEntity.ITALIC: span.italic}
    return [style for style, on in wanted.items() if on]


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
