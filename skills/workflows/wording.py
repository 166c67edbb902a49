"""Findings in a reply, and in a prompt."""

from collections.abc import Sequence

from skills.core.language import Language
from skills.core.reply import Text
from skills.core.text import shorten
from skills.knowledge.findings import Finding, Match, Outcome

_LONGEST_LABEL = 120


def answer(finding: Finding, draft: str, language: Language) -> Text:
    """The source's own words, or a draft that has passed, and always where they are from."""
    if finding.outcome is Outcome.FOUND:
        match = finding.matches[0]
        return Text.join((draft or match.excerpt, _source(match, language)))
    heading = "knowledge.conflict" if finding.outcome is Outcome.CONFLICT else "knowledge.several"
    lines = (Text.join((m.excerpt, _source(m, language)), " – ") for m in finding.matches)
    return Text.join((language.say(heading), Text.bullets(lines)))


def question(matches: Sequence[Match], language: Language) -> Text:
    if not matches:
        return language.say("knowledge.more_exactly")
    return _numbered("knowledge.which", [match.label for match in matches], language)


def suggestion(matches: Sequence[Match], language: Language) -> Text:
    labels = [*(match.label for match in matches), language.say("knowledge.none_of_them").plain]
    return _numbered("knowledge.perhaps", labels, language)


def _numbered(opening: str, labels: Sequence[str], language: Language) -> Text:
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


def _source(match: Match, language: Language) -> Text:
    passage = match.passage
    return language.say("knowledge.source", file=passage.source, line=passage.line).italic()
