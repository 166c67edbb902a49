"""/gelernt and "mehr"."""

from dataclasses import replace
from datetime import datetime

from bot.commands import weak_examples
from bot.commands.quoting import about
from bot.turns.response import Response
from bot.turns.turn import Turn
from learning.decisions import Command
from learning.lessons import Lesson, Selection
from skills.core.reply import Text
from skills.core.text import fold, shorten
from skills.core.vocabulary import heard

PAGE = 10


def own_lessons(turn: Turn) -> Selection:
    """The sender's lessons that may be shown in this chat."""
    message = turn.message
    return Selection(sender=message.sender, chat=message.chat if message.group else None)


async def learned(turn: Turn, command: Command) -> Response:
    first, *rest = command.argument.split(maxsplit=1) or [""]
    everyone = fold(first) in heard("forget_all")
    sender = await _sender_named(turn, first)
    if not (everyone or sender):
        page = await _page(turn, _searching(turn, own_lessons(turn), command.argument))
        return page.framed(after=await weak_examples.summary(turn, turn.message.sender))
    if not turn.may_administer:
        return turn.answer("access.admins_only")
    selection = Selection(sender=None if everyone else sender, with_inactive=True)
    page = await _page(turn, _searching(turn, selection, "".join(rest)))
    return page.framed(after=await weak_examples.summary(turn, sender) if sender else "")


async def more(turn: Turn, _: Command) -> Response:
    selection = turn.conversation.next_page
    if selection is None or (selection.with_inactive and not turn.may_administer):
        return turn.answer("learned.no_more")
    if not selection.with_inactive:
        # The chat may have become a group, or got a new id, since the last page.
        selection = replace(selection, chat=own_lessons(turn).chat)
    return await _page(turn, selection)


async def _sender_named(turn: Turn, word: str) -> str | None:
    """A full id; or, for an admin, the id of someone in this messenger without its prefix."""
    if word.startswith(("telegram:", "matrix:", f"{turn.message.channel}:")):
        return word
    if not (word and turn.may_administer):
        return None
    sender = f"{turn.message.channel}:{word}"
    known = await turn.services.lessons.page(Selection(sender=sender, with_inactive=True), 1)
    return sender if known else None


def _searching(turn: Turn, selection: Selection, search: str) -> Selection:
    if not search:
        return selection
    skills = tuple(
        skill.key
        for skill in turn.services.all_skills
        if any(fold(search) in fold(name) for name in (skill.key, turn.skill_name(skill.key)))
    )
    return replace(selection, search=search, skills=skills)


async def _page(turn: Turn, selection: Selection) -> Response:
    found = await turn.services.lessons.page(selection, PAGE + 1)
    shown = found[:PAGE]
    next_page = replace(selection, before=shown[-1].id) if len(found) > PAGE else None
    turn.conversation = replace(turn.conversation, next_page=next_page, request_is_last=False)
    if not shown:
        return turn.answer(_nothing(selection))
    if selection.with_inactive:
        count = await turn.services.lessons.count(replace(selection, before=None))
        lines = [turn.say("learned.all", count=count), *(_details(turn, one) for one in shown)]
    else:
        lines = [
            turn.say("learned.here" if selection.chat else "learned.own"),
            *(about(turn, "learned.line", lesson) for lesson in shown),
            turn.say("learned.hint", number=shown[0].id),
        ]
    return Response(Text.join((*lines, turn.say("learned.more") if next_page else "")))


def _nothing(selection: Selection) -> str:
    if selection.search or selection.with_inactive or selection.before:
        return "learned.nothing_found"
    return "learned.nothing_here" if selection.chat else "learned.nothing"


def _details(turn: Turn, lesson: Lesson) -> Text:
    taught = datetime.fromtimestamp(lesson.created_at, turn.zone)
    details = turn.say(
        "learned.details",
        sender=lesson.sender,
        pattern=shorten(lesson.pattern),
        date=taught.strftime(turn.language.catalogue["date_format"]),
    )
    if not lesson.active:
        state = "learned.superseded" if lesson.superseded_by else "learned.forgotten"
        details = Text.join((details, turn.say(state, number=lesson.superseded_by)), " ")
    return Text.join((about(turn, "learned.line", lesson), details))
