"""The commands that list, forget and restore lessons and weak examples.

They are /gelernt, /mehr, /vergiss, /wiederherstellen and /beispiele. A reply in a group never
quotes what was written in another chat.
"""

from dataclasses import replace
from datetime import datetime

from bot.assistant import journal
from bot.assistant.questions import ask_confirmation, cancel
from bot.assistant.response import Response
from bot.assistant.teaching import meaning_of_lesson, phrase_of_lesson
from bot.assistant.turn import Turn
from bot.people import profiles
from learning.decisions import Command
from learning.dialogue import CommandConfirmation, LessonQuery
from learning.lessons import Lesson
from learning.requests import Request
from learning.similarity import examples
from learning.similarity.examples import Example, Origin
from skills.language.numbers import read_choice
from skills.language.reply import Text
from skills.language.vocabulary import phrases, without_fillers, word_list
from skills.language.words import fold, phrase_of, shorten, words_of

PAGE = 10
FORGET_ALL = "forget_all"


def may_quote(turn: Turn, source: Lesson | Example) -> bool:
    """Whether the text may be shown here. A group sees only what was written in that group."""
    return not turn.message.group or source.chat == turn.message.chat


def quoted(turn: Turn, source: Lesson | Example) -> Text:
    key = "lesson.text" if may_quote(turn, source) else "lesson.elsewhere"
    return turn.say(key, text=shorten(source.text))


def describe_lesson(turn: Turn, key: str, lesson: Lesson, *, quote: bool = False) -> Text:
    """Return the locale's text `key`, filled in with the lesson's details.

    With `quote` its words are shown in any chat, as those of a shared lesson may be.
    """
    is_shown = quote or may_quote(turn, lesson)
    phrase = turn.say(
        "lesson.text" if is_shown else "lesson.elsewhere", text=shorten(phrase_of_lesson(lesson))
    )
    return turn.say(
        key,
        number=lesson.id,
        text=phrase,
        skill=meaning_of_lesson(turn, lesson) if is_shown else turn.skill_name(lesson.skill),
        count=lesson.hits,
        sender=lesson.sender,
    )


def _own_lessons(turn: Turn) -> LessonQuery:
    """Return a query for the sender's lessons that may be shown in this chat."""
    message = turn.message
    return LessonQuery(sender=message.sender, chat=message.chat if message.group else None)


async def list_lessons(turn: Turn, command: Command) -> Response:
    first, *rest = command.argument.split(maxsplit=1) or [""]
    everyone = fold(first) in word_list("forget_all")
    sender = await _sender_named(turn, first)
    if not (everyone or sender):
        page = await _page(turn, _with_search(turn, _own_lessons(turn), command.argument))
        page = page.framed(after="" if command.argument else await _shared_lessons(turn))
        return page.framed(after=await _examples_summary(turn, turn.message.sender))
    if not turn.may_administer:
        return turn.answer("access.admins_only")
    query = LessonQuery(sender=None if everyone else sender, with_inactive=True)
    page = await _page(turn, _with_search(turn, query, "".join(rest)))
    return page.framed(after=await _examples_summary(turn, sender) if sender else "")


async def list_more(turn: Turn, _: Command) -> Response:
    query = turn.conversation.next_page
    if query is None or (query.with_inactive and not turn.may_administer):
        return turn.answer("learned.no_more")
    if not query.with_inactive:
        # The chat may have become a group, or got a new id, since the last page.
        query = replace(query, chat=_own_lessons(turn).chat)
    return await _page(turn, query)


async def _shared_lessons(turn: Turn) -> Text:
    shared = await turn.services.lessons.shared_with(turn.message.sender, turn.message.chat, PAGE)
    lines = [
        describe_lesson(turn, "learned.line", lesson, quote=True)
        for lesson in shared
        if lesson.has_skills_in(turn.routing.registry)
    ]
    return Text.join((turn.say("learned.shared"), *lines)) if lines else Text()


async def _sender_named(turn: Turn, word: str) -> str | None:
    """Return the sender id that the word names, or None.

    An admin may leave out the prefix for someone on the same messenger.
    """
    if word.startswith(("telegram:", "matrix:", f"{turn.message.channel}:")):
        return turn.services.links.person_of(word)
    if not (word and turn.may_administer):
        return None
    sender = turn.services.links.person_of(f"{turn.message.channel}:{word}")
    found = await turn.services.lessons.page(LessonQuery(sender=sender, with_inactive=True), 1)
    return sender if found else None


def _with_search(turn: Turn, query: LessonQuery, search: str) -> LessonQuery:
    if not search:
        return query
    skills = tuple(
        skill.key
        for skill in turn.services.all_skills
        if any(fold(search) in fold(name) for name in (skill.key, turn.skill_name(skill.key)))
    )
    return replace(query, search=search, skills=skills)


