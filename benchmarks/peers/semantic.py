"""semantic-router: every row becomes an utterance of its label's route."""

from semantic_router import IndexedRouter, Route
from semantic_router.encoders import DenseEncoder

from benchmarks.peers.threshold import Ranking
from benchmarks.peers.vectors import ENCODER, Vectors

# The library's default, and the best of 3, 5, 10, 20 and 40 on the rows after 9,000 of both sets.
TOP_K = 5


class _CachedEncoder(DenseEncoder):
    """Gives what the library's LocalEncoder gives, which cannot pin a revision."""

    vectors: Vectors

    def __call__(self, docs: list[str]) -> list[list[float]]:
        return [self.vectors[text].tolist() for text in docs]


class SemanticRouter:
    def __init__(self, vectors: Vectors) -> None:
        encoder = _CachedEncoder(name=ENCODER, vectors=vectors)
        self._router = IndexedRouter(encoder, top_k=TOP_K, aggregation="sum")

    def rank(self, text: str) -> Ranking | None:
        if not self._router.routes:
            return None
        # The library's calibration keeps the order of scores, so a threshold needs none.
        choices = self._router(text, limit=3)
        return Ranking(tuple(str(choice.name) for choice in choices), choices[0].confidence)

    def learn(self, text: str, label: str) -> None:
        self._router.add(Route(name=label, utterances=[text]))
