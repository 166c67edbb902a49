"""Which paragraph answers a question, how likely that is, and in which of its sentences."""

from dataclasses import dataclass

import numpy as np

from skills.knowledge.findings import Passage
from skills.knowledge.search.evidence import Evidence
from skills.knowledge.search.excerpts import excerpt_of
from skills.knowledge.search.items import all_keys, name_of, question_of
from skills.knowledge.search.lexicon import PART
from skills.knowledge.search.scope import Floats
from skills.knowledge.search.sentences import sentences_of
from skills.knowledge.search.wording import Aspect, keys_of

_BY_WORDS, _BY_MEANING = 6, 3
_FIGURES = frozenset({Aspect.PRICE, Aspect.PHONE, Aspect.EMAIL})
_PARAPHRASE = 0.7
_BY_WORDS_ALONE = np.array([1, 1, 1, 0, 0, 0, 0, -1.5])
_WITH_MEANING = np.array([1, 1, 1, 0, 0, 1, 0, -2])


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
    signs: Floats

    @property
    def best_sentence(self) -> str:
        return self.sentences[int(self.sentence_scores.argmax())]

    def excerpt(self, evidence: Evidence) -> str:
        return excerpt_of(self.passage, self.sentences, self.sentence_scores, evidence)


def best_paragraphs(evidence: Evidence) -> list[ProseFit]:
    """The best first, answers or not."""
    scope = evidence.scope
    shares = (evidence.weights @ evidence.strengths) * ~scope.is_row
    ranked = np.argsort(-shares, kind="stable")[: 4 * _BY_WORDS]
    if np.count_nonzero(shares >= shares[ranked[0]] * 0.99) > _BY_WORDS:
        named = np.array([scope.strengths(one, "name") for one in evidence.likenesses])
        ranked = np.argsort(-shares * (1 + 0.3 * evidence.weights @ named), kind="stable")
    positions = {int(position) for position in ranked[:_BY_WORDS] if shares[position]}
    if evidence.vector is not None:
        positions.update(map(int, scope.nearest(evidence.vector, ~scope.is_row, _BY_MEANING)))
    fits = (_fit(evidence, position) for position in sorted(positions))
    return sorted(filter(None, fits), key=lambda fit: -fit.score)


def _fit(evidence: Evidence, position: int) -> ProseFit | None:
    scope, weights = evidence.scope, evidence.weights
    passage = scope.passage(position)
    sentences = sentences_of(passage.text)
    if not sentences:
        return None
    above = evidence.held_by(keys_of(passage.title) | keys_of(question_of(passage)))
    own = np.array([evidence.held_by(keys_of(sentence)) for sentence in sentences])
    if not _gives_figure(evidence, passage, sentences):
        return None
    held = np.maximum(own, above)
    in_file = evidence.strengths[:, scope.files == scope.files[position]].max(axis=1)
    share = float(held.max(axis=0) @ weights)
    heading_share = float(evidence.held_by(keys_of(name_of(passage))) @ weights)
    # A word that most of its sentences have does not tell which of them answers.
    telling = weights / np.sqrt(np.maximum(own.sum(axis=0), 1))
    sentence_scores = own @ telling / telling.sum()
    cosines = scope.cosines(position, evidence.vector)
    signs = np.array(
        [
            (held @ weights).max(),
            share,
            in_file @ weights,
            np.log1p(share * evidence.mass),
            heading_share,
            0 if cosines is None else cosines[1:].max(),
            0 if cosines is None else cosines[0],
            1,
        ]
    )
    score = float(signs @ (_BY_WORDS_ALONE if cosines is None else _WITH_MEANING))
    if cosines is not None:
        sentence_scores = sentence_scores + 0.5 * cosines[1:]
    return ProseFit(
        passage,
        position,
        score,
        share,
        heading_share,
        bool(held.max(axis=0).min() >= PART),
        sentences,
        sentence_scores,
        signs,
    )


def _gives_figure(evidence: Evidence, passage: Passage, sentences: list[str]) -> bool:
    """Asked for a price or a number, another item's is worse than none."""
    query = evidence.query
    wanted = query.aspects & _FIGURES
    if not wanted or len(query.terms) > 3:
        return True
    held = evidence.terms_held_by(all_keys(passage))
    return wanted <= all_keys(passage) and all(
        strength >= PART for term, strength in held if term.is_noun and not term.is_circumstance
    )
