"""The public API for plug-ins: this module and `gemerkt.testing`. All else is private.

from gemerkt import skill

@skill("Verdoppeln", rules=["verdopple {number}"], risk=0)
def double(number: int) -> str:
    return str(2 * number)
"""

from skills.external.plugin import Context, SkillError, skill
from skills.language.reply import Span as _Span
from skills.language.reply import Text

__all__ = ["Context", "SkillError", "Text", "bold", "code", "italic", "skill"]


def bold(text: str) -> Text:
    return Text((_Span(text, bold=True),))


def italic(text: str) -> Text:
    return Text((_Span(text, italic=True),))


def code(text: str) -> Text:
    return Text((_Span(text, code=True),))
