"""What a negation denies."""

from skills.knowledge.oracle.clauses import Clause
from skills.knowledge.oracle.lexicon import listed
from skills.knowledge.oracle.qualifiers import tells
from skills.knowledge.oracle.tokens import Token
from skills.knowledge.oracle.values import Value


def has_denial(clause: Clause) -> bool:
    return any(_denies(word) for _, word in clause.words) and not clause.has("condition")


def is_denied(clause: Clause, value: Value) -> bool:
    """ "12 Stunden nichts essen" denies the eating; "89 € kostet es nicht" the price."""
    for at, token in clause.words:
        if _denies(token):
            end = value.first if at < value.first else clause.words[-1][0] + 1
            between = [word for i, word in clause.words if at < i < end and tells(word)]
            # One verb may stand before the value: "does not last 2 hours".
            verbs = int(at < value.first and all(word.text.islower() for word in between))
            if len(between) <= verbs and not (between and clause.has("for")):
                return True
    return False


def retracts(clause: Clause) -> bool:
    """Whether it takes back the value before it: "…, das stimmt leider nicht"."""
    return has_denial(clause) and any(word.folded in listed("truth") for _, word in clause.words)


def _denies(token: Token) -> bool:
    return "negation" in token and "nothing" not in token
