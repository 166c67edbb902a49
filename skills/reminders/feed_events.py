"""Finds the feeds' events of a period or about a subject, and words them."""

import heapq
import re
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

from skills.core.call import Viewer
from skills.core.feeds import Event, Feed
from skills.language.locale import LANGUAGES, load_locale
from skills.language.reply import Text
from skills.language.times.format import spell, spell_day, spell_span
from skills.language.vocabulary import content_words, word_list
from skills.language.words import fold
from skills.reminders.select import about
from skills.reminders.store import Reminder

_DAY = timedelta(days=1)
_MOST_COMPARED = 200
_STEM = 4


class _WasteKind(NamedTuple):
    """The names of one kind of waste, in all languages."""

    alone: re.Pattern[str]
    """Those that mean it only without other words: "Bio" is a school subject too."""
    anywhere: re.Pattern[str]

    def is_in(self, folded: str) -> bool:
        if self.anywhere.search(folded):
            return True
        rest = content_words(folded) - word_list("waste") if self.alone.search(folded) else ()
        return bool(rest) and all(map(self.alone.fullmatch, rest))


def events(
    feeds: Sequence[Feed], subject: str, start: datetime, end: datetime | None = None
) -> Iterator[tuple[Feed, Event]]:
    """Yield the events that are not over at `start`, and begin before `end`, in their order.

    One that is in several feeds comes once.
    """
    found = (_of_feed(feed, subject, start, end) for feed in feeds)
    seen = set()
    for feed, event in heapq.merge(*found, key=lambda pair: pair[1]):
        if event not in seen:
            seen.add(event)
            yield feed, event


def line(viewer: Viewer, feed: Feed, event: Event) -> Text:
    say = viewer.language.say
    source = say("feeds.source", name=feed.name) if feed.name else say("feeds.some_source")
    text = Text.join((title(viewer, event), source), " ")
    return say("reminders.line", when=when(viewer, event), text=text)


def title(viewer: Viewer, event: Event) -> str:
    return event.title or viewer.language.say("feeds.untitled").plain


def when(viewer: Viewer, event: Event) -> str:
    language, (start, end) = viewer.language, event.span(viewer.now.tzinfo)
    if not event.all_day:
        return (
            spell_span(start, end, language) if event.end > event.start else spell(start, language)
        )
    first, last = spell_day(start, language), spell_day(end - _DAY, language)
    return first if first == last else language.say("times.span", start=first, end=last).plain


def _of_feed(
    feed: Feed, subject: str, start: datetime, end: datetime | None
) -> Iterator[tuple[Feed, Event]]:
    titles = _titles_about(feed, subject) if subject else feed.titles
    first, last = _on_both_clocks(start), _on_both_clocks(end) if end else None
    for event in feed.events:
        begins = first[event.all_day]
        if (event.end > begins or event.start >= begins) and event.title in titles:
            if last is None or event.start < last[event.all_day]:
                yield feed, event
            elif event.start >= max(last):
                return


def _on_both_clocks(moment: datetime) -> tuple[float, float]:
    """Return the moment as events with a time count it, and as all-day events do."""
    return moment.timestamp(), moment.timestamp() + (
        moment.utcoffset() or timedelta()
    ).total_seconds()


def _titles_about(feed: Feed, subject: str) -> Collection[str]:
    words, folded = content_words(subject), fold(subject)
    # By their letters alone, "Biotonne" is nearer to "Gelbe Tonne" than to "Bioabfall".
    if kinds := [kind for kind in _waste_kinds() if kind.is_in(folded)]:
        return _with_any(feed, kinds)
    if words and words <= word_list("waste") and (found := _with_any(feed, _waste_kinds())):
        return found
    if words and words - word_list("reminder_nouns") == content_words(feed.name):
        return feed.titles
    ends = {end for word in words for end in (word[:_STEM], word[-_STEM:])}
    shared = {title: sum(end in text for end in ends) for title, text in feed.titles.items()}
    # Comparing words is slow, so only the likeliest titles are compared.
    likely = heapq.nlargest(_MOST_COMPARED, filter(shared.get, shared), key=shared.__getitem__)
    candidates = [
        Reminder(
            id=n,
            text=title,
            chat="",
            thread="",
            sender="",
            request="",
            due=0,
            send_at=None,
            changed_at=0,
        )
        for n, title in enumerate(likely)
    ]
    return {one.text for one in about(candidates, subject)}


def _with_any(feed: Feed, kinds: Sequence[_WasteKind]) -> set[str]:
    return {title for title, text in feed.titles.items() if any(k.is_in(text) for k in kinds)}


@cache
def _waste_kinds() -> list[_WasteKind]:
    languages = (load_locale(code).data["waste"]["kinds"] for code in LANGUAGES)
    kinds = []
    for lines in zip(*languages, strict=True):
        alone, _, anywhere = zip(*(fold(line).partition(":") for line in lines), strict=True)
        kinds.append(_WasteKind(_any_of(alone), _any_of(anywhere)))
    return kinds


def _any_of(lines: Sequence[str]) -> re.Pattern[str]:
    names = (re.escape(name.strip()) for line in lines for name in line.split(","))
    return re.compile(rf"\b(?:{'|'.join(names)})")
