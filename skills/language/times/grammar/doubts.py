"""Grammar rules for time phrases that cannot be computed, so that the sender is asked."""

from skills.language.times.grammar.phrase import Needs, TimePhrase
from skills.language.times.parts import LIMIT, PARTIAL, ZONE, Parts
from skills.language.times.patterns import Captures, Grammar

rules: Grammar[TimePhrase] = Grammar()

_CLOCK = "hour|digital|dotted"


@rules.rule(
    "!topic before|past the|a? event|feast|months|weeks",
    "in|on|at|for|every|this|next feast",
    "a? few unit",
    "amount|digital|numeral !oclock unit",
    "a? half !oclock unit",
    "amount workday|feast",
    "length !topic before|past",
    "every ordinal|other|last",
    "start|middle|end of? the? weeks|years",
    "middle of? the? months|month",
    "often|times per? unit|frequency",
    "number times per? unit|frequency",
    "often length",
    f"between {_CLOCK} oclock? and {_CLOCK} oclock|am|pm?",
    f"about {_CLOCK} oclock|am|pm? through {_CLOCK} oclock|am|pm?",
    f"at? {_CLOCK} until|or {_CLOCK} oclock|am|pm",
    "at? numeral oclock|am|pm",
    "at half_to|three_quarters|garbled",
)
def _unknown(match: Captures) -> TimePhrase:
    return TimePhrase(PARTIAL)


@rules.rule("vague|feast|later|earlier|workday|middle")
def _perhaps_text(match: Captures) -> TimePhrase:
    return TimePhrase(PARTIAL, Needs.NEIGHBOUR)


@rules.rule("in|past? zone")
def _zone(match: Captures) -> TimePhrase:
    return TimePhrase(ZONE, Needs.NEIGHBOUR)


@rules.rule(
    "until the? month year?",
    "until the? year",
    f"until {_CLOCK} >little",
    "except|until on|in|at|topic? the? event|feast|weekend",
)
def _end(match: Captures) -> TimePhrase:
    return TimePhrase(LIMIT)


@rules.rule("for the? next? length", "length long", "the next length", "number times", "often")
def _extent(match: Captures) -> TimePhrase | None:
    """Read a phrase that would end a recurrence. Without one it is text: "für 2 Tage packen"."""
    if "length" in match and match["length"].seconds:
        return None
    return TimePhrase(Parts(limits=True), Needs.FRAME, is_length=True)