async def _page(turn: Turn, query: LessonQuery) -> Response:
    found = await turn.services.lessons.page(query, PAGE + 1)
    shown = found[:PAGE]
    next_page = replace(query, before=shown[-1].id) if len(found) > PAGE else None
    turn.conversation = replace(turn.conversation, next_page=next_page, request_is_last=False)
    if not shown:
        return turn.answer(_empty_page_key(query))
    if query.with_inactive:
        count = await turn.services.lessons.count(replace(query, before=None))
        lines = [turn.say("learned.all", count=count), *(_details(turn, one) for one in shown)]
    else:
        lines = [
            turn.say("learned.here" if query.chat else "learned.own"),
            *(describe_lesson(turn, "learned.line", lesson) for lesson in shown),
            turn.say("learned.hint", number=shown[0].id),
        ]
    return Response(Text.join((*lines, turn.say("learned.more") if next_page else "")))


def _empty_page_key(query: LessonQuery) -> str:
    if query.search or query.with_inactive or query.before:
        return "learned.nothing_found"
    return "learned.nothing_here" if query.chat else "learned.nothing"


def _details(turn: Turn, lesson: Lesson) -> Text:
    taught = datetime.fromtimestamp(lesson.created_at, turn.zone)
    details = turn.say(
        "learned.details",
        sender=lesson.sender,
        pattern=shorten(lesson.meaning.parsed.shown),
        date=taught.strftime(turn.language.data["date_format"]),
    )
    if not lesson.active:
        state = "learned.superseded" if lesson.superseded_by else "learned.forgotten"
        details = Text.join((details, turn.say(state, number=lesson.superseded_by)), " ")
    return Text.join((describe_lesson(turn, "learned.line", lesson), details))


async def forget(turn: Turn, command: Command) -> Response:
    words = without_fillers(words_of(command.argument))
    if not words or phrase_of(words) in phrases("forget_that"):
        return await _forget_that(turn, gives_up=phrase_of(words) in phrases("never_mind"))
    if phrase_of(words) in phrases("forget_all"):
        return await _ask_about_all(turn)
    if phrase_of(words) in phrases("forget_examples"):
        return await _forget_examples(turn)
    if (number := read_choice(words)) is None:
        return turn.answer("forget.usage")
    lesson = await turn.services.lessons.numbered(number)
    # Other people's entries need the slash command, so that a mistyped number in a sentence
    # cannot make an admin forget one.
    anyones = command.slash and turn.may_administer
    forgotten = lesson is None or not (lesson.active or lesson.superseded_by)
    if lesson is None or forgotten or not (anyones or lesson.sender == turn.message.sender):
        return turn.answer("forget.unknown", number=number)
    return await _forget(turn, lesson)


async def forget_all(turn: Turn, command: Command) -> Response:
    """Forget the sender's lessons, once confirmed.

    The argument limits this to the lessons that the question counted.
    """
    lessons, sender, before = turn.services.lessons, turn.message.sender, int(command.argument)
    count = await lessons.count(LessonQuery(sender=sender, before=before))
    turn.writes.append(lambda writer: lessons.forget_all(writer, sender, before))
    weak = await _count_examples(turn)
    entries = turn.say("forget.all", count=count) if count or not weak else ""
    weak_line = turn.say("examples.forgotten", count=weak) if weak else ""
    return Response(Text.join((entries, weak_line)))


async def restore(turn: Turn, command: Command) -> Response:
    if (number := read_choice(words_of(command.argument))) is None:
        return turn.answer("restore.usage")
    lesson = await turn.services.lessons.numbered(number)
    if lesson is None:
        return turn.answer("forget.unknown", number=number)
    if lesson.active:
        return turn.answer("restore.active", number=number)
    turn.writes.append(lambda writer: turn.services.lessons.restore(writer, number))
    return Response(describe_lesson(turn, "restore.done", lesson))


async def _forget_that(turn: Turn, *, gives_up: bool) -> Response:
    """Handle "vergiss das": cancel a question, forget a lesson or example, or offer an undo."""
    message, conversation = turn.message, turn.conversation
    request = await turn.own_request(message.request or conversation.recent_request(message))
    taught = request and await turn.services.lessons.taught_by(request.id)
    if gives_up and not taught and conversation.open_question(message):
        return await cancel(turn)
    if request and (lesson := await _learned_or_used(turn, request)):
        is_own = lesson.sender == message.sender
        return (
            await _forget(turn, lesson)
            if is_own
            else turn.answer("forget.not_yours", number=lesson.id)
        )
    example = await _forget_examples_of(turn, request) if request else Text()
    change = await journal.last_change(turn.services.database, message)
    just_now = conversation.request_is_last or message.request
    if request and change and change.request == request.id and just_now:
        question = CommandConfirmation(at=message.at, command="undo", argument="")
        skill, text = turn.skill_name(change.skill), shorten(request.text)
        offer = turn.say(
            "forget.undo_too" if example else "forget.write_meant", skill=skill, text=text
        )
        return ask_confirmation(turn, question, Text.join((example, offer)))
    if example:
        return Response(example)
    # A reply points at one answer; if that taught nothing, no other entry is meant.
    newest = [] if message.request else await turn.services.lessons.page(_own_lessons(turn), 1)
    return await _forget(turn, newest[0]) if newest else turn.answer("forget.nothing")


