"""The grammar rules that turn tokens into time phrases. They refer to tags, never to words."""

from skills.language.times.grammar import clocks, days, doubts, repeats, spans
from skills.language.times.grammar.lengths import with_durations
from skills.language.times.grammar.phrase import Needs, TimePhrase
from skills.language.times.patterns import Grammar

__all__ = ["GRAMMAR", "Needs", "TimePhrase", "with_durations"]

# The earlier rule wins between matches of equal length, so the rules in `doubts` come last.
GRAMMAR = Grammar.of(repeats.rules, spans.rules, clocks.rules, days.rules, doubts.rules)
