"""Wording search results: as answers and questions for the sender, and as text for the model."""

from collections.abc import Sequence

from skills.documents.blocks import Location
from skills.knowledge.sources.sheets import TITLE_SEPARATOR
from skills.knowledge.types import Finding, Match, SearchOutcome
from skills.language.locale import Locale
from skills.language.reply import Text
from skills.language.words import shorten

_LONGEST_LABEL = 120


def answer(finding: Finding, draft: str, language: Locale) -> Text:
    """The source's own words, or a draft that passed the check, always with the source named."""
    if finding.outcome is SearchOutcome.FOUND:
        match = finding.matches[0]
        return Text.join((draft or match.excerpt, _source(match, language)))
    heading = (
        "knowledge.conflict" if finding.outcome is SearchOutcome.CONFLICT else "knowledge.several"
    )
    lines = (Text.join((m.excerpt, _source(m, language)), " – ") for m in finding.matches)
    return Text.join((language.say(heading), Text.bullets(lines)))


def question(matches: Sequence[Match], language: Locale) -> Text:
    """Asks which of the matches is meant, or for a more exact question if there are none."""
    if not matches:
        return language.say("knowledge.more_exactly")
    return _numbered("knowledge.which", [match.label for match in matches], language)


def suggestion(matches: Sequence[Match], language: Locale) -> Text:
    """Offers the matches as guesses, with a last option to decline them all."""
    labels = [*(match.label for match in matches), language.say("knowledge.none_of_them").plain]
    return _numbered("knowledge.perhaps", labels, language)


def _numbered(opening: str, labels: Sequence[str], language: Locale) -> Text:
    lines = (
        language.say("offer.line", number=number, name=shorten(label, _LONGEST_LABEL))
        for number, label in enumerate(labels, 1)
    )
    return Text.join((language.say(opening), *lines, language.say("knowledge.pick")))


def for_the_model(finding: Finding) -> str:
    if not finding.matches:
        return "The files say nothing on this."
    return "\n".join(
        f"Source ({match.passage.title or match.passage.source}): {match.excerpt}"
        for match in finding.matches
    )


def _source(match: Match, language: Locale) -> Text:
    passage = match.passage
    line, sheet, page = passage.location or Location(passage.line)
    section = shorten(passage.title.rpartition(TITLE_SEPARATOR)[2], _LONGEST_LABEL)
    known = {"source_sheet": sheet, "source_page": page, "source": line, "source_section": section}
    key = next((key for key, value in known.items() if value), "source_file")
    return language.say(
        f"knowledge.{key}", file=passage.source, line=line, sheet=sheet, page=page, section=section
    ).italic()
