"""The public API for plug-ins: this module and `gemerkt.testing`. All else is private.

from gemerkt import skill

@skill("Verdoppeln", rules=["verdopple {number}"], risk=0)
def double(number: int) -> str:
    return str(2 * number)
"""

from skills.core.reply import Span as _Span
from skills.core.reply import Text
from skills.external.plugin import skill
from skills.external.plugin_call import Context, SkillError

__all__ = ["Context", "SkillError", "Text", "bold", "code", "italic", "skill"]


def bold(text: str) -> Text:
    return Text((_Span(text, bold=True),))


def italic(text: str) -> Text:
    return Text((_Span(text, italic=True),))


def code(text: str) -> Text:
    return Text((_Span(text, code=True),))
