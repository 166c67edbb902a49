"""Which paragraph answers a question, how likely that is, and in which of its sentences."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from skills.core.vocabulary import heard
from skills.knowledge.findings import Passage
from skills.knowledge.search.evidence import Evidence
from skills.knowledge.search.excerpts import excerpt_of
from skills.knowledge.search.items import name_of, question_of
from skills.knowledge.search.lexicon import PART, RELATED
from skills.knowledge.search.scope import Floats
from skills.knowledge.search.sentences import sentences_of
from skills.knowledge.search.wording import Aspect, keys_of, shows

_BY_WORDS, _BY_MEANING = 6, 3
_SHORT_QUESTION = 3
_PARAPHRASE = 0.7
_COSINE_IN_EXCERPT, _FIGURE_IN_EXCERPT = 1.5, 0.15


class _Signs(NamedTuple):
    """Each share is of the question's weight."""

    sentence_share: float
    paragraph_share: float
    file_share: float
    amount: float
    """Half of a long question says more than half of a short one."""
    heading_share: float
    sentence_cosine: float = 0
    gist_cosine: float = 0
    bias: float = 1


# Fitted by logistic regression on `benchmarks.knowledge`'s even articles, and rounded. Those have
# no telling headings, so that weight is set instead. The bias declines about 95 % of the
# questions there whose article is missing.
_BY_WORDS_ALONE = _Signs(9.3, 0.9, 2.9, 7.4, 5, 0, 0, bias=-11.4)
_WITH_MEANING = _Signs(6.9, 4.3, 4.3, 1.3, 5, 9.4, 3.2, bias=-14.1)


@dataclass(frozen=True, slots=True)
class ProseFit:
    passage: Passage
    position: int
    score: float
    """Above 0, it is taken for an answer."""
    share: float
    """Of the question's weight, how much it holds."""
    heading_share: float
    is_complete: bool
    """It has every word of the question."""
    sentences: list[str]
    sentence_scores: Floats

    @property
    def best_sentence(self) -> str:
        return self.sentences[int(self.sentence_scores.argmax())]

    def excerpt(self, evidence: Evidence) -> str:
        return excerpt_of(self.passage, self.sentences, self.sentence_scores, evidence)


def best_paragraphs(evidence: Evidence) -> list[ProseFit]:
    """The best first, answers or not."""
    scope = evidence.scope
    eligible = ~scope.is_row
    if evidence.query.aspects == {Aspect.PRICE} and len(evidence.query.terms) <= _SHORT_QUESTION:
        eligible &= evidence.strengths[-1] > 0
    shares = (evidence.weights @ evidence.strengths) * eligible
    ranked = np.argsort(-shares, kind="stable")[: 4 * _BY_WORDS]
    if np.count_nonzero(shares > shares[ranked[0]] * 0.99) > _BY_WORDS:
        named = np.array([scope.strengths(one, "name") for one in evidence.likenesses])
        ranked = np.argsort(-shares * (1 + 0.3 * evidence.weights @ named), kind="stable")
    positions = {int(position) for position in ranked[:_BY_WORDS] if shares[position]}
    if evidence.vector is not None:
        positions.update(map(int, scope.nearest(evidence.vector, eligible, _BY_MEANING)))
    fits = (_fit(evidence, position) for position in sorted(positions))
    return sorted(filter(None, fits), key=lambda fit: -fit.score)


def _fit(evidence: Evidence, position: int) -> ProseFit | None:
    scope, weights = evidence.scope, evidence.weights
    passage = scope.passage(position)
    # Of "Wann habt ihr samstags offen?", the encoder only knows that any time of day is near.
    has_subject = any(not term.is_qualifier for term in evidence.query.terms)
    cosines = scope.cosines(position, evidence.vector) if has_subject else None
    sentences = sentences_of(passage.text)
    keys = keys_of(passage.title).union(*map(keys_of, sentences))
    gist = 0 if cosines is None else cosines[0]
    if not sentences or _misses_the_point(evidence, passage, keys, gist):
        return None
    own = np.array([evidence.held_by(keys_of(sentence)) for sentence in sentences])
    above = evidence.held_by(keys_of(passage.title) | keys_of(question_of(passage)))
    held = np.maximum(own, above)
    share = float(held.max(axis=0) @ weights)
    in_file = evidence.strengths[:, scope.files == scope.files[position]].max(axis=1)
    signs = _Signs(
        sentence_share=(held @ weights).max(),
        paragraph_share=share,
        file_share=in_file @ weights,
        amount=np.log1p(share * evidence.mass),
        heading_share=float(evidence.held_by(keys_of(name_of(passage))) @ weights),
    )
    score = float(np.dot(signs, _BY_WORDS_ALONE))
    if cosines is not None:
        signs = signs._replace(sentence_cosine=cosines[1:].max(), gist_cosine=cosines[0])
        score = float(np.dot(signs, _WITH_MEANING))
    return ProseFit(
        passage=passage,
        position=position,
        score=score,
        share=share,
        heading_share=signs.heading_share,
        is_complete=bool(held.max(axis=0).min() >= PART),
        sentences=sentences,
        sentence_scores=_sentence_scores(evidence, sentences, own, cosines),
    )


def _sentence_scores(
    evidence: Evidence, sentences: list[str], held: Floats, cosines: Floats | None
) -> Floats:
    # A word that most of the sentences have does not tell which of them answers.
    telling = evidence.weights / np.sqrt(np.maximum(held.sum(axis=0), 1))
    scores: Floats = held @ telling / telling.sum()
    if any(word.folded in heard("search_counting") for word in evidence.query.words):
        scores += [_FIGURE_IN_EXCERPT * any(map(str.isdigit, text)) for text in sentences]
    return scores if cosines is None else scores + _COSINE_IN_EXCERPT * cosines[1:]


def _misses_the_point(
    evidence: Evidence, passage: Passage, keys: frozenset[str], cosine: float
) -> bool:
    """A short question has no word to spare, and another item's price is worse than none."""
    query = evidence.query
    if len(query.terms) > _SHORT_QUESTION:
        return False
    weakest = min(
        (
            strength
            for term, strength in evidence.terms_held_by(keys)
            if term.is_qualifier or (term.is_noun and not term.is_circumstance)
        ),
        default=1,
    )
    if contacts := query.aspects & {Aspect.PHONE, Aspect.EMAIL}:
        return weakest < PART or not any(shows(aspect, passage.text) for aspect in contacts)
    if Aspect.PRICE in query.aspects:
        return weakest < PART or Aspect.PRICE not in keys
    if Aspect.HOURS in query.aspects and weakest < PART:
        return True
    return len(query.terms) < _SHORT_QUESTION and weakest < RELATED / 2 and cosine < _PARAPHRASE
