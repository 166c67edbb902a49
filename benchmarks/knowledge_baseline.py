"""Plain character TF-IDF: a sentence scores by its own cosine and by its paragraph's."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from skills.knowledge.search.segments import LONGEST_EXCERPT, sentences_of

GRAM_LENGTHS = (3, 4, 5)


class Baseline:
    def __init__(self, paragraphs: Sequence[str]) -> None:
        split = [sentences_of(paragraph) for paragraph in paragraphs]
        self._sentences = [sentence for sentences in split for sentence in sentences]
        self._owners = np.repeat(np.arange(len(split)), [len(sentences) for sentences in split])
        counts = Counter(gram for sentence in self._sentences for gram in _grams(sentence))
        self._columns = {gram: column for column, gram in enumerate(counts)}
        # The last column is for what no sentence has.
        self._idf = np.log((len(self._sentences) + 1) / (np.array([*counts.values(), 0]) + 1)) + 1
        self._matrix = self._vectors(self._sentences) + self._vectors(paragraphs)[self._owners]

    def best(self, question: str) -> tuple[float, str]:
        """The top score, and that paragraph's best sentences, as many as an excerpt holds."""
        scores = self._matrix @ self._vectors([question]).toarray()[0]
        own = np.flatnonzero(self._owners == self._owners[scores.argmax()])
        chosen: list[int] = []
        for position in own[np.argsort(-scores[own])]:
            if len(self._text([*chosen, position])) <= LONGEST_EXCERPT:
                chosen.append(position)
        return float(scores.max()), self._text(chosen)

    def _text(self, positions: list[int]) -> str:
        return " ".join(self._sentences[position] for position in sorted(positions))

    def _vectors(self, texts: Sequence[str]) -> csr_array:
        values, columns, ends = [], [], [0]
        for text in texts:
            grams = _grams(text)
            own = [self._columns.get(gram, len(self._columns)) for gram in grams]
            weights = (1 + np.log(list(grams.values()))) * self._idf[own]
            values.append(weights / np.linalg.norm(weights))
            columns += own
            ends.append(len(columns))
        shape = (len(texts), len(self._idf))
        return csr_array((np.concatenate(values), columns, ends), shape=shape)


@cache
def _grams(text: str) -> Counter[str]:
    words = [f" {word} " for word in text.lower().split()]
    return Counter(
        word[start : start + length]
        for word in words
        for length in GRAM_LENGTHS
        for start in range(len(word) - length + 1)
    )
