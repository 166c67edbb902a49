"""The rules that make phrases of tokens. They name classes of words, never a word."""

from skills.times.grammar import clocks, days, doubts, repeats
from skills.times.grammar.lengths import fused
from skills.times.grammar.phrase import Needs, Phrase
from skills.times.patterns import Grammar

__all__ = ["GRAMMAR", "Needs", "Phrase", "fused"]

# Of two matches of one length the earlier counts, so the doubts come last.
GRAMMAR = Grammar.of(repeats.rules, clocks.rules, days.rules, doubts.rules)
