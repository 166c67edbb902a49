"""Fits the base model on the training sentences: `uv run python -m scripts.fit_base_model`.

It takes some minutes, writes `learning/base/*.npz`, and prints how well the classifier does on
voices that it was not fitted on.
"""

import asyncio
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pycrfsuite
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.svm import LinearSVC

from bot.encoder.loader import load
from bot.encoder.source import DEFAULT
from learning.base import features
from learning.base.model import BEGIN, INSIDE, OUTSIDE, PROBE, family_of, reaches_end
from learning.base.sentences import Sentence, digest, read_sentences
from skills.core.encoder import TokenEncoder
from skills.core.slots import Tagged

FOLDER = Path(__file__).parents[1] / "learning" / "base"
Arrays = dict[str, Any]

_FOLDS = 4
_MEANING_WEIGHT = 0.5
_WORD_AXES = 64
_WORD_VECTOR_LENGTH = 2.5
_CRF = {"c1": 0.05, "c2": 0.1, "max_iterations": 100}


def main() -> None:
    with ProcessPoolExecutor() as pool:
        list(pool.map(write, ("letters", "encoder")))


def write(name: str) -> None:
    sentences = list(read_sentences())
    if name == "letters":
        arrays = fit_letters(sentences)
    else:
        arrays = fit_with_encoder(sentences, asyncio.run(load(DEFAULT, lambda percent: None)))
    np.savez_compressed(FOLDER / f"{name}.npz", sentences=digest(), **arrays)


def fit_letters(sentences: Sequence[Sentence]) -> Arrays:
    letters = [features.letter_features(features.tokens_of(s.tagged.text)) for s in sentences]
    languages = [sentence.language for sentence in sentences]
    return (
        _fit_classifier("language", sentences, letters, languages, None)
        | _fit_labels(sentences, None)
        | _fit_taggers(dict.fromkeys(sentences))
    )


def fit_with_encoder(sentences: Sequence[Sentence], encoder: TokenEncoder) -> Arrays:
    encoded = [encoder.token_states(sentence.tagged.text) for sentence in sentences]
    centre = np.mean([one.states.mean(axis=1) for one in encoded], axis=0)
    vectors = np.array([features.sentence_vector(one, centre) for one in encoded])
    words = {
        sentence: features.word_vectors(tokens, one)
        for sentence, one in zip(sentences, encoded, strict=True)
        if reaches_end(tokens := features.tokens_of(sentence.tagged.text), one)
    }
    del encoded
    pca = PCA(_WORD_AXES, random_state=0).fit(np.concatenate(list(words.values())))
    # Half whitened: the first axes would otherwise drown the rest.
    spread = pca.explained_variance_**0.5
    axes = pca.components_.T * _WORD_VECTOR_LENGTH / (spread * spread.sum()) ** 0.5
    return (
        {"probe": encoder.token_states(PROBE).states, "centre": centre}
        | {"word_centre": pca.mean_, "word_axes": axes}
        | _fit_labels(sentences, vectors)
        | _fit_taggers({s: (rows - pca.mean_) @ axes for s, rows in words.items()})
    )


def _fit_labels(sentences: Sequence[Sentence], vectors: features.Floats | None) -> Arrays:
    texts = (sentence.tagged.text for sentence in sentences)
    rows = [features.sentence_features(features.tokens_of(t), features.times_in(t)) for t in texts]
    return _fit_classifier("label", sentences, rows, [s.label for s in sentences], vectors)


def _fit_classifier(
    name: str,
    sentences: Sequence[Sentence],
    rows: Sequence[Mapping[str, float]],
    labels: Sequence[str],
    vectors: features.Floats | None,
) -> Arrays:
    """A linear SVM, whose scores a logistic regression turns into chances. Both fold into one."""
    matrix, buckets = _sparse(rows)
    if vectors is not None:
        matrix = sparse.hstack([matrix, sparse.csr_matrix(_MEANING_WEIGHT * vectors)], "csr")
    svm = LinearSVC(C=0.5, dual=True, random_state=0)
    voices = [sentence.voice for sentence in sentences]
    unseen = cross_val_predict(
        svm, matrix, labels, groups=voices, cv=GroupKFold(_FOLDS), method="decision_function"
    ).reshape(len(labels), -1)
    calibration = LogisticRegression(C=0.3, max_iter=1000).fit(unseen, labels)
    right = calibration.score(unseen, labels)
    print(f"{name}, {'letters' if vectors is None else 'encoder'}: {right:.1%} on other voices")
    svm.fit(matrix, labels)
    weights = svm.coef_.T @ calibration.coef_.T
    bias = svm.intercept_ @ calibration.coef_.T + calibration.intercept_
    if len(svm.classes_) == 2:
        weights, bias = np.pad(weights, ((0, 0), (1, 0))), np.pad(bias, (1, 0))
    # Steps this coarse change no decision, and halve the file.
    step = np.abs(weights[: len(buckets)]).max() / 63
    arrays = {
        "labels": svm.classes_,
        "buckets": buckets,
        "weights": np.rint(weights[: len(buckets)] / step).astype(np.int8),
        "step": step,
        "dense": (_MEANING_WEIGHT * weights[len(buckets) :]).astype(np.float32),
        "bias": bias,
    }
    return {f"{name}.{key}": value for key, value in arrays.items()}


def _sparse(rows: Sequence[Mapping[str, float]]) -> tuple[Any, Any]:
    """The matrix of the features that occur more than once, and their buckets."""
    columns, values = zip(*map(features.hashed, rows), strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    parts = np.concatenate(values), np.concatenate(columns), starts
    matrix = sparse.csr_matrix(parts, shape=(len(rows), features.BUCKETS))
    buckets = np.flatnonzero(matrix.getnnz(axis=0) > 1).astype(np.int32)
    return matrix[:, buckets], buckets


def _fit_taggers(vectors: Mapping[Sentence, features.Floats | None]) -> Arrays:
    arrays = {}
    for family in sorted({family_of(s.label) for s in vectors if s.tagged.slots}):
        trainer = pycrfsuite.Trainer(params=_CRF, verbose=False)
        for sentence in (s for s in vectors if family_of(s.label) == family):
            text = sentence.tagged.text
            tokens, times = features.tokens_of(text), features.times_in(text)
            rows = features.token_features(sentence.label, tokens, times, vectors[sentence])
            trainer.append(rows, [_tag(sentence.tagged, token) for token in tokens])
        with tempfile.NamedTemporaryFile() as file:
            trainer.train(file.name)
            arrays[f"crf.{family}"] = np.fromfile(file.name, np.uint8)
    return arrays


def _tag(tagged: Tagged, token: features.Token) -> str:
    for slot in tagged.slots:
        if slot.start < token.end and token.start < slot.end:
            return (BEGIN if token.start <= slot.start else INSIDE) + slot.name
    return OUTSIDE


if __name__ == "__main__":
    main()
