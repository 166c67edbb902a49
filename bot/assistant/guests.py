"""What differs for guests: the business's greeting, small talk, and who gets their message."""

from collections.abc import Mapping
from dataclasses import replace

from bot.assistant.handoff import live_chats, relay
from bot.assistant.handoff.attachments import with_media
from bot.assistant.handoff.live_chats import LiveChat
from bot.assistant.handoff.notify import ABOUT
from bot.assistant.response import Response
from bot.assistant.turn import Turn
from learning import dialogue
from learning.decisions import (
    Command,
    Decision,
    Decline,
    NotLearned,
    Offer,
    Remark,
    Run,
    Silence,
    Teach,
)
from learning.guest_intents import FOR_A_PERSON, Intent
from learning.requests import Ground, Via, request_from
from learning.routing.router import RoutingResult
from skills.core.message import Attachment
from skills.core.skill import Fit
from skills.external.declaration import in_language
from skills.help import HELP
from skills.language.reply import Text
from skills.language.vocabulary import reads_as_enquiry
from skills.language.words import words_of
from skills.workflows.skills import ASK

_SET_PHRASES = {Remark.THANKS: Intent.THANKS, Remark.GREETING: Intent.GREETING}
_NO_MESSAGE = (
    Remark.ATTACHMENT,
    Remark.TOO_LONG,
    Remark.UNKNOWN_COMMAND,
    Remark.CANCELLED,
    Remark.NOT_OFFERED,
    Remark.SPOKEN_YES,
)
_WORDS_OF_A_SENTENCE = 3


def restricted(routed: RoutingResult) -> RoutingResult:
    """Return the routing without anything that would teach, or would speak of teaching."""
    match decision := routed.decision:
        case Run():
            return replace(routed, decision=replace(decision, teaches=False))
        case Teach() | NotLearned() | Decline() | Offer(teach_only=True):
            return replace(routed, decision=Command(HELP))
        case Offer() if routed.disputes:
            # A guest who doubts an answer means no other skill.
            return replace(routed, decision=Remark.NO_OTHERS)
    return routed


async def intercept(turn: Turn, routed: RoutingResult) -> Response | None:
    """Answer a guest's message that is small talk, or is for the staff. None for any other."""
    if await _needs_eyes_or_ears(turn, routed.decision):
        return await _pass_on_media(turn)
    if not turn.guest or _is_for_the_bot(turn, routed.decision):
        return None
    intent = await _intent(turn, routed.decision)
    if _fills_a_skill(routed.decision) and intent is not Intent.PERSON:
        return None
    if live := await live_chats.of_sender(turn.services.database, turn.message):
        response = await _in_live_chat(turn, live, intent, routed.decision)
    else:
        response = await _outside_live_chat(turn, intent, routed)
    if response:
        turn.ask(None)
    return response


def introduction(turn: Turn) -> Response:
    """Return the greeting, with what a guest can do and the privacy notice."""
    wordings = (s.wording(turn.language.code) for s in turn.routing.registry if s.key != ASK)
    skills = Text.bullets(
        Text.join((w.names[0], turn.say("help.example", text=w.examples[0])), ". ")
        for w in wordings
    )
    offers = Text.join((turn.say("guest.skills"), skills)) if skills else ""
    parts = (_greeting(turn), turn.say("knowledge.guest_help"), offers, _privacy_notice(turn))
    return Response(Text.join(parts, "\n\n"))


async def with_privacy_notice(turn: Turn, response: Response) -> Response:
    """Add the privacy notice to the first response that a guest gets."""
    notice = _privacy_notice(turn)
    if not (turn.guest and notice and response.text) or notice.plain in response.text.plain:
        return response
    is_known = await dialogue.has_begun(turn.services.database, turn.message.origin.sender)
    return response if is_known else response.framed(after=notice)


async def _needs_eyes_or_ears(turn: Turn, decision: Decision) -> bool:
    """Whether it is a photo or unheard voice message, and no caption tells the bot what to do."""
    if not with_media(turn):
        return False
    if decision is Remark.ATTACHMENT:
        return True
    if turn.message.attachment is not Attachment.PHOTO or _is_for_the_bot(turn, decision):
        return False
    if isinstance(decision, Run) and decision.request.skill != ASK:
        return False
    return not await _folder_answers(turn)


async def _pass_on_media(turn: Turn) -> Response:
    live = await live_chats.of_sender(turn.services.database, turn.message)
    reply = "live.relayed" if live and live.personal else "live.opened"
    if live is None and await relay.waiting_number(turn):
        reply = "live.added"
    turn.ask(None)
    return await relay.to_staff(turn, live, reply)


def _is_for_the_bot(turn: Turn, decision: Decision) -> bool:
    """Whether it is a command, a prefixed request, or the answer to the bot's own question."""
    match decision:
        case Command():
            return decision.slash or decision.confirmed
        case Run(via=Via.CHOICE):
            # In place of an answer, a guest may ask for a person.
            return len(words_of(turn.message.text)) < 2 or decision.confirmed is not None
        case Run():
            return decision.request.reason.ground is Ground.PREFIX
    return turn.message.pressed or isinstance(decision, Silence) or decision in _NO_MESSAGE


