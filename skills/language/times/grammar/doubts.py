"""Grammar rules for time phrases that cannot be computed, so that the sender is asked."""

from skills.language.times.grammar.phrase import Needs, TimePhrase
from skills.language.times.parts import LEAD, LIMIT, PARTIAL, ZONE, Parts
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
    "on|every the? ordinal|last? day_noun",
    "on|every? the? penultimate >unit|weekday|workday|weekend|of",
    "every amount short_weekday",
    "amount >dash length",
    "in|every amount through|or length",
    "in amount weekly",
    "amount weekly from_now",
    "in digital",
    "<length and a half",
    "<oclock and length >stop",
    "<weekday and every other|ordinal weekday",
    "of? the? following weekday|unit",
    "of? the ordinal|last weeks of",
    "on !ordinal number number >stop|topic",
    "in? the daypart for|to weekday",
    "odd_frequency",
    "degree relative|weekday !at|daypart|numeral",
    "often|times per? unit|frequency",
    "number times per? unit|frequency",
    "often length",
    f"at? {_CLOCK} or {_CLOCK} oclock|am|pm",
    "at? numeral oclock|am|pm",
    "at half_to|quarter|three_quarters|garbled",
)
def _unknown(match: Captures) -> TimePhrase:
    return TimePhrase(PARTIAL)


@rules.rule(
    "the|on days|weeks|daypart !topic before",
    "the|on days|weeks|daypart earlier",
    "length advance",
    "vague|shortly beforehand",
    "vague|shortly !topic before >stop|topic|comma",
    "a? few unit beforehand",
    "<addressee near >stop|topic",
    "<addressee beforehand >stop|topic",
)
def _lead(match: Captures) -> TimePhrase:
    return TimePhrase(LEAD)


@rules.rule("vague|feast|later|earlier|workday|middle")
def _perhaps_text(match: Captures) -> TimePhrase:
    return TimePhrase(PARTIAL, Needs.NEIGHBOUR)


@rules.rule("!topic before|past !ordinal hour >edge")
def _bound(match: Captures) -> TimePhrase:
    return TimePhrase(PARTIAL, Needs.DAY)


@rules.rule("in|past? zone")
def _zone(match: Captures) -> TimePhrase:
    return TimePhrase(ZONE, Needs.NEIGHBOUR)


@rules.rule(
    "until the? month year? !number|ordinal",
    "until the? year",
    "odd|even weeks|days|months|feast",
    "only on|in|at the? event|feast|weekend|workday|workdays|month",
    "<workday|workdays|unit|frequency but on? weekday|weekly|weekend|weekends",
    "except on|in|at|topic? the? event|feast|weekend",
    "until on|in|at|topic? the? !holiday event|feast",
)
def _end(match: Captures) -> TimePhrase:
    return TimePhrase(LIMIT)


@rules.rule(
    "often", "in the? season", "only condition", "condition the season", "through month >stop"
)
def _restriction(match: Captures) -> TimePhrase:
    """Read a phrase that would restrict a series. Without one it is text."""
    return TimePhrase(Parts(limits=True), Needs.FRAME, is_length=True)