async def _learned_or_used(turn: Turn, request: Request) -> Lesson | None:
    lessons = turn.services.lessons
    lesson = await lessons.taught_by(request.id) or await lessons.numbered(request.reason.lesson)
    return lesson if lesson and lesson.active else None


async def _forget(turn: Turn, lesson: Lesson) -> Response:
    lessons = turn.services.lessons
    earlier = await lessons.superseded_by(lesson) if lesson.active else []
    returning = [describe_lesson(turn, "forget.back", old) for old in earlier]
    turn.writes.append(lambda writer: lessons.forget(writer, lesson.id))
    derived = await examples.count_derived(turn.services.database, lesson.id)
    along = turn.say("forget.derived", count=derived) if derived else ""
    return Response(Text.join((describe_lesson(turn, "forget.one", lesson), along, *returning)))


async def _ask_about_all(turn: Turn) -> Response:
    lessons, own = turn.services.lessons, LessonQuery(sender=turn.message.sender)
    newest, weak = await lessons.page(own, 1), await _count_examples(turn)
    if not (newest or weak):
        return turn.answer("forget.nothing")
    before = newest[0].id + 1 if newest else 0
    question = CommandConfirmation(at=turn.message.at, command=FORGET_ALL, argument=str(before))
    entries = turn.say("forget.ask_all", count=await lessons.count(own)) if newest else ""
    preview = Text.join((entries, turn.say("examples.ask_all", count=weak) if weak else ""))
    return ask_confirmation(turn, question, preview)


async def switch_examples(turn: Turn, command: Command) -> Response:
    """Show or set whether the sender's uncorrected requests are kept as weak examples."""
    sender, word = turn.message.sender, fold(command.argument)
    if not turn.services.settings.learning.weak_examples or turn.message.anonymous:
        return turn.answer("examples.unavailable")
    if not word:
        state = turn.answer("examples.on" if turn.keeps_examples else "examples.off")
        return state.framed(after=await _examples_summary(turn, sender))
    if word not in word_list("on") | word_list("off"):
        return turn.answer("examples.usage")
    on = word in word_list("on")
    turn.writes.append(lambda writer: profiles.update(writer, sender, "keeps_examples", on))
    if on:
        return turn.answer("examples.on")
    forgotten = (await _forget_examples(turn)).text if await _count_examples(turn) else ""
    return turn.answer("examples.off").framed(after=forgotten)


async def _examples_summary(turn: Turn, sender: str) -> Text:
    counts = await examples.count_weak(turn.services.database, sender)
    model, doubts = counts.get(Origin.MODEL, 0), counts.get(Origin.DOUBT, 0)
    kept = model + counts.get(Origin.GUESS, 0)
    sentences = (
        turn.say("examples.summary", count=kept, model=model) if kept else "",
        turn.say("examples.doubts", count=doubts) if doubts else "",
        turn.say("examples.hint") if counts and sender == turn.message.sender else "",
    )
    return Text.join(sentences, " ")


async def _count_examples(turn: Turn) -> int:
    return sum((await examples.count_weak(turn.services.database, turn.message.sender)).values())


async def _forget_examples(turn: Turn) -> Response:
    turn.writes.append(lambda writer: examples.forget_weak(writer, turn.message.sender))
    number = await _count_examples(turn)
    return turn.answer("examples.forgotten" if number else "forget.nothing", count=number)


async def _forget_examples_of(turn: Turn, request: Request) -> Text:
    """Forget the weak examples that the request was matched by and that it created, and say so."""
    database = turn.services.database
    used = await examples.numbered(database, request.reason.example)
    found = filter(None, (used, await examples.kept_from(database, request.id)))
    lines = [_forget_example(turn, example) for example in found if example.lesson is None]
    return Text.join(lines)


def _forget_example(turn: Turn, example: Example) -> Text:
    turn.writes.append(lambda writer: examples.forget(writer, example))
    skill = turn.skill_name(example.skill)
    return turn.say(
        "examples.one_doubt" if example.origin is Origin.DOUBT else "examples.one",
        text=quoted(turn, example),
        skill=skill,
    )