def _fills_a_skill(decision: Decision) -> bool:
    """Whether it is the reply to a skill's question, which may read like a complaint or thanks."""
    if isinstance(decision, Run):
        return decision.via is Via.CHOICE and decision.request.skill != ASK
    return decision is Remark.VALUE_NEEDED


async def _intent(turn: Turn, decision: Decision) -> Intent | None:
    if isinstance(decision, Remark) and decision in _SET_PHRASES:
        return _SET_PHRASES[decision]
    if isinstance(decision, Command):
        return None
    if isinstance(decision, Run) and decision.request.skill != ASK and decision.via is Via.RULE:
        return None
    intent = await turn.services.guest_intents.of(turn.message.text, turn.services.encoder)
    if isinstance(decision, Run) and decision.via is Via.CORRECTION:
        # "Nein, ich meinte ..." is no complaint.
        return intent if intent is Intent.PERSON else None
    # "Danke, und der Ölwechsel" and "Ist ein Meister vor Ort?" may be questions after all.
    may_ask = intent is not None and (
        intent not in FOR_A_PERSON or reads_as_enquiry(turn.message.text)
    )
    return None if may_ask and await _folder_answers(turn) else intent


async def _outside_live_chat(
    turn: Turn, intent: Intent | None, routed: RoutingResult
) -> Response | None:
    if routed.disputes:
        return None
    if intent in FOR_A_PERSON:
        return await relay.to_staff(turn, None, f"guest.{intent}")
    if intent:
        return _small_talk(turn, intent)
    if await _adds_to_hand_off(turn, routed.decision):
        return await relay.to_staff(turn, None, "live.added")
    return None


async def _in_live_chat(
    turn: Turn, live: LiveChat, intent: Intent | None, decision: Decision
) -> Response | None:
    if intent in (Intent.THANKS, Intent.GOODBYE) and not live.asked:
        if intent is Intent.GOODBYE:
            turn.writes.append(lambda writer: live_chats.end(writer, live))
        if live.personal and live.staff:
            key = "live.guest_left" if intent is Intent.GOODBYE else "live.message"
            relay.mention_to_staff(turn, live, key)
        return _small_talk(turn, intent)
    is_reply = (turn.message.question or "").startswith(ABOUT)
    is_attended = is_reply or live.asked or (live.personal and live.staff)
    if not is_attended and intent is Intent.GREETING:
        return _small_talk(turn, intent)
    if not (is_attended or intent) and await _needs_nobody(turn, decision):
        return None
    reply = "live.relayed" if live.personal else "live.opened"
    return await relay.to_staff(turn, live, f"guest.{intent}" if intent in FOR_A_PERSON else reply)


async def _needs_nobody(turn: Turn, decision: Decision) -> bool:
    """Whether the bot can surely deal with the message, while nobody is chatting with the guest."""
    if not isinstance(decision, Run):
        return decision in (Remark.OK, Command(HELP))
    if decision.request.skill != ASK or decision.via is Via.CHOICE:
        return True
    text = turn.message.text
    asks = reads_as_enquiry(text) or len(words_of(text)) < _WORDS_OF_A_SENTENCE
    return asks and await _folder_answers(turn)


async def _adds_to_hand_off(turn: Turn, decision: Decision) -> bool:
    """Whether it is a statement, such as a phone number, after a question that was passed on."""
    if not (isinstance(decision, Run) and decision.request.skill == ASK):
        return False
    text = turn.message.text
    states = len(words_of(text)) >= _WORDS_OF_A_SENTENCE and not reads_as_enquiry(text)
    if not states or decision.via in (Via.CHOICE, Via.CORRECTION):
        return False
    return await relay.waiting_number(turn) is not None and not await _folder_answers(turn)


async def _folder_answers(turn: Turn) -> bool:
    recognise = turn.routing.registry[ASK].recognise
    call = turn.call(request_from(turn.message))
    return recognise is not None and await recognise(call) is Fit.SENTENCE


def _small_talk(turn: Turn, intent: Intent) -> Response:
    if intent is Intent.GREETING:
        return Response(_greeting(turn))
    return turn.answer("remark.thanks" if intent is Intent.THANKS else "guest.goodbye")


def _greeting(turn: Turn) -> Text:
    business = turn.services.settings.business
    usual = turn.say("guest.welcome" if business.name else "guest.hello", name=business.name)
    return _in_language(turn, business.greeting) or usual


def _privacy_notice(turn: Turn) -> Text:
    return _in_language(turn, turn.services.settings.business.privacy_notice).italic()


def _in_language(turn: Turn, texts: Mapping[str, str]) -> Text:
    return Text.of(in_language(texts, turn.language.code, ""))
