"""The rules that make phrases of tokens. They name classes of words, never a word."""

from skills.language.times.grammar import clocks, days, doubts, repeats
from skills.language.times.grammar.lengths import fused
from skills.language.times.grammar.phrase import Needs, TimePhrase
from skills.language.times.patterns import Grammar

__all__ = ["GRAMMAR", "Needs", "TimePhrase", "fused"]

# Of two matches of one length the earlier counts, so the doubts come last.
GRAMMAR = Grammar.of(repeats.rules, clocks.rules, days.rules, doubts.rules)
