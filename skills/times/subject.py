"""Times that belong to what a reminder is about: "dass der Laden um 18 Uhr schließt"."""

from collections.abc import Sequence

from skills.times.pieces import Piece, token_before
from skills.times.tokens import Token

Run = list[Piece]


def without_subject(runs: Sequence[Run], tokens: Sequence[Token]) -> tuple[list[Run], list[Run]]:
    """The expressions that may say when, and those that stay in the text."""
    own: list[Run] = []
    others: list[Run] = []
    places = _Places(tokens)
    for run in runs:
        first = own[0][0].start if own else len(tokens)
        if places.is_in_clause(run, first):
            cut = 0
        else:
            governed = (n for n, piece in enumerate(run) if places.is_governed(piece, run, first))
            cut = next(governed, len(run))
        own += filter(None, [run[:cut]])
        others += filter(None, [run[cut:]])
    return own, others


class _Places:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens = tokens
        addressees = [n for n, token in enumerate(tokens) if token.has("addressee")]
        self._addressee = addressees[0] if addressees else len(tokens)
        after = range(self._addressee, len(tokens))
        self._topic = next((n for n in after if tokens[n].has("topic")), len(tokens))
        self._openers = self._clauses()

    def is_in_clause(self, run: Run, first_time: int) -> bool:
        opener = self._openers[run[0].start]
        if opener is None:
            return False
        if self._is_relative(opener) and self._tokens[run[-1].end].has("stop"):
            return False
        # In "Ich möchte, dass du mich morgen erinnerst" the clause is the request.
        has_addressee = self._addressee < len(self._tokens)
        return (self._addressee if has_addressee else first_time) < opener

    def is_governed(self, piece: Piece, run: Run, first_time: int) -> bool:
        """As in "für 19 Uhr", "auf Freitag" and "bis morgen", but not "Erinnerung für morgen"."""
        tokens = self._tokens
        start = piece.start - (piece.start > 1 and tokens[piece.start - 1].has("to"))
        if start == piece.start and piece.leads.isdisjoint(("for", "until")):
            return False
        if token_before(tokens, start).has("addressee") or piece.phrase.parts.repeats:
            return False
        if self._topic < start:
            return True
        verb_follows = self._addressee < start and not tokens[run[-1].end].has("stop", "topic")
        return piece is run[0] and self._topic != start and (first_time < start or verb_follows)

    def _clauses(self) -> list[int | None]:
        """For each token, where its subordinate clause begins."""
        openers: list[int | None] = []
        opener = None
        for index, token in enumerate(self._tokens):
            # The "that" of "about that thing" opens nothing.
            leads = token.has("leading_clause") and index == self._topic
            if token.has("clause") or leads or self._is_relative(index):
                opener = index
            elif token.has("stop") or "," in token.gap or "." in token.gap.strip()[-1:]:
                opener = None
            openers.append(opener)
        return openers

    def _is_relative(self, index: int) -> bool:
        """As in "an den Zug, der um 18 Uhr fährt"."""
        token, noun = self._tokens[index], self._tokens[index - 1]
        return self._topic < index and token.has("the") and "," in token.gap and noun.is_plain
