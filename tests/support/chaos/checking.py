"""Compares what was written in each chat with what took effect and what was shown."""

import re
from collections import Counter
from dataclasses import dataclass, field

TICKET = re.compile(r"[A-Z]\d+x\d+")
UNKNOWN_OUTCOME = "ob es gewirkt hat"


@dataclass
class Chat:
    """Each message carries a ticket of its own, which its effect and its reply repeat."""

    written: list[str] = field(default_factory=list)
    outside: set[str] = field(default_factory=set)
    """The tickets whose effect is an HTTP call. No two are neighbours. The others make a note."""
    notes: list[str] = field(default_factory=list)
    calls: list[str] = field(default_factory=list)
    shown: list[str] = field(default_factory=list)
    """The texts of the bot's replies."""


@dataclass(frozen=True)
class Findings:
    messages: int
    lost: int
    effects_doubled: int
    chats_out_of_order: int
    stray: int
    """Replies and effects that belong to no message of their chat."""
    shown_twice: int
    outcome_unknown: int
    """Calls that a kill interrupted, and whose senders were told so."""
    reminders: int = 0
    reminders_lost: int = 0
    reminders_twice: int = 0

    def faults(self, *, may_show_twice):
        counts = {
            "lost": self.lost,
            "effects_doubled": self.effects_doubled,
            "chats_out_of_order": self.chats_out_of_order,
            "stray": self.stray,
            "shown_twice": 0 if may_show_twice else self.shown_twice,
            "reminders_lost": self.reminders_lost,
            "reminders_twice": 0 if may_show_twice else self.reminders_twice,
        }
        return {name: count for name, count in counts.items() if count}


def check(chats):
    counts = Counter()
    for chat in chats:
        counts.update(_check_one(chat))
    return Findings(**counts)


def _check_one(chat):
    answered, unknown = _answered(chat)
    effects = chat.notes + chat.calls
    known = [ticket for ticket in answered if ticket in chat.written]
    return {
        "messages": len(chat.written),
        "lost": len(set(chat.written) - (set(answered) & {*effects, *unknown})),
        "effects_doubled": len(effects) - len(set(effects)),
        "chats_out_of_order": int(
            not all(_in_order(seen, chat.written) for seen in (answered, chat.notes, chat.calls))
        ),
        "stray": sum(ticket not in chat.written for ticket in answered + effects),
        "shown_twice": len(known) - len(set(known)),
        "outcome_unknown": len(unknown),
    }


def _answered(chat):
    """Each reply's ticket, and the tickets of which the bot said that it does not know."""
    following = dict(zip([None, *chat.written], chat.written, strict=False))
    answered, unknown = [], set()
    for text in chat.shown:
        last = answered[-1] if answered else None
        if match := TICKET.search(text):
            answered.append(match[0])
        elif UNKNOWN_OUTCOME in text and (ticket := _call_at(last, following, chat.outside)):
            answered.append(ticket)
            unknown.add(ticket)
        else:
            answered.append(text)
    return answered, unknown


def _call_at(last, following, outside):
    """That reply names no ticket: it is for the next message, or repeats the last reply."""
    return next((ticket for ticket in (following.get(last), last) if ticket in outside), None)


def _in_order(seen, written):
    places = [written.index(ticket) for ticket in seen if ticket in written]
    return places == sorted(places)
